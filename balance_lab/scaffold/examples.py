"""The example projects."""

import re
from pathlib import Path

from balance_lab.bundled import HOME, IS_WHEEL
from balance_lab.errors import BalanceLabError, suggest

REFERENCE = "lane_defense"
# The reference game lies at the top of a checkout. pyproject.toml packs the same parts.
REFERENCE_PARTS = (
    "balance_lab.toml",
    "BALANCE_PLAN.md",
    "extract",
    "godot_project",
    "golden/cells.json",
    "golden/calibration.json",
)

_LEFT_BY_TOOLS = {".godot", "__pycache__", ".DS_Store"}
_LINK_TO_MANUAL = re.compile(rb"\[([^\]]+)\]\((?:\.\./)*(docs/[^)]+)\)")


def example_files(name: str) -> dict[str, bytes]:
    """By their paths inside the example."""
    examples = examples_by_name()
    if name not in examples:
        raise BalanceLabError(f"there is no example named '{name}'", hint=suggest(name, examples))
    root, parts = examples[name]
    found = (file for part in parts for file in (root / part, *(root / part).rglob("*")))
    return {
        file.relative_to(root).as_posix(): _content(file)
        for file in sorted(found)
        if file.is_file() and not _LEFT_BY_TOOLS & set(file.relative_to(root).parts)
    }


def examples_by_name() -> dict[str, tuple[Path, tuple[str, ...]]]:
    found: dict[str, tuple[Path, tuple[str, ...]]] = {
        folder.name: (folder, (".",)) for folder in HOME.glob("examples/*") if folder.is_dir()
    }
    if not IS_WHEEL:
        found[REFERENCE] = (HOME, REFERENCE_PARTS)
    return dict(sorted(found.items()))


def _content(file: Path) -> bytes:
    """A link to the manual would lead nowhere from a copy, so it becomes the page's name."""
    content = file.read_bytes()
    return (
        _LINK_TO_MANUAL.sub(rb"\1 (balance_lab's \2)", content) if file.suffix == ".md" else content
    )
