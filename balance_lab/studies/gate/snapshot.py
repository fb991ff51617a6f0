"""golden/snapshot.json: the figures as they were signed off, and the game that gave them."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NotRequired

from balance_lab.errors import BalanceLabError
from balance_lab.format import cell_name
from balance_lab.gamedata.value import Scalar, in_json, leaves, some
from balance_lab.lab.documents import PlayHeader, value_changes, values_read
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import CellKey
from balance_lab.runners.sources import scan
from balance_lab.sampling.cell_result import CellResult, TargetResult
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.stopping import signoff_looks
from balance_lab.stats.looks import SIGNOFF_LOOKS
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.diff.comparison import KeptFigure, compare_cells
from balance_lab.studies.diff.saved import read_saved
from balance_lab.studies.diff.words import comparison_line, move_lines
from balance_lab.studies.gate.result import ChangedValue, Ruling, SinceSnapshot

SNAPSHOT_FILE = "golden/snapshot.json"

LISTED = {".gd", ".cs", ".tres", ".tscn", ".res", ".scn", ".godot", ".json", ".csv", ".cfg"}
_UPDATE = f"run `balance_lab gate --update` and commit {SNAPSHOT_FILE}"


class SnapshotCell(CellKey):
    """The figures that a snapshot keeps of one cell."""

    n: int
    broken: int
    timed_out: int
    wins: int
    win_rate: float | None
    verdict: NotRequired[Verdict]
    all_alike: NotRequired[bool]
    targets: list[TargetResult]


class SnapshotResult(PlayHeader):
    """A snapshot: the accepted cells, and the values and files that gave them."""

    verdict_rule: NotRequired[Rule]  # the sign-off rule, where an older one lacks it
    alpha: float
    cells: list[SnapshotCell]
    figures: NotRequired[list[KeptFigure]]  # of careers, a population, matchups and choices
    values: dict[str, Scalar]  # by address. A formula's is its shape, with # for each number
    files: dict[str, str]  # the start of each one's SHA-256


def take_snapshot(
    lab: Lab, cells: Sequence[CellResult], figures: Sequence[KeptFigure] = ()
) -> SnapshotResult:
    fields = SnapshotCell.__annotations__
    kept: list[Any] = [{key: one for key, one in cell.items() if key in fields} for cell in cells]
    sources = scan(lab.plan.project, lab.plan.engine.exclude)
    return {
        **lab.play_header("snapshot", sum(cell["n"] for cell in cells)),
        "verdict_rule": lab.signoff_rule,
        "alpha": signoff_looks(lab, SIGNOFF_LOOKS).alpha(lab.alpha),
        "cells": kept,
        "figures": list(figures),
        "values": values_read(lab.data),
        "files": {
            f"res://{name}": file.digest[:16]
            for name, file in sorted(sources.files.items())
            if file.affects_play
            and PurePosixPath(name).suffix.lower() in LISTED
            and name != SNAPSHOT_FILE
        },
    }


def check_snapshot(lab: Lab, now: SnapshotResult) -> tuple[Ruling, SinceSnapshot | None]:
    path = lab.plan.root / SNAPSHOT_FILE
    advice = f"Once the other checks pass, {_UPDATE}."
    if not path.exists():
        return Ruling("failed", f"there is no {SNAPSHOT_FILE} to compare with", [], advice), None
    try:
        then = read_saved(path, SNAPSHOT_FILE)
        comparison = compare_cells(then, now)
    except BalanceLabError as error:
        return Ruling("failed", f"{SNAPSHOT_FILE}: {error.message}", [], advice), None
    files = then.get("files", now["files"])
    since: SinceSnapshot = {
        **comparison,
        "changed_values": _changed_values(lab, then.get("values", now["values"]), now),
        "changed_files": sorted({name for name, _ in files.items() ^ now["files"].items()}),
        "model_changed": now["runner"] == "kernel"
        and then.get("fingerprint") != now["fingerprint"],
    }
    findings = [
        *move_lines(since),
        *(f"{cell_name(cell)}: no longer played" for cell in since["missing_cells"]),
    ]
    summary = comparison_line(since)
    if not since["passed"]:
        return Ruling("failed", summary, findings, f"If that is intended, {_UPDATE}."), since
    notes = [f"new cells have nothing to regress from: {_UPDATE}"] if since["new_cells"] else []
    if new := since.get("new_studies"):
        notes.append(f"the snapshot has no figures of {', '.join(new)} yet: {_UPDATE}")
    if lost := since.get("missing_figures"):
        notes.append(f"these were not compared: {some(lost)}. If that is intended, {_UPDATE}")
    return Ruling("passed", summary, notes), since


def _changed_values(
    lab: Lab, before: Mapping[str, Scalar | None], now: SnapshotResult
) -> list[ChangedValue]:
    unread = {key: value for key, value in lab.overrides.items() if key not in now["values"]}
    before = {**{key: in_json(lab.project.value(key)) for key in unread}, **before}
    after = now["values"] | unread
    levels_of: dict[str, list[str]] = {}
    if isinstance(catalog := lab.plan.matrix.levels, str):
        for level, row in lab.data.catalogs[catalog].items():
            for value in leaves(row):
                levels_of.setdefault(value.address, []).append(level)
    before = dict.fromkeys(after) | before  # so that changes come in today's order
    changes: list[ChangedValue] = []
    for change, addresses in value_changes(before, after, lab.data):
        levels = (level for address in addresses for level in levels_of.get(address, ()))
        changes.append({**change, "levels": list(dict.fromkeys(levels))})
    return changes
