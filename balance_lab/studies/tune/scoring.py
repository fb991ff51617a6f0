"""How well a candidate meets its targets, in points. A rate's point is a percentage point."""

import hashlib
import math
from collections.abc import Sequence
from typing import NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.plan.targets import Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import mean_of
from balance_lab.sampling.judging import judge_target
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.subject import Subject
from balance_lab.sampling.tally import Tally
from balance_lab.stats.interval import ALPHA, z_value
from balance_lab.studies.tune.documents import Objective

FULL_MARGIN = 3  # further inside a band than this is no better
WINNERS_NOISE = 2  # points: the standard error at 1,000 runs, and a little for being picked as best
NO_DATA = -1000.0  # the margin of a target that no run reported on
MARGIN, CHANGE = "margin", "change"  # the objectives that are not metrics


class Score(NamedTuple):
    """How well one candidate did, in plain values, as a saved search holds them."""

    margins: list[float]  # of each hard target; negative outside its band
    values: list[float | None]
    signed_off: bool  # every hard target's interval is inside its band
    warnings: int
    metrics: dict[str, float | None]  # those of the objectives, averaged over the subjects
    counts: Sequence[int] = ()  # of the runs that reported each hard target's metric
    errors: Sequence[float | None] = ()  # the standard error of each value
    digest: str = ""  # of every run's outcome

    @property
    def margin(self) -> float:
        return min(self.margins)

    @property
    def miss(self) -> float:
        return math.hypot(*(min(0.0, margin) for margin in self.margins))


def score(
    sample: Sample[Subject],
    objectives: Sequence[Objective],
    subjects: Sequence[Subject] | None = None,
) -> Score:
    margins, values, counts, errors, signed_off = [], [], [], [], True
    for subject in subjects or sample.tallies:
        tally = sample.tallies[subject]
        for target in subject.targets:
            if target.hard:
                found = judge_target(tally, target, "signoff")
                value, low, high = found.interval
                is_certain = low == high and found.verdict == "OK"
                margin = round(_margin(target, value, tally, found.n), 9)  # 5, not 4.99...
                margins.append(max(margin, FULL_MARGIN) if is_certain else margin)
                values.append(finite(value))
                counts.append(found.n)
                sides = [one for one in (value - low, high - value) if math.isfinite(one)]
                errors.append(sum(sides) / len(sides) / z_value(ALPHA) if sides else None)
                signed_off &= found.verdict == "OK"
    metrics = {name: _mean(sample, name) for name in metric_names(objectives)}
    digest = hashlib.sha256(b"".join(sample.digests(subjects))).hexdigest()[:16]
    return Score(
        margins, values, signed_off, len(sample.warnings()), metrics, counts, errors, digest
    )


def full_margin(searches: int) -> float:
    """For fixes that must all be confirmed together: the unluckiest of more is further off."""
    return FULL_MARGIN + WINNERS_NOISE * math.sqrt(2 * math.log(searches))


def metric_names(objectives: Sequence[Objective]) -> list[str]:
    return [one["name"] for one in objectives if one["name"] not in (MARGIN, CHANGE)]


def read_objective(text: str) -> Objective:
    direction, _, name = (part.strip() for part in text.partition(":"))
    if direction.lower() not in ("min", "max") or not name:
        raise BalanceLabError(
            f"cannot read the objective '{text}'",
            hint="Write min:METRIC or max:METRIC, as in min:time, max:margin or min:change.",
        )
    return Objective(name=name, direction="min" if direction.lower() == "min" else "max")


def _mean(sample: Sample[Subject], metric: str) -> float | None:
    readings = (sample.reading(subject, mean_of(metric), "search") for subject in sample.tallies)
    values = [reading["value"] for reading in readings if reading["value"] is not None]
    return sum(values) / len(values) if values else None


def point_size(target: Target) -> float:
    if target.point:
        return target.point
    low, high = target.band
    if target.statistic == "rate":
        return min(0.01, (high - low) / 10) or 0.01
    edge = abs(low if math.isfinite(low) else high)
    return (high - low) / 30 if 0 < high - low < math.inf else (edge or 1.0) / 100


def room(target: Target, value: float) -> float:
    """The points by which a value is inside the band."""
    low, high = target.band
    if target.statistic == "rate":  # which cannot leave a band at 0 or at 1
        rooms = [value - low if low > 0 else 1.0, high - value if high < 1 else 1.0]
        return min(rooms) / point_size(target)
    return min(value - low, high - value) / point_size(target)


def _margin(target: Target, value: float, tally: Tally, n: int) -> float:
    """Unfinished runs count against it."""
    if not n or math.isnan(value):
        return NO_DATA
    unknown = tally.unfinished / (n + tally.unfinished)
    if target.statistic == "rate":
        least = value * (1 - unknown)
        return min(room(target, least), room(target, least + unknown))
    margin = room(target, value) - 100 * unknown
    # A mean with unfinished runs can never be signed off.
    return min(margin, -1 - 100 * unknown) if unknown and target.statistic == "mean" else margin
