import pytest

from balance_lab import BalanceLabError, open_lab


@pytest.fixture
def lab_of(write_files):
    """A lab on a game with this plan and these other files."""

    def make(plan, files=None, **options):
        root = write_files({"project.godot": "", "balance_lab.toml": plan, **(files or {})})
        return open_lab(root, **options)

    return make


@pytest.fixture
def refusal(lab_of):
    """The error that reading this plan and its game gives, as the user sees it."""

    def read(plan, files=None):
        with pytest.raises(BalanceLabError) as caught:
            lab_of(plan, files).data  # noqa: B018
        return str(caught.value)

    return read
