"""Parses on demand. Trees are kept on disk by content, so a warm read never loads the grammar."""

import functools
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from balance_lab.cache import Store
from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript.nodes import MAX_CHARACTERS, Node
from balance_lab.formats.gdscript.renumbering import renumbered

_last_parsed: dict[str, tuple[str, Node]] = {}  # by file

_STRING_COMMENT_OR_CLASS_NAME = re.compile(
    r'''""".*?"""|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\#[^\n]*|\bclass_name[ \t]+(\w+)''', re.DOTALL
)


def declared_class_name(text: str) -> str | None:
    """The script's `class_name`, found without parsing it."""
    if "class_name" not in text:
        return None
    return next(
        (found[1] for found in _STRING_COMMENT_OR_CLASS_NAME.finditer(text) if found[1]), None
    )


@functools.lru_cache(maxsize=2048)
def parse_script(text: str, file: str) -> Node:
    """The script's `class` node."""
    if len(text) > MAX_CHARACTERS:
        raise BalanceLabError(
            f"the script is longer than the limit of {MAX_CHARACTERS:,} characters",
            file=file,
            hint="Split it, or move its tables to JSON or CSV.",
        )
    old, tree = _last_parsed.get(file, ("", None))
    if tree and (alike := renumbered(tree, old, text)):
        return alike
    try:
        tree = _parse(text)
    except BalanceLabError as error:
        error.file = file
        raise
    _last_parsed[file] = text, tree
    return tree


def parse_expression(text: str) -> Node:
    """One expression that a user typed. Its spans mean nothing."""
    try:
        members = parse_script(f"var _ = (\n{text}\n)", "").children[1:]
    except BalanceLabError as error:
        raise BalanceLabError(f"'{text}' is not a GDScript expression: {error.message}") from None
    if len(members) != 1:
        raise BalanceLabError(f"'{text}' is not one GDScript expression")
    return members[0].children[1]


def _parse(text: str) -> Node:
    key = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    if stored := _trees().get(key):
        return _revive(json.loads(stored))

    from balance_lab.formats.gdscript.lowering import lower

    tree = lower(text)
    _trees().put(key, json.dumps(tree, separators=(",", ":")).encode())
    return tree


@functools.cache
def _trees() -> Store:
    """Each version of the code that makes the trees has a store of its own."""
    folder = Path(__file__).parent
    sources = [*sorted(folder.glob("*.py")), folder.parent / "numbers.py"]
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    return Store("scripts", version.hexdigest()[:32])


def _revive(stored: list[Any]) -> Node:
    kind, value, children, start, end, line = stored
    return Node(kind, value, tuple(map(_revive, children)), start, end, line)
