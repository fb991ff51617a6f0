"""Whether verdicts hang on the assumed reaction times."""

from collections.abc import Sequence
from typing import TypedDict

from balance_lab.sampling.cell_result import CellKey, cell_key
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.tally import Tally
from balance_lab.stats.verdicts import Rule

REACTION_SCALES = (0.8, 1.2)


class Flip(CellKey):
    reaction_scale: float
    verdict: Verdict  # with the plan's reaction times
    scaled_verdict: Verdict
    win_rate: float | None
    scaled_win_rate: float | None


class Robustness(TypedDict):
    reaction_scales: list[float]
    reactions_matter: bool  # False when no run changed, so that nothing was tested
    flips: list[Flip]


def robustness(
    plain: Sample[CellSubject], scaled: Sequence[Sample[CellSubject]], rule: Rule
) -> Robustness:
    flips: list[Flip] = []
    for cell, tally in plain.tallies.items():
        before = plain.verdict(cell, rule)
        for other in scaled:
            after = other.verdict(cell, rule)
            if before and after and after != before:
                flip: Flip = {
                    **cell_key(cell.cell),
                    "reaction_scale": other.lab.reaction_scale,
                    "verdict": before,
                    "scaled_verdict": after,
                    "win_rate": _win_rate(tally),
                    "scaled_win_rate": _win_rate(other.tallies[cell]),
                }
                flips.append(flip)
    return Robustness(
        reaction_scales=[other.lab.reaction_scale for other in scaled],
        reactions_matter=any(other.digests() != plain.digests() for other in scaled),
        flips=flips,
    )


def _win_rate(tally: Tally) -> float | None:
    return tally.wins / tally.finished if tally.finished else None
