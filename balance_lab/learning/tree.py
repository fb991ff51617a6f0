"""A tree that sorts rows into groups within which a number has one distribution.

A group is scored by its Dirichlet-multinomial evidence, so a split that changes only the spread of
the number is found as well as one that changes its mean.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from balance_lab.learning.basis import Floats
from balance_lab.learning.experience import Indexes

MAX_CUTS, MAX_CLASSES, MAX_SPLITS = 32, 24, 60
_PRIOR = 2.0  # rows' worth of belief that a group is like the one that it is split from
_TOLL = 6.0  # the log of the evidence that a split needs, as it is the best of some hundreds


class Leaf(NamedTuple):
    """One group."""

    rows: Indexes
    queries: Indexes  # that fall in it
    way: int  # of writing the number, which is the simplest here


def leaves(
    columns: Floats, ways: Sequence[Floats], queries: Floats, resolution: float
) -> Iterator[Leaf]:
    """`ways` each give the number of every row. `queries` have the same columns as the rows."""
    cuts = [_cuts(column) for column in columns.T]
    starts = np.cumsum([0, *(len(own) + 1 for own in cuts)])
    bins = np.column_stack([*map(np.searchsorted, cuts, columns.T)]) + starts[:-1]
    column_of = np.repeat(np.arange(len(cuts)), np.diff(starts))
    classes = [_classes(values, resolution) for values in ways]
    groups = [(np.arange(len(columns)), np.arange(len(queries)))]
    for rows, asked in groups:  # which grows as they are split
        below, above, whole = np.stack(
            [_evidence(bins[rows], column_of, of[rows], costs) for of, costs in classes], 1
        )
        gains = below.max(0) + above.max(0) - whole.max()
        if gains.max() < _TOLL or len(groups) > 2 * MAX_SPLITS:
            yield Leaf(rows, asked, int(whole[:, 0].argmax()))
            continue
        column = column_of[best := gains.argmax()]
        is_low = bins[rows, column] <= best
        asks_low = queries[asked, column] <= cuts[column][best - starts[column]]
        groups += [(rows[is_low], asked[asks_low]), (rows[~is_low], asked[~asks_low])]


def _cuts(values: Floats, most: int = MAX_CUTS) -> Floats:
    distinct = np.unique(values)
    if len(distinct) <= most:
        return (distinct[1:] + distinct[:-1]) / 2
    return np.unique(np.quantile(values, np.arange(1, most) / most, method="lower"))


def _classes(values: Floats, resolution: float) -> tuple[Indexes, Floats]:
    """Each value's class, and for each class the log of how many values would fit in it."""
    cuts, ordered = _cuts(values, MAX_CLASSES), np.sort(values)
    # A value that is itself a cut may be a common one, so it has a class of its own.
    places = np.searchsorted(cuts, values, "left") + np.searchsorted(cuts, values, "right")
    _, classes, counts = np.unique(places, return_inverse=True, return_counts=True)
    ends = counts.cumsum()
    return classes, np.log1p((ordered[ends - 1] - ordered[ends - counts]) / resolution)


def _evidence(bins: Indexes, column_of: Indexes, classes: Indexes, costs: Floats) -> Floats:
    """For a cut after each bin: of the rows below it, of those above, and of them all."""
    present, classes, totals = np.unique(classes, return_inverse=True, return_counts=True)
    cells = (bins * len(present) + classes[:, None]).ravel()
    counts = np.bincount(cells, minlength=len(column_of) * len(present)).reshape(-1, len(present))
    below = counts.cumsum(0) - column_of[:, None] * totals
    prior = _PRIOR * totals / len(classes)

    def of(counts: Indexes) -> Floats:
        rises = (gammaln(counts + prior) - gammaln(prior)).sum(-1) - counts @ costs[present]
        evidence: Floats = rises - gammaln(counts.sum(-1) + _PRIOR) + gammaln(_PRIOR)
        return evidence

    return np.stack([of(below), of(totals - below), np.full(len(below), of(totals))])
