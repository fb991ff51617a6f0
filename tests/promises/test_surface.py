"""Functions, arguments, flags, plan keys and JSON fields keep working in later releases."""

from tools import surface


def test_no_public_name_is_gone():
    assert sorted(surface.promised() - surface.current()) == []


def test_every_public_name_was_promised_on_purpose():
    new = sorted(surface.current() - surface.promised())
    assert new == [], "If these are to be kept for good, run: python -m tools.surface"
