"""What a search's probes say of any candidate: its figures, and the runs that would confirm it."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from balance_lab.plan.targets import Target
from balance_lab.stats.looks import FIRST_SEQUENTIAL_LOOK
from balance_lab.stats.means import MIN_SEQUENTIAL_RUNS
from balance_lab.stats.response_curve import Floats, Readings, ResponseCurve, rate_of
from balance_lab.studies.knobs.knob import Knob, Point
from balance_lab.studies.tune.scoring import Score, point_size, room
from balance_lab.studies.tune.search import Search

# A figure that is d standard deviations of one run inside its band passes after this over d² runs.
RUNS_AT_ONE_DEVIATION = 11
_SPREAD = np.array([NormalDist().inv_cdf((at + 0.5) / 41) for at in range(41)])


class Probe(NamedTuple):
    """A candidate's score on runs that no other probe has."""

    point: Point
    cell_runs: int
    score: Score


class Outlook(NamedTuple):
    """For each of some candidates, the runs that confirming it would take."""

    expected: Floats
    hoped: Floats  # their harmonic mean, which a fair chance of a good candidate keeps low
    risk: Floats  # that it cannot be confirmed at all


class _Measure:
    """The curve of one metric of one level, shared by its cells."""

    def __init__(self, search: Search, indices: Sequence[int], probes: Sequence[Probe]) -> None:
        self.indices = indices  # among the search's hard targets
        subject, target = search.hard_targets[indices[0]]
        self.is_rate, level = target.statistic == "rate", subject.level
        self.axes = [
            a for a, knob in enumerate(search.knobs) if not level or knob.level in (None, level)
        ]
        rows = [
            (cell, number, value, score.counts[index], score.errors[index] or 0.0)
            for cell, index in enumerate(indices)
            for number, (_, _, score) in enumerate(probes)
            if (value := score.values[index]) is not None
        ]
        cells, numbers, values, counts, errors = np.array(rows).T
        places = _places(search.knobs, [probe.point for probe in probes])[numbers.astype(int)]
        self.centre, self.scale, self.deviations = 0.0, 1.0, [1.0] * len(indices)
        weights = counts
        if not self.is_rate:
            least = point_size(target) / 2
            self.centre, self.scale = values.mean(), max(values.std(), least) / 2
            # A small probe misjudges its own spread, so it is given its cell's at least.
            spreads = errors * np.sqrt(counts)
            self.deviations = [
                max(least, np.average(spreads[cells == cell], weights=counts[cells == cell]))
                for cell in range(len(indices))
            ]
            spreads = np.maximum(spreads, np.take(self.deviations, cells.astype(int)))
            weights = counts * (self.scale / spreads) ** 2
        scaled = (values - self.centre) / self.scale
        readings = Readings(cells.astype(np.int64), places[:, self.axes], scaled, weights)
        self.curve = ResponseCurve(readings, is_rate=self.is_rate)

    def figure(self, latent: Floats) -> Floats:
        return rate_of(latent) if self.is_rate else self.centre + self.scale * latent

    def clearance(self, cell: int, target: Target, latent: Floats) -> Floats:
        """How far inside the band, in standard deviations of one run."""
        values, (low, high) = self.figure(latent), target.band
        if self.is_rate:
            values = 2 * np.arcsin(np.sqrt(values))
            low = 2 * math.asin(math.sqrt(min(low, 1))) if low > 0 else -math.inf
            high = 2 * math.asin(math.sqrt(max(high, 0))) if high < 1 else math.inf
        return np.minimum(np.minimum(values - low, high - values) / self.deviations[cell], 10)


class Forecast:
    """The curves through some probes. Each hard target must have a value in one of them."""

    def __init__(self, search: Search, probes: Sequence[Probe]) -> None:
        self._search, self._probes = search, probes
        groups: dict[object, list[int]] = {}
        for index, (subject, target) in enumerate(search.hard_targets):
            key = (subject.kind, subject.level, target.metric, target.statistic, target.quantile)
            groups.setdefault(key, []).append(index)
        self._measures = [_Measure(search, indices, probes) for indices in groups.values()]

    @property
    def is_smooth(self) -> bool:
        return all(measure.curve.is_smooth for measure in self._measures)

    def outlook(self, points: Sequence[Point]) -> Outlook:
        search, places = self._search, _places(self._search.knobs, points)
        totals, passes = np.zeros((2, len(points))), np.ones(len(points))
        for measure in self._measures:
            means, errors = measure.curve.at(places[:, measure.axes], len(measure.indices))
            for cell, index in enumerate(measure.indices):
                subject, target = search.hard_targets[index]
                least = MIN_SEQUENTIAL_RUNS if target.statistic == "mean" else FIRST_SEQUENTIAL_LOOK
                least = least if search.context.lab.is_sequential else subject.looks.first
                most = subject.looks.sizes[-1]
                edge = math.sqrt(RUNS_AT_ONE_DEVIATION / most)
                drawn = means[cell] + errors[cell] * _SPREAD[:, None]
                clear = measure.clearance(cell, target, drawn)
                runs = np.maximum(least, RUNS_AT_ONE_DEVIATION / np.maximum(clear, edge) ** 2)
                runs *= 1 + 10 * np.maximum(0, edge - clear)  # so that a near miss is the better
                hoped = 1 / (1 / runs).mean(axis=0)
                totals += [runs.mean(axis=0), hoped]
                passes *= (clear >= edge).mean(axis=0)
        return Outlook(totals[0], totals[1], 1 - passes)

    def score(self, point: Point) -> Score:
        """The one that is expected."""
        hard, places = self._search.hard_targets, _places(self._search.knobs, [point])
        values = [0.0] * len(hard)
        for measure in self._measures:
            means, _ = measure.curve.at(places[:, measure.axes], len(measure.indices))
            for index, value in zip(measure.indices, measure.figure(means[:, 0]), strict=True):
                values[index] = round(float(value), 6)
        margins = [room(target, value) for (_, target), value in zip(hard, values, strict=True)]
        counts = np.sum([probe.score.counts for probe in self._probes], axis=0).tolist()
        return Score(margins, [*values], False, 0, {}, counts)


def _places(knobs: Sequence[Knob], points: Sequence[Point]) -> Floats:
    """From 0 to 1 over each range. A game mostly answers to ratios, so by the log where it can."""
    columns = []
    for knob, values in zip(knobs, np.array(points, float).T, strict=True):
        row = np.array([min(knob.at(0), knob.today), max(knob.at(knob.last), knob.today), *values])
        row = np.log(row + (row[1] - row[0]) / 10) if row[0] >= 0 else row
        columns.append((row[2:] - row[0]) / (row[1] - row[0]))
    return np.column_stack(columns)
