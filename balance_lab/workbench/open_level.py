"""Which level a file that is open in the editor belongs to."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from balance_lab.gamedata.value import Branch, Tree
from balance_lab.lab.lab import Lab

_NUMBERED = re.compile(r"(?:level|lvl|stage|map|mission)[ _-]?0*([0-9]+)")


def level_of(lab: Lab, file: str) -> str | None:
    """The one level whose row or knob leads to the file, or else that it is named after."""
    plan, levels = lab.plan, lab.plan.levels(lab.data)
    rows = lab.data.catalogs[plan.matrix.levels] if isinstance(plan.matrix.levels, str) else {}
    owners = [level for level, row in rows.items() if row.address == f"{file}::"]
    owners = owners or [level for level, row in rows.items() if file in _files(row)]
    if not owners:
        own_knobs = [knob.address for knob in plan.knobs.values() if "{level}" in knob.address]
        places = {"res://" + one.removeprefix("res://").partition("::")[0] for one in own_knobs}
        owners = [one for one in levels if file in (at.replace("{level}", one) for at in places)]
    if not owners:
        stem = PurePosixPath(file).stem.casefold()
        names = {stem, *_NUMBERED.findall(stem)[:1]} if _NUMBERED.fullmatch(stem) else {stem}
        owners = [one for one in levels if one.casefold() in names]
    return owners[0] if len(owners) == 1 else None


def _files(tree: Tree) -> Iterator[str]:
    """Where it is written, and the files that it names, as it may its scene."""
    if isinstance(tree, Branch):
        yield from (tree.address.partition("::")[0], tree.file)
        for child in tree.children.values():
            yield from _files(child)
    elif tree is not None and isinstance(tree.value, str):
        yield tree.value
