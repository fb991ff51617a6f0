"""Notices about what Godot said in the runs, and about the Godot and the files that played them."""

import re
from collections.abc import Iterable

from balance_lab.godot import version_number
from balance_lab.notices import Notice, notice
from balance_lab.runners.engine.records import Record
from balance_lab.runners.sources import Sources

MAX_ERRORS = 10
_FEATURES = re.compile(r"^config/features *= *PackedStringArray\((.*)\)", re.MULTILINE)
# Instance ids and generated names, which depend on the runs that a process played before.
_SERIAL_NUMBER = re.compile(r"(?<=[#@])-?\d+")


class EngineNotices:
    """Those of one state of the game. Each error is told once, however often it comes."""

    def __init__(self, sources: Sources, godot_version: str) -> None:
        self._of_project = [*_version_notices(sources, godot_version), *_pointer_notices(sources)]
        self._of_runs: dict[str, Notice] = {}

    def note(self, records: Iterable[Record]) -> None:
        for record in records:
            if name := record.get("written"):
                self._of_runs.setdefault("written", _written_notice(name))
            for error in record.get("errors", ()):
                if len(self._of_runs) < MAX_ERRORS and error["place"] not in self._of_runs:
                    self._of_runs[error["place"]] = _error_notice(error)

    @property
    def notices(self) -> list[Notice]:
        return [*self._of_project, *self._of_runs.values()]


def _error_notice(error: Record) -> Notice:
    said = _SERIAL_NUMBER.sub("", " ".join(error["message"].split()))[:400]
    at = f" at {error['file']}:{error['line']}" if error["file"] else ""
    message = f"Godot reported an error{at}, and played on: {said}"
    return notice("ENGINE_ERROR", message, error["file"], error["line"])


def _written_notice(name: str) -> Notice:
    message = (
        f"the game changes res://{name} in its own folder, so runs are played one at a time, each "
        "on the files as you have them. An exported game cannot write to res://. Save to user://."
    )
    return notice("WRITES_TO_PROJECT", message, f"res://{name}")


def _version_notices(sources: Sources, godot_version: str) -> Iterable[Notice]:
    settings = (sources.root / "project.godot").read_text("utf-8", "replace")
    if not (features := _FEATURES.search(settings)):
        return
    wanted, playing = version_number(features[1]), version_number(godot_version)
    if wanted > playing:
        differs = "for Godot {}.{}, and was played in {}.{}".format(*wanted, *playing)
    elif "Double Precision" in features[1] and ".double" not in godot_version:
        differs = "for a Godot with double precision, and was played in one without"
    else:
        return
    message = (
        f"the project is {differs}, where it may play differently. Name your own with --godot."
    )
    line = settings.count("\n", 0, features.start()) + 1
    yield notice("GODOT_VERSION", message, "res://project.godot", line)


def _pointer_notices(sources: Sources) -> Iterable[Notice]:
    """A pointer that is loaded voids its run. One that is read as data gives no error at all."""
    if pointers := sources.named_pointers:
        more = f" So are {len(pointers) - 1} more that it names." if pointers[1:] else ""
        message = (
            f"the game names res://{pointers[0]}, which is a Git LFS pointer, and not the file "
            f"itself.{more} Run `git lfs pull`."
        )
        yield notice("LFS_POINTER", message, f"res://{pointers[0]}")
