"""Where players die, as a rate among those who got there: the hazard of each stage.

A share of all losses blames the early stages, which are the only ones that everybody meets.
"""

import re
from collections.abc import Mapping, Sequence
from typing import TypedDict

from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import rate_either_way

_NOT_STAGES = ("loss_cause", "loss_enemy")  # their numbers are ids
_NUMBERED = re.compile(r"(\D*)(\d{1,9})(\D*)")


class StageLosses(TypedDict):
    """One stage, such as a wave. The interval counts unfinished runs as lost here, and as not."""

    stage: str
    reached: int  # the finished runs that were not lost at an earlier stage
    lost: int
    rate: float
    ci_low: float
    ci_high: float


def loss_rates(
    tag: str,
    losses: Mapping[str, int],
    wins: int,
    all_losses: int,
    unfinished: int = 0,
    alpha: float = ALPHA,
) -> list[StageLosses]:
    """In the order of play. Empty unless the tag's values count up, as `3` or `room_3` do."""
    parts = {stage: found for stage in losses if (found := _NUMBERED.fullmatch(stage))}
    spellings = {(found[1], found[3]) for found in parts.values()}
    if tag in _NOT_STAGES or len(parts) < len(losses) or len(spellings) != 1:
        return []
    stages, reached = [], wins + all_losses
    untagged = all_losses - sum(losses.values())  # the interval allows that these ended earlier
    for stage in sorted(parts, key=lambda stage: int(parts[stage][2])):
        lost = losses[stage]
        least = rate_either_way(lost, reached, unfinished, alpha)[0]
        most = rate_either_way(lost, reached - untagged, unfinished, alpha)[1]
        stages.append(
            StageLosses(
                stage=stage,
                reached=reached,
                lost=lost,
                rate=lost / reached,
                ci_low=least.low,
                ci_high=most.high,
            )
        )
        reached -= lost
    return stages


def deadliest_first(stages: Sequence[StageLosses]) -> list[StageLosses]:
    """By what each is shown to kill, so that one death of one does not lead."""
    return sorted(stages, key=lambda stage: -stage["ci_low"])
