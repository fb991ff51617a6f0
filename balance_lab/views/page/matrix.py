"""Played cells: the verdict on each level, and each interval against its band."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from balance_lab.plan.cells import CAMPAIGN
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_result import CellKey, CellResult
from balance_lab.sampling.matrix import LevelResult
from balance_lab.stats.interval import ALPHA
from balance_lab.studies.simulate.groups import Group, Grouping, hardest_first
from balance_lab.studies.simulate.robustness import Robustness
from balance_lab.studies.simulate.study import ComparingWarning, SimulateResult
from balance_lab.views.page import common
from balance_lab.views.page.blocks import (
    Block,
    Content,
    Finding,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    badge,
    in_words,
    tone_of,
)
from balance_lab.views.page.charts import Strip, Strips
from balance_lab.views.page.curve import add_curve, add_losses
from balance_lab.views.simulate import advice_lines
from balance_lab.views.wording import count, percent, player_namer

MAX_OPEN_ROWS = 48  # past that, or beside one that is not, the levels that are OK start folded
USUAL_GROUPS, MAX_GROUPS = 10, 40  # the more only where they were never won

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


def simulate(result: SimulateResult) -> Content:
    content, cells = Content(), result["cells"]
    size = f"{count(len(cells), 'cell')} of {count(result['runs'], 'run')}."
    content.add(Section.MATRIX, Prose(f"{size} {common.RULES[result['verdict_rule']]}"))
    add_cells(content, result["levels"], cells, result["warnings"], ALPHA)
    notes = [line for line in advice_lines(result) if not line.startswith("(default!)")]
    content.add(Section.MATRIX, *(Prose(line.replace(" (x)", ""), "note") for line in notes))
    find_levels(content, result["levels"], cells, common.caveat(result))
    find_warnings(content, cells, result["warnings"])
    if "grouping" in result:
        _add_groups(content, result["grouping"])
    if "robustness" in result:
        _add_flips(content, result["robustness"])
    common.add_unfinished(content, Section.MATRIX, result["unfinished"])
    return content


def add_cells(
    content: Content,
    levels: Sequence[LevelResult],
    cells: Sequence[CellResult],
    warnings: Sequence[ComparingWarning],
    alpha: float,
) -> None:
    """`levels` holds the verdicts of the first cell's mode."""
    content.add(Section.MATRIX, common.STRIP_KEY)
    name = player_namer(cells)
    named = any(target["metric"] != WIN_RATE for cell in cells for target in cell["targets"])
    heads = ("value" if named else "wins", f"{100 * (1 - alpha):g}% interval", "band")
    verdicts = {level["session_id"]: level["verdict"] for level in levels}
    warned = common.grouped(_warnings(cells, warnings), lambda one: _title(one[0]))
    is_short = sum(len(cell["targets"]) or 1 for cell in cells) <= MAX_OPEN_ROWS
    open_all = is_short and all(cell.get("verdict") == "OK" for cell in cells)
    for title, group in common.grouped(cells, _title).items():
        rows = [row for cell in group for row in _strips(cell, name(cell), named)]
        by_measure = common.grouped(rows, lambda row: row[0])
        blocks: list[Block] = [
            Strips([one for _, one in own], heads) for own in by_measure.values()
        ]
        notes = [f"{name(cell)}: {_unfinished(cell)}" for cell in group if _unfinished(cell)]
        notes += [f"{name(cell)}: {message}" for cell, message in warned.get(title, [])]
        blocks += [Listing([f"Warning for {note}" for note in notes])] if notes else []
        judged = group[0]["mode"] == cells[0]["mode"]
        verdict = badge(verdicts.get(group[0]["session_id"])) if judged else None
        is_ok = all(cell.get("verdict") == "OK" for cell in group)
        content.add(Section.MATRIX, Fold(title, blocks, verdict, open=open_all or not is_ok))
    for of_mode in common.grouped(cells, lambda cell: cell["mode"]).values():
        add_curve(content, of_mode)
        add_losses(content, of_mode)


def find_levels(
    content: Content,
    levels: Sequence[LevelResult],
    cells: Sequence[CellResult],
    caveat: Sequence[str] = (),
) -> None:
    if not cells:
        return
    name, mode = player_namer(cells), cells[0]["mode"]
    where = "" if mode == CAMPAIGN else f" in {mode} mode"
    by_verdict = common.grouped(levels, lambda level: level["verdict"] or "")
    for verdict, group in by_verdict.items():
        ids = [level["session_id"] for level in group]
        subject = f"Level {ids[0]} is" if len(ids) == 1 else f"Levels {common.listed(ids)} are"
        if verdict == "OK":
            subject = (
                f"All {len(ids)} levels played are" if 1 < len(ids) == len(levels) else subject
            )
            content.find("good", f"{subject} in band{where}.", Section.MATRIX, caveat)
        elif not verdict:
            text = f"{subject} not judged{where}, for want of a hard target."
            content.find("unsure", text, Section.MATRIX)
        else:
            chosen = set(ids)
            own = [cell for cell in cells if cell["session_id"] in chosen and cell["mode"] == mode]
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
            content.find(tone_of(verdict), text, Section.MATRIX, lines)
            if verdict != "INCONCLUSIVE":
                content.findings.append(_NO_FIX)
            elif not any(map(_unfinished, own)):
                content.findings.append(_MORE_RUNS)


