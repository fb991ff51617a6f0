"""The terminal view of `bruteforce` and `tune`: the shortlist, the confirmation and the diff."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from rich.console import Console
from rich.table import Table

from balance_lab.studies.tune.documents import (
    Candidate,
    Confirmation,
    Fix,
    Miss,
    Objective,
    TuneResult,
)
from balance_lab.studies.tune.scoring import FULL_MARGIN
from balance_lab.views import tuning_words as words
from balance_lab.views.console import plain, table
from balance_lab.views.edits import show_diff
from balance_lab.views.unfinished import show_unfinished
from balance_lab.views.wording import LIMITS_LINE, count, number, provenance, what_if_lines

MAX_MISSES = 10


def show(result: Fix, console: Console) -> None:
    tried = f"{count(result['candidates'], 'candidate')} in {count(result['search_runs'], 'run')}"
    console.print(plain(f"Tried {tried} ({provenance(result)})", "bold"))
    for line in what_if_lines(result):
        console.print(line, soft_wrap=True)
    tuned = cast(TuneResult, result)
    title, listed = "Shortlist, on the search's own seeds", result["shortlist"]
    if tuned.get("pareto"):
        title, listed = "Pareto front, on the search's own seeds. --pick N chooses", tuned["pareto"]
    console.print()
    console.print(_candidates(title, listed, tuned.get("objectives", [])))
    console.print(plain("Margin: the points by which the worst hard target is in band.", "dim"))
    if len(listed) > 1 and not tuned.get("objectives"):
        console.print(
            plain(f"Past a margin of {FULL_MARGIN}, a small, round change ranks first.", "dim")
        )
    for one in result["abandoned"]:
        edits = "; ".join(f"{edit['address']}={edit['new']}" for edit in one["edits"])
        found = f"a margin of {one['margin']:+.1f} in {one['runs']:,} fresh runs"
        console.print(plain(f"Gave up on {edits or 'no change'}: {found}."), soft_wrap=True)
    show_confirmation(result["confirmation"], console)
    show_misses(result["misses"], console)
    show_unfinished(result["unfinished"], console)
    console.print()
    if result["confirmed"] and result["diff"]:
        show_diff(result["diff"], console)
        console.print()
    elif result["edits"]:
        console.print("The nearest:")
    for edit in result["edits"]:
        console.print(plain(words.edit_line(edit), "bold"), soft_wrap=True)
        words.print_lines((f"  {note}" for note in edit["notes"]), console, "yellow")
    for note in result["notes"]:
        console.print(plain(note, "yellow"))
    console.print(plain(outcome(result), "bold green" if result["confirmed"] else "bold red"))
    console.print(plain(LIMITS_LINE, "dim"))


def show_confirmation(confirmation: Confirmation | None, console: Console) -> None:
    if confirmation is None:
        return
    # Other subjects' cells would bury the answer, so those that pass are only counted.
    cells = [c for c in confirmation["cells"] if c["required"] or c["verdict_after"] != "OK"]
    passing = Counter(cell["subject"] for cell in confirmation["cells"] if cell not in cells)
    figures = ("before", "after", words.interval_name(cells), "runs", "band")
    made = table("", *figures, "verdict", title="Confirmation, on fresh seeds", right=figures)
    for cell in cells:
        for target in cell["targets"]:
            before, after = target["before"], target["after"]
            made.add_row(
                plain(f"{cell['label']}: {words.measure_name(target)}"),
                words.amount(target, before["value"]),
                words.amount(target, after["value"]),
                words.interval(target, after),
                f"{after['n']:,}",
                words.band(target),
                words.verdict_change(before["verdict"], after["verdict"]),
            )
    console.print()
    console.print(made)
    targets = [target for cell in cells for target in cell["targets"]]
    if any(one["before"]["n"] < one["after"]["n"] for one in targets):
        console.print(plain("Before is a rougher figure, from fewer runs.", "dim"))
    words.print_lines(words.confidence_lines(cells), console)
    if passing:
        each = ", ".join(f"{count(n, 'cell')} of the {subject}" for subject, n in passing.items())
        console.print(f"Also changed, and in band: {each}.")
    if untouched := len(confirmation["untouched"]):
        console.print(f"No run changed in {count(untouched, 'other cell')}.")
    for cell in confirmation["cells"]:
        if cell["broke"]:
            console.print(
                plain(f"It breaks a target of the {cell['subject']}: {cell['label']}", "red")
            )
        if codes := ", ".join(cell["new_warnings"]):
            console.print(plain(f"New warning in {cell['label']}: {codes}", "yellow"))


def _candidates(title: str, listed: Sequence[Candidate], objectives: Sequence[Objective]) -> Table:
    goals = [f"{one['direction']} {one['name']}" for one in objectives]
    several = len({tuple(one["levels"]) for one in listed}) > 1
    figures = ("margin", "runs", *goals)
    made = table("level" if several else "", *figures, "edits", title=title, right=figures)
    for at, one in enumerate(listed):
        made.add_row(
            ", ".join(one["levels"]) if several else str(at + 1),
            f"{one['margin']:+.1f}",
            f"{one['runs']:,}",
            *(map(number, one["objectives"]) if "objectives" in one else "-" * len(goals)),
            "\n".join(f"{edit['address']}={edit['new']}" for edit in one["edits"]) or "none",
        )
    return made


def show_misses(misses: Sequence[Miss], console: Console) -> None:
    if misses:
        console.print(plain(f"\nThe best candidate misses {count(len(misses), 'target')}", "bold"))
    for miss in misses[:MAX_MISSES]:
        found = "no finished run" if miss["value"] is None else words.amount(miss, miss["value"])
        console.print(plain(f"  {words.series_name(miss)}: {found}, for {words.band(miss)}", "red"))
        low, high = miss["band"]
        nearest = miss["nearest"]
        if miss["conflicts_with"]:
            console.print(plain(f"    It conflicts with {words.some(miss['conflicts_with'])}"))
        elif nearest is not None and not (
            (low is None or low <= nearest) and (high is None or nearest <= high)
        ):
            console.print(
                f"    No candidate met it. The nearest was {words.amount(miss, nearest)}."
            )
    if len(misses) > MAX_MISSES:
        console.print(f"  --json lists {len(misses) - MAX_MISSES} more.")


def outcome(result: Fix) -> str:
    changes = count(len(result["edits"]), "change")
    if not result["confirmed"]:
        why = "Not confirmed" if result["confirmation"] else "Nothing fits"
        return f"{why}, so nothing is written."
    if not result["edits"]:
        return "Confirmed as it is: there is nothing to change."
    if result["written"]:
        return f"Confirmed. Wrote {changes}."
    return "Confirmed." if "overrides" in result else f"Confirmed. Add --write to save {changes}."
