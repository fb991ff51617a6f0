"""Gives each `_draw` that only draws a switch by which a run skips it. No line moves."""

import hashlib
import re
from collections.abc import Iterator

from balance_lab.runners.engine.asserts import Asserts
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.engine.script_text import code_of

RENAMED = re.compile(r"_draw_as_written_\w{8}$")

_DRAW = re.compile(rb"^func +(_draw)\(\s*\).*(?:\n(?:[ \t].*|\r?$))*", re.MULTILINE)
_SUPER = re.compile(rb"\bsuper(?=\s*\()")
_SWITCH = f"preload('res://{HARNESS_FOLDER}/skipped_drawing.gd').skips()".encode()


def switch_edits(script: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The function is renamed, and a new one at the end calls it."""
    code = code_of(script) if b"_draw" in script else b""
    if not (found := _DRAW.search(code)) or Asserts({"": code}).leaves_a_trace(found[0]):
        return
    # A script that extends this one must not override it.
    name = b"_draw_as_written_" + hashlib.sha256(script).hexdigest()[:8].encode()
    yield *found.span(1), name
    for call in _SUPER.finditer(code, *found.span()):
        yield call.end(), call.end(), b"._draw"
    yield len(script), len(script), b"\nfunc _draw() -> void: if not %s: %s()\n" % (_SWITCH, name)
