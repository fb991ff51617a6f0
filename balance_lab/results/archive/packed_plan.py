"""Checks an archive's plan as any command would, but without the game, and running no code."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from balance_lab.errors import BalanceLabError
from balance_lab.plan.document import PLAN_NAME, listed, read_document, read_file
from balance_lab.plan.load import plan_of
from balance_lab.results.archive.manifest import ArchiveFault


def plan_faults(contents: Mapping[str, bytes]) -> Iterator[ArchiveFault]:
    """`contents` is a whole archive whose names are sound."""
    plans = [PurePosixPath(name) for name in contents if PurePosixPath(name).name == PLAN_NAME]
    if not plans:
        yield ArchiveFault(kind="plan", path=PLAN_NAME, message="the archive has no plan")
        return
    # Any others are among the files that were added by name.
    plan = min(plans, key=lambda one: len(one.parts))
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in contents.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        try:
            _check(Path(scratch), Path(scratch, plan.parent))
        except BalanceLabError as error:
            line = f"line {error.line}: " if error.line else ""
            path = os.path.normpath(plan.parent / (error.file or PLAN_NAME)).replace("\\", "/")
            message = f"{line}{error.message}" + (f". {error.hint}" if error.hint else "")
            yield ArchiveFault(kind="plan", path=path, message=message)


def _check(unpacked: Path, root: Path) -> None:
    def is_inside(name: str) -> bool:
        # `**` may stand for no folder at all.
        path = root / name.replace("\\", "/").replace("**", ".")
        return Path(os.path.normpath(path)).is_relative_to(unpacked)

    first = read_file(root, PLAN_NAME)
    for index, pattern in enumerate(listed(first.sections.get("include", []))):
        if not is_inside(pattern):
            raise first.error(("include", index), f"include '{pattern}' is outside the archive")
    document, files = read_document(root)
    model = plan_of(root, root, document, files).model
    if isinstance(model, Path) and not (is_inside(str(model)) and model.is_file()):
        raise document.error(("runner", "model"), "the model's file is not in the archive")
