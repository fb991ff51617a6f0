"""The top of the page: what is out of band, and what to change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from balance_lab.views.blocks import Finding, Section, Weight
from balance_lab.views.report.saved_result import SavedResult

_NO_VERDICT = "These results hold no verdict on the game."
_WRONG_MODEL = (Section.CALIBRATION, "bad")


class Told(NamedTuple):
    """A finding, and the result that it is from."""

    finding: Finding
    source: SavedResult | None

    @property
    def sign(self) -> Weight:
        """Good news that has a notice beside it is not marked as good."""
        is_doubted = self.finding.doubt and self.finding.tone == "good"
        return "unsure" if is_doubted else self.finding.tone


@dataclass
class Answer:
    """The findings of all the results, under the headings of the page."""

    tone: Weight
    headline: str
    lead: Told | None  # the finding that the headline states
    lists: dict[str, list[Told]]  # the other findings, by their headings


def mixed_versions(sources: Sequence[SavedResult]) -> dict[str, dict[str, list[str]]]:
    """For each thing that changed between these results, the files of each of its hashes."""
    found: dict[str, dict[str, list[str]]] = {}
    for source in sources:
        for what, digest in source.versions.items():
            found.setdefault(what, {}).setdefault(digest, []).append(source.file)
    return {what: groups for what, groups in found.items() if len(groups) > 1}


def outdated(sources: Sequence[SavedResult]) -> dict[str, list[str]]:
    """For each result that wrote to the game, the others that are of the game before it did."""
    found = {
        fix.file: [one.file for one in sources if one.game == fix.game and one is not fix]
        for fix in sources
        if fix.game and fix.document.get("written") and fix.document.get("edits")
    }
    return {file: others for file, others in found.items() if others}


def answer_of(sources: Sequence[SavedResult]) -> Answer:
    """A what-if is not the game. It leads only where every source is that same what-if."""
    by_values: dict[str, list[Told]] = {}
    seen = set()
    for source in sources:
        values = "; ".join(source.view.what_if)
        told = by_values.setdefault(values, [])
        for finding in source.view.findings:
            # The gate and `simulate` may find the same, as may `sweep` and `recommend`.
            if (key := (values, source.game, finding.text, finding.doubt)) not in seen:
                seen.add(key)
                told.append(Told(finding, source))
    supposed = next(iter(by_values)) if len(by_values) == 1 else ""
    main = by_values.pop(supposed, [])

    def of(*tones: str) -> list[Told]:
        return [one for tone in tones for one in main if one.finding.tone == tone]

    problems, changes, sound = of("bad", "unsure"), of("change"), of("good")
    # A model that is wrong puts all that it found in doubt.
    problems.sort(key=lambda one: (one.finding.section, one.finding.tone) != _WRONG_MODEL)
    notes = of("note")
    # Good news of the levels outranks a change. Good news of the model or the dice does not.
    holds = sound and sound[0].finding.section in (Section.GATE, Section.MATRIX)
    first = problems or (sound if holds else changes) or sound or notes
    lead = first.pop(0) if first else None
    if not any(one.finding.section in (Section.FIXES, Section.SWEEPS) for one in changes):
        changes += [Told(one.finding, None) for one in of("hint")]
    tone = lead.sign if lead else "plain"
    headline = lead.finding.text if lead else _NO_VERDICT
    if supposed:
        headline = f"In this what-if: {headline}"
    lists = {
        "Also out of band or undecided": problems,
        "What to change": changes,
        "What holds": sound,
        "Worth a look": notes,
    }
    for values, told in by_values.items():
        lists[f"What if `{values}`"] = [one for one in told if one.finding.tone != "hint"]
    return Answer(tone, headline, lead, lists)
