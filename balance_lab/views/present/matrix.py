"""Played cells: the verdict on each level, each interval against its band, and the curve."""

from collections.abc import Callable, Iterable, Sequence

from balance_lab.format import Fields, counted, listed, measure_name, target_name
from balance_lab.plan.cells import CAMPAIGN
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_result import CellResult, LevelResult
from balance_lab.views.blocks import (
    Block,
    Either,
    Finding,
    Fold,
    Heading,
    Listing,
    Section,
    Styled,
    Table,
    View,
)
from balance_lab.views.charts import Cards, Chart, Line, Point, Strip, VerdictTable
from balance_lab.views.present import cell_detail, common, maps
from balance_lab.views.present.caveats import unfinished_text
from balance_lab.views.present.common import grouped

MAX_OPEN_ROWS = 48  # past that, or beside one that is not, the levels that are OK start folded

Cells = Sequence[CellResult]

_SAID = {
    "TOO_HARD": "too hard",
    "TOO_EASY": "too easy",
    "TOO_LOW": "under target",
    "TOO_HIGH": "over target",
    "MIXED": "out of band in different ways",
    "INCONCLUSIVE": "undecided",
}
_NO_FIX = Finding(
    "hint",
    "No saved result says which value to change.",
    Section.MATRIX,
    [
        "Declare what may move as `[knob.NAME]` in the plan. `balance_lab tune --out DIR` then "
        "searches for a fix, and `balance_lab sweep --out DIR` finds each knob's range."
    ],
)
_MORE_RUNS = Finding(
    "hint",
    "Decide the undecided cells before changing anything.",
    Section.MATRIX,
    ["More `--runs` narrow the intervals. `balance_lab gate` adds runs where they are needed."],
)


def player_namer(cells: Iterable[Fields]) -> Callable[[Fields], str]:
    """Names a cell within its level. The loadout is given only where it tells cells apart."""
    fields = ["style", "input_model", *(["loadout_id"] if _has_loadouts(cells) else [])]
    return lambda cell: ", ".join(cell[field] for field in fields)


def _has_loadouts(cells: Iterable[Fields]) -> bool:
    loadouts = {(cell["session_id"], cell["loadout_id"]) for cell in cells}
    return len(loadouts) > len({level for level, _ in loadouts})


def _in_mode(cell: Fields) -> str:
    return "" if cell["mode"] == CAMPAIGN else f", {cell['mode']} mode"


def _level(cell: Fields) -> str:
    return f"Level {cell['session_id']}"


def _title(cell: Fields) -> str:
    return _level(cell) + _in_mode(cell)


def add_cells(view: View, result: Fields, cells: Cells, alpha: float) -> None:
    """The result's `levels` hold the verdicts of the first cell's mode."""
    level_name = _level if result["command"] == "mode" else _title  # whose title names the mode
    name, levels = player_namer(cells), grouped(cells, level_name)
    verdicts = {level["session_id"]: level["verdict"] for level in result["levels"]}
    warnings = grouped(_warnings(result), level_name)
    only_wins = all(measure_name(one) == "wins" for cell in cells for one in cell["targets"])
    heads = ("wins" if only_wins else "value", f"{100 * (1 - alpha):g}% interval")
    is_short = sum(len(cell["targets"]) or 1 for cell in cells) <= MAX_OPEN_ROWS
    open_all = is_short and all(cell.get("verdict") == "OK" for cell in cells)
    own_sizes, folds = result.get("verdict_rule") == "sequential", []
    for title, group in levels.items():
        rows = [
            row
            for cell in group
            for row in cell_strips(cell, name(cell), *heads, own_size=own_sizes)
        ]
        blocks = common.by_measure(rows, titled=not only_wins)
        lines = [f"Warning for {name(one)}: {one['message']}" for one in warnings.get(title, [])]
        is_judged = group[0]["mode"] == cells[0]["mode"]
        verdict = common.badge(verdicts.get(group[0]["session_id"])) if is_judged else None
        is_ok = all(cell.get("verdict") == "OK" for cell in group)
        folds.append(Fold(title, [*blocks, Listing(lines)], verdict, open=open_all or not is_ok))
    summary = [*cell_detail.summary(levels, name), *_warning_table(levels, warnings, name)]
    view.add(common.drawing_key(), VerdictTable(folds), Either(brief=summary))
    for of_mode in grouped(cells, lambda cell: cell["mode"]).values():
        if charts := _curves(of_mode):
            view.add(Cards(charts), to=Section.CURVE)
        if losses := cell_detail.by_level(grouped(of_mode, _title), player_namer(of_mode)):
            view.add(Either(full=losses), to=Section.LOSSES)
    maps.add_ranges(view, result)


def cell_strips(
    cell: CellResult, name: str, *heads: str, own_size: bool = False
) -> list[tuple[str, Strip]]:
    """Each with the name of its measure."""
    rows = [(measure_name(one), common.strip(name, one, one, *heads)) for one in cell["targets"]]
    rows = rows or [("wins", common.strip(name, common.RATE, common.wins_of(cell), *heads))]
    finished = cell["n"] - cell["broken"] - cell["timed_out"]
    notes = [
        [unfinished_text(cell), "all runs alike" * cell.get("all_alike", False)],
        *[[]] * len(rows),
    ]
    counts = [one["n"] for one in cell["targets"]] or [finished]
    for (_, strip), note, count in zip(rows, notes, counts, strict=False):
        rarely = f"{count:,} of {counted(finished, 'run')} reported it" if count < finished else ""
        strip.note = ", ".join(filter(None, [*note, rarely]))
        strip.figures |= {"runs": f"{cell['n']:,}"} if own_size else {}
    return rows


