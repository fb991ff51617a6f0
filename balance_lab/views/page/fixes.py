"""`bruteforce` and `tune`: the edits, their confirmation, and the Pareto front."""

from collections.abc import Sequence
from itertools import combinations
from typing import cast

from balance_lab.studies.tune.documents import (
    Candidate,
    Confirmation,
    Fix,
    Miss,
    Objective,
    TuneResult,
)
from balance_lab.views import tuning_words as words
from balance_lab.views.fix import outcome
from balance_lab.views.page import common
from balance_lab.views.page.blocks import (
    Block,
    Cards,
    Code,
    Content,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    Table,
)
from balance_lab.views.page.charts import Chart, Line, Point, Strips
from balance_lab.views.values import shown
from balance_lab.views.wording import count, number

_MARGIN = Prose(
    "The margin is the points by which the worst hard target is in band. These figures are from "
    "the search's own seeds, which flatter a winner.",
    "note",
)


def fix(result: Fix) -> Content:
    content, section = Content(), Section.FIXES
    tried = f"{count(result['candidates'], 'candidate')} in {count(result['search_runs'], 'run')}"
    content.add(section, Prose(f"Tried {tried}. {outcome(result)}"))
    edits = [common.edit_line(edit) for edit in result["edits"]]
    notes = [*(note for edit in result["edits"] for note in edit["notes"]), *result["notes"]]
    misses = miss_lines(result["misses"])
    if edits:
        title = "The change" if result["confirmed"] else "The nearest, which is not confirmed"
        content.add(section, Heading(title), Listing(edits))
    if result["confirmed"] and result["diff"]:
        content.add(section, Code(result["diff"].rstrip()))
    content.add(section, *(Prose(note, "note") for note in notes))
    if misses:
        content.add(section, Heading("What the best candidate misses"), Listing(misses))
    if result["confirmation"]:
        content.add(section, *confirmed_cells(result["confirmation"]))
    tuned = cast(TuneResult, result)
    objectives = tuned.get("objectives", [])
    if result["shortlist"]:
        content.add(section, Fold("Shortlist", [_candidates(result["shortlist"], []), _MARGIN]))
    if front := tuned.get("pareto"):
        content.add(Section.PARETO, *_pareto(front, objectives))
    _find(content, result, edits, misses)
    common.add_unfinished(content, section, result["unfinished"])
    return content


def miss_lines(misses: Sequence[Miss]) -> list[str]:
    lines = []
    for miss in misses:
        found = f"{words.series_name(miss)} {words.amount(miss, miss['value'])}"
        rivals = miss["conflicts_with"]
        conflict = f". It conflicts with {words.some(rivals)}" if rivals else ""
        lines.append(f"{found}, for a band of {words.band(miss)}{conflict}")
    return lines


def _find(content: Content, result: Fix, edits: list[str], misses: list[str]) -> None:
    if not result["confirmed"]:
        text = f"`{result['command']}` found no change that it could confirm."
        content.find("bad", text, Section.FIXES, misses)
        return
    if not edits:
        text = f"`{result['command']}` confirmed the values as they are."
        content.find("good", text, Section.FIXES)
        return
    text = f"Make {count(len(edits), 'change')}"
    if len(edits) == 1:
        (edit,) = result["edits"]
        names = {knob["address"]: common.knob_name(knob) for knob in result["knobs"]}
        name = names.get(edit["address"], edit["address"])
        text = f"Change {name} from {shown(edit['old'])} to {shown(edit['new'])}"
    text += ": confirmed on fresh runs" + (", and already written." if result["written"] else ".")
    content.find("change", text, Section.FIXES, edits)


def confirmed_cells(confirmation: Confirmation) -> list[Block]:
    strips, notes = [], words.confidence_lines(confirmation["cells"])
    for cell in confirmation["cells"]:
        for target in cell["targets"]:
            name = f"{cell['label']}: {words.measure_name(target)}"
            strip = common.strip(name, target, target["after"])
            before = words.amount(target, target["before"]["value"])
            strip.value_text = f"{before} → {strip.value_text}"
            strip.before = target["before"]["value"]
            strips.append(strip)
        if cell["broke"]:
            notes.append(f"It breaks a target of the {cell['subject']}: {cell['label']}")
        if codes := ", ".join(cell["new_warnings"]):
            notes.append(f"New warning in {cell['label']}: {codes}")
    if untouched := len(confirmation["untouched"]):
        notes.append(f"The fix changed no run in {count(untouched, 'other cell')}.")
    heads = ("before → after", words.interval_name(confirmation["cells"]), "band")
    key = Prose(f"{common.STRIP_KEY.text} The ring is the result before the change.", "note")
    return [Heading("Confirmation, on fresh seeds"), key, Strips(strips, heads), Listing(notes)]


def _goal(objective: Objective) -> str:
    better = "lower" if objective["direction"] == "min" else "higher"
    return f"{objective['name']} ({better} is better)"


def _pareto(front: Sequence[Candidate], objectives: Sequence[Objective]) -> list[Block]:
    charts = []
    for across, up in combinations(range(len(objectives)), 2):
        points = [
            Point(one["objectives"][across], one["objectives"][up], label=str(rank))
            for rank, one in enumerate(front, 1)
        ]
        titles = (_goal(objectives[up]), _goal(objectives[across]))
        charts.append(Chart(*titles, [Line("", points)], from_zero=False, joined=False))
    text = "No candidate beats one of these on every objective. `tune --pick N` chooses one."
    return [Prose(text), Cards(charts), _candidates(front, objectives), _MARGIN]


def _candidates(listed: Sequence[Candidate], objectives: Sequence[Objective]) -> Table:
    figures = ["margin", *(one["name"] for one in objectives)]
    rows = [
        [
            f"#{rank}",
            f"{one['margin']:+.1f}",
            *map(number, one["objectives"] if objectives else []),
            "\n".join(f"{edit['address']} = {shown(edit['new'])}" for edit in one["edits"])
            or "none",
        ]
        for rank, one in enumerate(listed, 1)
    ]
    return Table(["candidate", *figures, "edits"], rows, figures)
