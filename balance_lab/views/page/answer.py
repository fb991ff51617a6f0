"""The top of the page: what is out of band, and what to change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from balance_lab.views.page.blocks import Finding, Section, Tone
from balance_lab.views.page.source import Source

_NO_VERDICT = "These results hold no verdict on the game."
_NO_FIX = Finding(
    "change",
    "No saved result says which value to change.",
    Section.MATRIX,
    [
        "Declare what may move as `[knob.NAME]` in the plan. `balance_lab tune --out DIR` then "
        "searches for a fix, and `balance_lab sweep --out DIR` finds each knob's range."
    ],
)
_MORE_RUNS = Finding(
    "change",
    "Decide the undecided cells before changing anything.",
    Section.MATRIX,
    ["More `--runs` narrow the intervals. `balance_lab gate` adds runs where they are needed."],
)


class Told(NamedTuple):
    finding: Finding
    source: Source | None


@dataclass
class Answer:
    tone: Tone
    headline: str
    lead: Told | None  # the finding that the headline states
    problems: list[Told]
    changes: list[Told]
    sound: list[Told]
    notes: list[Told]
    what_ifs: dict[str, list[Told]]  # by their values, where they are not all that there is


def version_groups(sources: Sequence[Source]) -> dict[str, list[str]]:
    """The files of each version of the game, by its hash."""
    groups: dict[str, list[str]] = {}
    for source in sources:
        if source.game:
            groups.setdefault(source.game, []).append(source.file)
    return groups


def answer_of(sources: Sequence[Source]) -> Answer:
    """A what-if is not the game. It leads only where every source is that same what-if."""
    by_values: dict[str, list[Told]] = {}
    seen = set()
    for source in sources:
        values = "; ".join(source.what_if)
        told = by_values.setdefault(values, [])
        for finding in source.content.findings:
            # The gate and `simulate` may find the same, as may `sweep` and `recommend`.
            if (key := (values, source.game, finding.text)) not in seen:
                seen.add(key)
                told.append(Told(finding, source))
    supposed = next(iter(by_values)) if len(by_values) == 1 else ""
    main = by_values.pop(supposed, [])

    def of(*tones: str) -> list[Told]:
        return [one for tone in tones for one in main if one.finding.tone == tone]

    problems, changes, sound = of("bad", "unsure"), of("change"), of("good")
    levels = [one.finding for one in problems if one.finding.text.startswith("Level")]
    if not any(one.finding.section in (Section.FIXES, Section.SWEEPS) for one in changes):
        if any(finding.tone == "bad" for finding in levels):
            changes.append(Told(_NO_FIX, None))
        elif any(finding.details for finding in levels):
            changes.append(Told(_MORE_RUNS, None))
    first = problems or sound or changes
    lead = first.pop(0) if first else None
    tone: Tone = "plain"
    if lead and lead.finding.tone in ("bad", "unsure", "good"):
        tone = lead.finding.tone
    headline = lead.finding.text if lead else _NO_VERDICT
    if supposed:
        headline = f"In this what-if: {headline}"
    what_ifs = {values: told for values, told in by_values.items() if told}
    return Answer(tone, headline, lead, problems, changes, sound, of("note"), what_ifs)