def _warnings(result: Fields) -> list[Fields]:
    """Each with the key of its cell, but for those that are told as notices."""
    own = (cell | warning for cell in result["cells"] for warning in cell["warnings"])
    return [*own, *(one for one in result["warnings"] if one not in result.get("notices", ()))]


def _warning_table(
    levels: Fields, warnings: dict[str, list[Fields]], name: Callable[[Fields], str]
) -> list[Block]:
    """Of several levels, each shows one warning of a kind."""
    rows = []
    for title in levels:
        for code, alike in grouped(warnings.get(title, []), lambda one: one["code"]).items():
            shown = alike if len(levels) == 1 else alike[:1]
            more = f" (+{len(alike) - 1} more)" if shown != alike else ""
            for one in shown:
                told = f"{name(one)}: {one['message']}{more}"
                rows.append((title, Styled(code, "warning"), told))
    return [Heading("Warnings"), Table((), rows)] if rows else []


def warning_findings(result: Fields) -> list[Finding]:
    name = player_namer(result["cells"])
    lines = [f"{_title(one)}, {name(one)}: {one['message']}" for one in _warnings(result)]
    text = f"{counted(len(lines), 'warning')} beyond the verdicts."
    return [Finding("note", text, Section.MATRIX, lines)] if lines else []


def level_findings(
    levels: Sequence[LevelResult], cells: Cells, caveat: Sequence[str] = ()
) -> list[Finding]:
    """`cells` are of one mode."""
    if not cells:
        return []
    findings, name, mode = [], player_namer(cells), cells[0]["mode"]
    where = "" if mode == CAMPAIGN else f" in {mode} mode"
    for verdict, group in grouped(levels, lambda level: level["verdict"] or "").items():
        ids = dict.fromkeys(level["session_id"] for level in group)
        subject = f"Level {listed(ids)} is" if len(ids) == 1 else f"Levels {listed(ids)} are"
        if verdict == "OK":
            if 1 < len(ids) == len(levels):
                subject = f"All {len(ids)} levels played are"
            findings.append(Finding("good", f"{subject} in band{where}.", Section.MATRIX, caveat))
        elif not verdict:
            text = f"{subject} not judged{where}, for want of a hard target."
            findings.append(Finding("unsure", text, Section.MATRIX))
        else:
            own = [cell for cell in cells if cell["session_id"] in ids]
            misses = [
                (cell, target)
                for cell in own
                for target in cell["targets"]
                if target["hard"] and target["verdict"] != "OK"
            ]
            misses.sort(key=lambda miss: miss[1]["verdict"] == "INCONCLUSIVE")
            start = "" if len(ids) == 1 else "level {}, "
            lines = [
                common.target_line(start.format(cell["session_id"]) + name(cell), target)
                for cell, target in misses
            ]
            whom = _only_for([cell for cell, _ in misses], own)
            text = f"{subject} {_SAID[verdict]}{where}{whom}."
            findings.append(Finding(common.tone_of(verdict), text, Section.MATRIX, lines))
            if verdict != "INCONCLUSIVE":
                findings.append(_NO_FIX)
            elif not any(map(unfinished_text, own)):
                findings.append(_MORE_RUNS)
    return findings


def _only_for(missing: Sequence[Fields], played: Sequence[Fields]) -> str:
    """Names the style or input, where the misses are all of one and others were played."""
    told = ""
    for axis, wording in (("style", " for {} players"), ("input_model", " on {}")):
        found, every = ({cell[axis] for cell in some} for some in (missing, played))
        if len(found) == 1 < len(every):
            told += wording.format(*found)
    return told


def _curves(cells: Cells) -> list[Chart]:
    levels = list(dict.fromkeys(cell["session_id"] for cell in cells))
    if len(levels) < 2:
        return []
    loadout = ", loadout {loadout_id}" if _has_loadouts(cells) else ""
    panels = grouped(cells, lambda one: one["input_model"] + loadout.format_map(one))

    def line(style: str, own: Cells, measure: str) -> Line:
        found = {cell["session_id"]: _reading(cell, measure) for cell in own}
        return Line(style, [Point.of(at, found.get(level)) for at, level in enumerate(levels)])

    # Not every game is judged by wins: an idle game's curve is its minutes to each milestone.
    hard = (target for cell in cells for target in cell["targets"] if target["hard"])
    judged = {target_name(target): target["statistic"] == "rate" for target in hard}
    return [
        Chart(
            f"{'Wins' if measure == WIN_RATE else measure} on {panel}{_in_mode(cells[0])}",
            "level",
            [line(*one, measure) for one in grouped(group, lambda cell: cell["style"]).items()],
            rates=rates,
            full_scale=rates,
            names=levels,
        )
        for measure, rates in (judged or {WIN_RATE: True}).items()
        for panel, group in panels.items()
    ]


def _reading(cell: CellResult, measure: str) -> Fields | None:
    if measure == WIN_RATE:
        return common.wins_of(cell)
    return next((one for one in cell["targets"] if target_name(one) == measure), None)