def _only_for(missing: Sequence[CellResult], played: Sequence[CellResult]) -> str:
    """Names the style or input, where the misses are all of one and others were played."""
    told = ""
    for axis, wording in (("style", " for {} players"), ("input_model", " on {}")):
        found, every = ({cast(Any, cell)[axis] for cell in some} for some in (missing, played))
        if len(found) == 1 < len(every):
            told += wording.format(*found)
    return told


def _title(cell: CellKey) -> str:
    mode = "" if cell["mode"] == CAMPAIGN else f", {cell['mode']} mode"
    return f"Level {cell['session_id']}{mode}"


def _strips(cell: CellResult, name: str, named: bool) -> list[tuple[str, Strip]]:
    """Each with the name of its measure."""

    def row(measure: str, key: common.Fields, reading: common.Fields) -> tuple[str, Strip]:
        return measure, common.strip(f"{name}: {measure}" if named else name, key, reading)

    if targets := cell["targets"]:
        return [row(common.measure_name(one), one, one) for one in targets]
    return [row("wins", {"statistic": "rate"}, _wins(cell))]


def _wins(played: CellResult | Group) -> common.Fields:
    return {
        "n": played["n"],
        "value": played["win_rate"],
        "ci_low": played["win_rate_ci_low"],
        "ci_high": played["win_rate_ci_high"],
        "verdict": None,
    }


def _unfinished(cell: CellResult) -> str:
    counts = {"broke": cell["broken"], "timed out": cell["timed_out"]}
    return ", ".join(f"{count(n, 'run')} {what}" for what, n in counts.items() if n)


def _warnings(
    cells: Sequence[CellResult], across: Sequence[ComparingWarning]
) -> list[tuple[CellKey, str]]:
    own = ((cell, warning["message"]) for cell in cells for warning in cell["warnings"])
    return [*own, *((warning, warning["message"]) for warning in across)]


def find_warnings(
    content: Content, cells: Sequence[CellResult], across: Sequence[ComparingWarning]
) -> None:
    name = player_namer(cells)
    lines = [f"{_title(cell)}, {name(cell)}: {text}" for cell, text in _warnings(cells, across)]
    if lines:
        text = f"{count(len(lines), 'warning')} beyond the verdicts."
        content.find("note", text, Section.MATRIX, lines)


def _add_groups(content: Content, grouping: Grouping) -> None:
    groups, tag = grouping["groups"], grouping["tag"]
    name = player_namer(groups)
    by_status = common.grouped(groups, lambda group: group["status"])
    unwinnable, unsure = by_status.get("UNWINNABLE", []), by_status.get("NOT_WON_YET", [])

    def title(group: Group) -> str:
        return f"Level {group['session_id']}, {tag} {group['value']}"

    def strip(group: Group) -> Strip:
        made = common.strip(title(group), {"statistic": "rate"}, _wins(group))
        # One win is no good news, so only a group without any gets a badge.
        status = None if group["status"] == "WON" else badge(group["status"])
        return replace(made, band_text=f"{group['n']:,}", badge=status, note=name(group))

    shown = hardest_first(groups)[: min(max(USUAL_GROUPS, len(unwinnable)), MAX_GROUPS)]
    content.add(
        Section.MATRIX,
        Heading(f"By {tag}: the hardest {len(shown):,} of {len(groups):,}"),
        Prose("Each is shown for the strongest player who met it.", "note"),
        Strips(list(map(strip, shown)), ("wins", "95% interval", "runs")),
    )
    among = f"of {count(len(groups), 'group')} by {tag}"
    if unwinnable:
        text = f"No simulated player won {len(unwinnable):,} {among}, in enough runs to rule out "
        text += f"a win rate of {percent(grouping['winnable_rate'])}."
        content.find("bad", text, Section.MATRIX, map(title, unwinnable))
    if unsure:
        text = f"No simulated player has yet won {len(unsure):,} {among}, which may be luck."
        content.find("note", text, Section.MATRIX, map(title, unsure))


def _add_flips(content: Content, robustness: Robustness) -> None:
    name = player_namer(robustness["flips"])
    lines = [
        f"{_title(flip)}, {name(flip)}: {in_words(flip['verdict'])} becomes "
        f"{in_words(flip['scaled_verdict'])} with "
        f"{'faster' if flip['reaction_scale'] < 1 else 'slower'} reactions "
        f"({percent(flip['win_rate'], 1)} to {percent(flip['scaled_win_rate'], 1)})"
        for flip in robustness["flips"]
    ]
    none = "No verdict flips." if robustness["reactions_matter"] else "Reactions play no part here."
    title = Heading("With reactions 20% faster and slower")
    content.add(Section.MATRIX, title, Listing(lines) if lines else Prose(none))
    if lines:
        text = f"{count(len(lines), 'verdict rests', 'verdicts rest')} on assumed reaction times."
        content.find("note", text, Section.MATRIX, lines)
