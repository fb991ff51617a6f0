"""`gate`: each check, what to do about those that failed, and what changed since the snapshot."""

from collections.abc import Iterator, Sequence

from balance_lab.format import Fields, cell_name, counted, figure, player_name, shown_name
from balance_lab.plan.cells import CAMPAIGN
from balance_lab.studies.diff.comparison import Move
from balance_lab.studies.diff.words import change, move_lines
from balance_lab.studies.gate.result import ChangedValue, Check, GateResult, SinceSnapshot
from balance_lab.views.blocks import (
    Badge,
    Block,
    Either,
    Fold,
    Heading,
    Inline,
    Listing,
    Prose,
    Section,
    Table,
    View,
    capped,
)
from balance_lab.views.present import caveats, common, diff, matrix, present

# A comment on GitHub may have 65,536 characters.
MAX_LINES = 20
MAX_LEVELS = 15
MAX_IN_TABLE = 8

_STATUSES = {
    "passed": Badge("passed", "good", "pass", "✓"),
    "failed": Badge("failed", "bad", "FAIL", "✕"),
    "skipped": Badge("skipped", "plain", "skip"),
    "not_run": Badge("not run", "unsure", mark="?"),
}
_STUDIES = ("calibration", "career", "population", "matchups", "disttest")


def gate(result: GateResult) -> View:
    checks = result["checks"]
    size = f"{counted(len(checks), 'check')}, {counted(result['total_runs'], 'run')}"
    view = View(Section.GATE, size)
    rows = [(one["name"], _STATUSES[one["status"]], one["summary"]) for one in checks]
    view.add(Table(("check", "status", "what it found"), rows))
    failed = [check for check in checks if check["status"] == "failed"]
    campaign = [cell for cell in result["cells"] if cell["mode"] == CAMPAIGN]
    if result["passed"]:
        # A calibration that passes has a finding only where it was waived: what it lacks.
        waived = (one for one in checks if one["name"] == "calibration" and one["findings"])
        waivers = (f"Calibration is {one['summary']}" for one in waived)
        view.find("good", "The game passes the sign-off gate.", waivers)
    view.findings += matrix.level_findings(result["levels"], campaign)
    if result["passed"]:
        view.conclude("good", "Balance gate passed.")
    else:
        lines = (f"{check['name']}: {check['summary']}" for check in failed)
        view.find("bad", "The game does not pass the sign-off gate.", lines)
        view.conclude("bad", f"Balance gate failed: {', '.join(one['name'] for one in failed)}.")
    for check in checks:
        _add_check(view, check, result)
    if "snapshot" in result:
        view.add(*_since(result["snapshot"]))
    _add_studies(view, result)
    return view


def _add_check(view: View, check: Check, result: GateResult) -> None:
    name, advice = check["name"], check["advice"]
    findings = [one for one in check["findings"] if not caveats.notices_in(one, result)]
    if codes := {code for one in check["findings"] for code in caveats.notices_in(one, result)}:
        findings.append(f"See the notices: {', '.join(sorted(codes))}.")
    if findings or advice:
        # A page has the snapshot's moves in a table.
        since = result.get("snapshot") if name == "snapshot" else None
        rest = findings[len(move_lines(since)) if since else 0 :]
        view.add(Heading(name), Either([_listing(rest)], [_listing(findings)]))
    if advice:
        view.add(Prose(f"What to do: {advice}", "plain"))
        view.find("change", f"To pass the {name} check:", [advice])


def _listing(lines: Sequence[Inline]) -> Listing:
    return Listing(lines, MAX_LINES, verbatim=True)


def _add_studies(view: View, result: Fields) -> None:
    if result["cells"]:
        played = View(Section.MATRIX)
        cells = sorted(result["cells"], key=lambda cell: cell["mode"] != CAMPAIGN)
        matrix.add_cells(played, result, cells, result["alpha"])
        view.nested.append(played)
    for warned in matrix.warning_findings(result):
        view.findings.append(warned)
        text = f"{counted(len(warned.details), 'warning')} did not count against it."
        view.conclusion.append(Prose(f"{text} The JSON result lists each."))
    for study in (present(result[name]) for name in _STUDIES if name in result):
        view.nested.append(study)
        view.findings += [one for one in study.findings if one.tone == "bad"]


def _since(since: SinceSnapshot) -> list[Block]:
    """A page sets each level's moves beside its own values, which are their likely cause."""
    values = since["changed_values"]
    files = [*since["changed_files"], *(["the model"] if since["model_changed"] else [])]
    moves = common.grouped(_notable(since), lambda move: move["session_id"])
    rows, tabled = [], set()
    for level in list(moves)[:MAX_LEVELS]:
        own = [one for one in values if level in one["levels"]]
        tabled |= {one["address"] for one in own[:MAX_IN_TABLE]}
        moved = list(map(_move_line, moves[level]))
        rows.append([level, _stacked(moved), _stacked(_value_lines(own))])
    heads = ("level", "cells that moved", "values that changed in this level")
    full: list[Block] = [Heading("Since the snapshot"), Table(heads, rows)]
    if more := len(moves) - len(rows):
        full.append(Prose(f"Cells moved in {counted(more, 'more level')}."))
    full += (figures := diff.figure_moves(since))
    others = _value_lines([one for one in values if one["address"] not in tabled])
    heading = "Other values" if tabled else "Values"
    for title, lines in ((heading, others), ("Code and files", files)):
        full += [Prose(f"{title} that changed:"), _listing(lines)] if lines else []
    full += [Fold("Each cell that moved", diff.moves(since))] if since["regressions"] else []
    changes = [*_value_lines(values), *files]
    brief = [Heading("Changed since the snapshot"), _listing(changes)] if changes else []
    return [Either(full, brief)] if moves or changes or figures else []


def _value_lines(values: Sequence[ChangedValue]) -> list[Inline]:
    return [common.edit_line(one, missing="(none)") for one in values]


def _stacked(lines: Sequence[Inline]) -> Inline:
    shown = capped(lines, MAX_IN_TABLE)
    return [["\n" * bool(at), line] for at, line in enumerate(shown)] or "none"


def _notable(since: SinceSnapshot) -> Iterator[Move]:
    """The regressions, then the surest move of each other cell whose verdict changed."""
    yield from since["regressions"]
    shown = set(map(cell_name, since["regressions"]))
    for move in sorted(since["moves"], key=lambda move: (move["p_adjusted"], not move["diff"])):
        if move["old_verdict"] != move["new_verdict"] and cell_name(move) not in shown:
            shown.add(cell_name(move))
            yield move


def _move_line(move: Move) -> Inline:
    old, new = (figure(value, move["statistic"]) for value in (move["old"], move["new"]))
    was = f"{player_name(move)}: {shown_name(move['measure'])} {old}"
    line: Inline = [was, common.ARROW, f"{new} ({change(move)})"]
    verdict = move["new_verdict"]
    return line if move["old_verdict"] == verdict else [line, ", now ", common.in_words(verdict)]
