"""Sorts draws into buckets that have a declared share, and tests the counts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import NormalDist
from typing import Literal

import numpy as np

from balance_lab.stats.chi_square import chi_square, merge_small
from balance_lab.stats.pulls import PullLaw
from balance_lab.studies.disttest.documents import Bucket, FitTest, Impossible
from balance_lab.studies.disttest.drawing import Draw
from balance_lab.studies.disttest.naming import label, stem

RANGE_BUCKETS = 20
MAX_FACES = 200  # whole numbers that get a bucket each
MAX_IMPOSSIBLE = 10  # that are listed
_PULL_CUTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.99)
_FLOAT32 = 2.0**-22  # a RandomNumberGenerator's floats can pass a bound by about this share


@dataclass
class Counts:
    """Draws by bucket, beside each bucket's declared share."""

    names: list[str]
    shares: list[float]
    observed: list[int]
    ordered: bool
    impossible: Counter[str] = field(default_factory=Counter)


def count_names(
    weights: Mapping[str, float], seen: Mapping[str, int], titles: Mapping[str, str] | None = None
) -> Counts:
    possible = {name: weight for name, weight in weights.items() if weight}
    total = math.fsum(possible.values())
    return Counts(
        [stem((titles or {}).get(name, name)) for name in possible],
        [weight / total for weight in possible.values()],
        [seen.get(name, 0) for name in possible],
        ordered=False,
        impossible=Counter({name: count for name, count in seen.items() if name not in possible}),
    )


def count_uniform(draws: Sequence[Draw], low: float, high: float) -> Counts:
    """Whole numbers from `low` to `high`, both included, if every draw is one."""
    numbers, impossible = _numbers(draws)
    if low == high or _all_whole([low, high, *numbers]):
        faces = int(high - low) + 1
        size = 1 if faces <= MAX_FACES else -(-faces // RANGE_BUCKETS)
        starts = range(0, faces, size)
        lasts = [min(start + size, faces) - 1 for start in starts]
        names = [_span(low + a, low + b) for a, b in zip(starts, lasts, strict=True)]
        shares = [(last - start + 1) / faces for start, last in zip(starts, lasts, strict=True)]
        cuts, slack = [low + last + 0.5 for last in lasts[:-1]], 0.0
    else:
        edges = np.linspace(low, high, RANGE_BUCKETS + 1).tolist()
        names = [f"{a:.6g} to {b:.6g}" for a, b in pairwise(edges)]
        shares = [1 / RANGE_BUCKETS] * RANGE_BUCKETS
        cuts, slack = edges[1:-1], _FLOAT32 * max(abs(low), abs(high))
    impossible.update(label(one) for one in numbers if not low - slack <= one <= high + slack)
    inside = [one for one in numbers if low - slack <= one <= high + slack]
    return Counts(names, shares, _histogram(inside, cuts), True, impossible)


def count_normal(draws: Sequence[Draw], mean: float, sd: float, rounding: str) -> Counts:
    """Buckets of about equal share. Whole draws are taken to have had this `rounding`."""
    numbers, impossible = _numbers(draws)
    law = NormalDist(mean, sd)
    cuts = unrounded = [law.inv_cdf(step / RANGE_BUCKETS) for step in range(1, RANGE_BUCKETS)]
    inner = [f"{a:.6g} to {b:.6g}" for a, b in pairwise(cuts)]
    names = [f"under {cuts[0]:.6g}", *inner, f"over {cuts[-1]:.6g}"]
    if _all_whole(numbers):
        lasts = sorted({math.floor(cut) for cut in cuts})
        cuts = [last + 0.5 for last in lasts]
        unrounded = [last + _reach(rounding, last) for last in lasts]
        inner = [_span(a + 1, b) for a, b in pairwise(lasts)]
        names = [f"{lasts[0]} or less", *inner, f"{lasts[-1] + 1} or more"]
    shares = [b - a for a, b in pairwise([0.0, *map(law.cdf, unrounded), 1.0])]
    return Counts(names, shares, _histogram(numbers, cuts), True, impossible)


def count_pulls(waits: Sequence[int], unended: int, law: PullLaw) -> Counts:
    """`unended` is the run of misses that the last draws left."""
    most = law.most or math.inf
    # The sure pull has a bucket of its own, so that a guarantee that comes early shows.
    lasts = {law.quantile(q) for q in _PULL_CUTS} | {law.guarantee_at - 1, law.soft_from - 1}
    cuts = sorted(last for last in lasts if 0 < last < most and law.all_miss(last) < 1)
    names = [_span(a + 1, b) for a, b in pairwise([0, *cuts])]
    first = cuts[-1] + 1 if cuts else 1
    names.append(_span(first, law.most) if law.most else f"{first} or more")
    shares = [a - b for a, b in pairwise([1.0, *map(law.all_miss, cuts), 0.0])]
    impossible = Counter(f"{wait} pulls" for wait in waits if not 1 <= wait <= most)
    if unended >= most:
        impossible[f"over {unended} pulls"] += 1
    inside = [wait for wait in waits if 1 <= wait <= most]
    observed = _histogram(inside, [cut + 0.5 for cut in cuts])
    return Counts(names, shares, observed, True, impossible)


def fit(counts: Counts, of: Literal["outcomes", "pulls"]) -> FitTest:
    """The verdict is provisional: MATCHES until the p-values of all tests have been adjusted."""
    n = sum(counts.observed)
    buckets = []
    for group in merge_small([n * share for share in counts.shares], ordered=counts.ordered):
        share = min(1.0, math.fsum(counts.shares[index] for index in group))
        observed = sum(counts.observed[index] for index in group)
        spread = math.sqrt(n * share * (1 - share))
        buckets.append(
            Bucket(
                outcomes=[counts.names[index] for index in group],
                share=share,
                expected=n * share,
                observed=observed,
                residual=(observed - n * share) / spread if spread > 1e-3 else 0.0,
            )
        )
    common = counts.impossible.most_common(MAX_IMPOSSIBLE)
    test = FitTest(
        of=of,
        verdict="MATCHES",
        n=n + counts.impossible.total(),
        buckets=buckets,
        impossible=[Impossible(outcome=name, count=count) for name, count in common],
    )
    if len(buckets) > 1:
        seen, due = [one["observed"] for one in buckets], [one["expected"] for one in buckets]
        test["chi_square"], test["degrees_of_freedom"], test["p_value"] = chi_square(seen, due)
    elif len(counts.shares) > 1 or not n:
        test["verdict"] = "TOO_FEW_DRAWS"
    if common:
        test["verdict"] = "DIFFERS"
    return test


def _numbers(draws: Sequence[Draw]) -> tuple[list[float], Counter[str]]:
    numbers = [one for one in draws if isinstance(one, int | float)]
    return numbers, Counter(label(one) for one in draws if not isinstance(one, int | float))


def _all_whole(numbers: Sequence[float]) -> bool:
    return all(one == int(one) for one in numbers)


def _reach(rounding: str, whole: int) -> float:
    """How far above a whole number the values that become it extend."""
    return {"round": 0.5, "floor": 1.0, "ceil": 0.0, "int": float(whole >= 0)}[rounding]


def _span(first: float, last: float) -> str:
    return label(first) if first == last else f"{label(first)} to {label(last)}"


def _histogram(values: Sequence[float], cuts: Sequence[float]) -> list[int]:
    found = np.searchsorted(np.array(cuts, float), np.array(values, float))
    return [int(count) for count in np.bincount(found, minlength=len(cuts) + 1)]
