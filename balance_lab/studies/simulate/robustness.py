"""Whether verdicts hang on the assumed reaction times."""

from collections.abc import Sequence
from typing import TypedDict

from balance_lab.sampling.cell_result import CellKey, cell_key
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.matrix import Matrix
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
    reactions_matter: bool  # False when no figure of any cell moved, so that nothing was tested
    flips: list[Flip]


def robustness(plain: Matrix, scaled: Sequence[Matrix], rule: Rule) -> Robustness:
    flips: list[Flip] = []
    for cell, tally in plain.tallies.items():
        before = plain.verdict(cell, rule)
        for other in scaled:
            after = other.verdict(cell, rule)
            if before and after and after != before:
                flip: Flip = {
                    **cell_key(cell),
                    "reaction_scale": other.reaction_scale,
                    "verdict": before,
                    "scaled_verdict": after,
                    "win_rate": _win_rate(tally),
                    "scaled_win_rate": _win_rate(other.tallies[cell]),
                }
                flips.append(flip)
    return Robustness(
        reaction_scales=[other.reaction_scale for other in scaled],
        reactions_matter=any(
            _figures(tally) != _figures(other.tallies[cell])
            for cell, tally in plain.tallies.items()
            for other in scaled
        ),
        flips=flips,
    )


def _win_rate(tally: Tally) -> float | None:
    return tally.wins / tally.finished if tally.finished else None


def _figures(tally: Tally) -> object:
    totals = {name: measure.moments.total for name, measure in tally.measures.items()}
    return tally.finished, tally.wins, totals
