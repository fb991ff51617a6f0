"""`bruteforce` and `tune`: the shortlist, the confirmation, the Pareto front and the edits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import cast

from balance_lab.format import (
    Fields,
    amount,
    band_text,
    counted,
    listed,
    measure_name,
    number,
)
from balance_lab.stats.means import MIN_VALUES_TO_PASS
from balance_lab.studies.tune.documents import (
    Candidate,
    CheckedCell,
    Confirmation,
    Fix,
    Miss,
    Objective,
    TuneResult,
)
from balance_lab.views.blocks import (
    Block,
    Code,
    Either,
    Fold,
    Heading,
    Inline,
    Listing,
    Prose,
    Section,
    Styled,
    Table,
    View,
    plain_text,
)
from balance_lab.views.charts import Cards, Chart, Line, Point, Strip
from balance_lab.views.present import common
from balance_lab.views.present.caveats import edit_blocks, warnings
from balance_lab.views.present.common import note, value_text
from balance_lab.views.present.proposals import proposal_blocks

MAX_MISSES = 10

_MARGIN = note(
    "The margin is the points by which the worst hard target is in band. These figures are from "
    "the search's own seeds, which flatter a winner."
)
_RANKING = note(
    "Of the candidates that are well inside their bands, a small, round change ranks first."
)


def fix(result: Fix) -> View:
    tried = counted(result["candidates"], "candidate")
    view = View(Section.FIXES, f"Tried {tried} in {counted(result['search_runs'], 'run')}")
    tuned = cast(TuneResult, result)
    objectives, front = tuned.get("objectives", []), tuned.get("pareto", [])
    if "proposals" in tuned:
        view.add(*proposal_blocks(tuned["proposals"]))
    if result["shortlist"]:
        blocks = [_candidates(result, result["shortlist"], [] if front else objectives), _MARGIN]
        if len(result["shortlist"]) > 1 and not objectives:
            blocks.append(_RANKING)
        shortlist = Fold("Shortlist", blocks)
        view.add(Either(full=[shortlist]) if front else shortlist)
    for one in result["abandoned"]:
        found = f"a margin of {one['margin']:+.1f} in {one['runs']:,} fresh runs"
        view.add(Prose(f"Gave up on {'; '.join(_settings(result, one)) or 'no change'}: {found}."))
    add_confirmation(view, result)
    if front:
        view.add(*_pareto(result, front, objectives), to=Section.PARETO)
    _propose(view, result)
    view.conclude("good" if result["confirmed"] else "bad", _outcome(result))
    _find(view, result)
    return view


def edits_pass(result: Fields) -> bool:
    """They may, although some other level could not be fixed."""
    return bool(result["confirmation"] and result["confirmation"]["passed"])


def _propose(view: View, result: Fix) -> None:
    edits = result["edits"]
    if edits:
        title = "The change" if edits_pass(result) else "The nearest, which is not confirmed"
        view.proposal.append(Heading(title))
    for address, factor in result.get("multipliers", {}).items():
        view.proposal.append(Prose(["Multiply ", Styled(address, "code"), f" by {factor}."]))
    if edits_pass(result) and result["diff"]:
        view.proposal.append(Code(result["diff"], is_diff=True))
    view.proposal += edit_blocks(result)
    view.proposal += warnings(result["notes"], result)


def _left_out(result: Fix) -> str:
    return f"No fix is confirmed for level {listed(result['unconfirmed_levels'], MAX_MISSES)}."


def _outcome(result: Fix) -> Inline:
    changes = counted(len(result["edits"]), "change")
    if "unconfirmed_levels" in result:
        done: Inline = common.unwritten(f"Found {changes}", f"--write would save {changes}")
        done = f"Wrote {changes}" if result["written"] else done
        return [f"{_left_out(result)} ", done, " for the other levels, which are confirmed."]
    if not result["confirmed"]:
        why = "Not confirmed" if result["confirmation"] else "Nothing fits"
        return f"{why}, so nothing is written."
    if not result["edits"]:
        return "Confirmed as it is: there is nothing to change."
    if result["written"]:
        return f"Confirmed. Wrote {changes}."
    if "overrides" in result:
        return "Confirmed."
    rest = common.unwritten(f"It takes {changes}.", f"Add --write to save {changes}.")
    return ["Confirmed. ", rest]


def _find(view: View, result: Fix) -> None:
    command, edits = result["command"], result["edits"]
    if "unconfirmed_levels" in result:
        view.find("bad", _left_out(result), map(miss_line, result["misses"]))
    if not edits_pass(result):
        text = f"`{command}` found no change that it could confirm."
        view.find("bad", text, map(miss_line, result["misses"]))
    elif not edits:
        view.find("good", f"`{command}` confirmed the values as they are.")
    else:
        text = f"Make {counted(len(edits), 'change')}"
        if "multipliers" in result and len(_settings(result, result)) == 1:
            ((address, factor),) = result["multipliers"].items()
            text = f"Multiply {address} by {factor}, which changes {counted(len(edits), 'value')}"
        elif len(edits) == 1:
            (edit,) = edits
            names = {knob["address"]: common.knob_name(knob) for knob in result["knobs"]}
            name = names.get(edit["address"], edit["address"])
            text = f"Change {name} from {value_text(edit['old'])} to {value_text(edit['new'])}"
        ending = ", and already written." if result["written"] else "."
        text += f": confirmed on fresh runs{ending}"
        view.find("change", text, map(common.edit_line, edits))


def miss_line(miss: Miss) -> str:
    statistic, nearest, (low, high) = miss["statistic"], miss["nearest"], miss["band"]
    found = (
        "has no finished run that reported it"
        if miss["value"] is None
        else amount(miss["value"], statistic)
    )
    band = band_text(miss["band"], statistic, short=True)
    line = f"{common.series_name(miss)} {found}, for a band of {band}"
    if miss["value"] is not None and (n := miss.get("n", MIN_VALUES_TO_PASS)) < MIN_VALUES_TO_PASS:
        return f"{line}. Only {counted(n, 'run')} reported it, too few to steer a search"
    if miss["conflicts_with"]:
        return f"{line}. It conflicts with {listed(miss['conflicts_with'], 4, '; ')}"
    if nearest is None or ((low is None or low <= nearest) and (high is None or nearest <= high)):
        return line
    return f"{line}. No candidate met it. The nearest was {amount(nearest, statistic)}"


def add_confirmation(view: View, result: Fields) -> None:
    """How the chosen values did on fresh seeds, and the targets that they miss."""
    if result["confirmation"]:
        view.add(*_confirmation(result["confirmation"]))
    if misses := list(map(miss_line, result["misses"])):
        title = Heading(f"The best candidate misses {counted(len(misses), 'target')}")
        view.add(title, Listing(misses, MAX_MISSES))


def _confirmation(confirmation: Confirmation) -> list[Block]:
    cells = confirmation["cells"]
    # Other subjects' cells would bury the answer, so those that pass are set apart.
    main = [cell for cell in cells if cell["required"] or cell["verdict_after"] != "OK"]
    passing = [cell for cell in cells if not cell["required"] and cell["verdict_after"] == "OK"]
    key = common.drawing_key(f"{common.STRIP_KEY} The ring is the result before the change.")
    blocks = [Heading("Confirmation, on fresh seeds"), key, *_checked(main)]
    if subjects := Counter(cell["subject"] for cell in passing):
        each = ", ".join(f"{counted(n, 'cell')} of the {name}" for name, n in subjects.items())
        title = f"Also changed, and in band: {each}."
        blocks.append(Either([Fold(title, _checked(passing))], [Prose(title)]))
    if untouched := len(confirmation["untouched"]):
        blocks.append(Prose(f"No run changed in {counted(untouched, 'other cell')}."))
    for cell in cells:
        if cell["broke"]:
            text = f"It breaks a target of the {cell['subject']}: {cell['label']}"
            blocks.append(Prose(text, "bad"))
        if codes := ", ".join(cell["new_warnings"]):
            blocks.append(Prose(f"New warning in {cell['label']}: {codes}", "warning"))
    for flag in confirmation.get("new_flags", []):
        who = f"{flag['style']}, {flag['input_model']}: " if "style" in flag else ""
        blocks.append(
            Prose(f"It raises the career flag {flag['code']}: {who}{flag['message']}", "bad")
        )
    return blocks


def _checked(cells: Sequence[CheckedCell]) -> list[Block]:
    confidences = {cell["subject"]: f"{cell['confidence'] * 100:.4g}%" for cell in cells}
    distinct = set(confidences.values())
    head = f"{min(distinct)} interval" if len(distinct) == 1 else "interval"
    targets = [(cell["label"], target) for cell in cells for target in cell["targets"]]
    blocks = common.by_measure((measure_name(one), _strip(at, one, head)) for at, one in targets)
    if any(one["before"]["n"] < one["after"]["n"] for _, one in targets):
        blocks.append(note("Before is a rougher figure, from fewer runs."))
    if len(distinct) > 1:
        each = ", ".join(f"{share} for {subject}" for subject, share in confidences.items())
        blocks.append(note(f"The intervals are {each}."))
    return blocks


def _strip(label: str, target: Fields, interval: str) -> Strip:
    before, after, head = target["before"], target["after"], "before, after"
    made = common.strip(label, target, after, head, interval)
    made.before = before["value"]
    was = amount(before["value"], target["statistic"])
    made.figures |= {head: [was, common.ARROW, made.figures[head]], "runs": f"{after['n']:,}"}
    if made.badge and before["verdict"] != after["verdict"]:
        change = common.verdict_change(before["verdict"], after["verdict"])
        made.badge = replace(made.badge, plain=plain_text(change))
    return made


def _pareto(
    result: Fix, front: Sequence[Candidate], objectives: Sequence[Objective]
) -> list[Block]:
    goals = [
        f"{one['name']} ({'lower' if one['direction'] == 'min' else 'higher'} is better)"
        for one in objectives
    ]
    charts = []
    for across, up in combinations(range(len(objectives)), 2):
        points = [
            Point(one["objectives"][across], one["objectives"][up], label=str(rank))
            for rank, one in enumerate(front, 1)
        ]
        line = Line("", points)
        charts.append(Chart(goals[up], goals[across], [line], from_zero=False, joined=False))
    text = "No candidate beats one of these on every objective. `tune --pick N` chooses one."
    title = Either(brief=[Heading(Section.PARETO.value)])
    return [title, Prose(text), Cards(charts), _candidates(result, front, objectives), _MARGIN]


def _settings(result: Fix, candidate: Fields) -> list[str]:
    """As --set takes them."""
    factors = candidate.get("multipliers", {})
    grouped = {address for knob in result["knobs"] for address in knob.get("members", ())}
    return [
        *(f"{address}*={factor}" for address, factor in factors.items()),
        *(f"{e['address']}={e['new']}" for e in candidate["edits"] if e["address"] not in grouped),
    ]


def _candidates(result: Fix, ranked: Sequence[Candidate], objectives: Sequence[Objective]) -> Table:
    goals = [f"{one['direction']} {one['name']}" for one in objectives]
    by_level = len({tuple(one["levels"]) for one in ranked}) > 1
    rows = [
        [
            ", ".join(one["levels"]) if by_level else str(rank),
            f"{one['margin']:+.1f}",
            f"{one['runs']:,}",
            *map(number, one.get("objectives", [None] * len(goals))[: len(goals)]),
            "\n".join(_settings(result, one)) or "none",
        ]
        for rank, one in enumerate(ranked, 1)
    ]
    figures = ["margin", "runs", *goals]
    return Table(["level" if by_level else "rank", *figures, "edits"], rows, figures)
