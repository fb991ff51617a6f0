"""The search by a curve: play a few runs where the fix seems to be, fit again, and repeat.

Runs that candidates shared would misplace them all alike, so each probe has its own. All of them
then count towards the one curve. It aims where confirming would be cheapest, which is near the
middle of the bands, and prefers a small change.
"""

import math
from operator import ne
from typing import NamedTuple

import numpy as np

from balance_lab.studies.knobs.knob import Point, moved
from balance_lab.studies.tune.forecast import Forecast, Probe
from balance_lab.studies.tune.scoring import Score, room
from balance_lab.studies.tune.search import EDIT_COST, LEAST_PROBE, Search

GROWTH = 0.3  # the share of the runs so far that the next probe adds
# Runs for each cell. By the fixed rule a confirmation is long, and worth a closer aim.
MOST_RUNS, FIXED_RULE_RUNS, HOPELESS_RUNS = 4000, 1400, 500
RISK = 0.05  # of failing the confirmation, at which the search may stop
THRIFT = 3  # a candidate near an edge is given up early, so it costs less than is expected
# In logs of the runs to confirm: a first edit must make that ten times cheaper, each other four.
PER_EDIT, PER_COST, PER_RISK, OUT = 1.0, 3.0, 6.0, 100.0
LINE_POINTS, CLOUD_POINTS = 60, 120
MOST_LOST_POINTS = 1.0  # of margin, to unfinished runs


class Choice(NamedTuple):
    """A candidate, with the runs that would confirm it and what its change weighs."""

    point: Point
    runs: float
    change: float
    risk: float


class Aim:
    """One search's probes, and the candidate that they point to."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.probes: list[Probe] = []
        self.axes = [*range(len(search.knobs))]  # of the knobs that are not known to be dead
        self._doubted = [*self.axes]  # of those that have not yet changed a run
        self._played = 0  # runs for each cell, on seeds of their own
        self._searched = 0  # the probes that come before those of abandoned confirmations
        self._random = np.random.default_rng(search.context.lab.seed % 2**63)

    def find(self) -> Point | None:
        """None where a curve is no guide, and a search that assumes nothing has to take over."""
        search = self.search
        with search.spending(0.85):
            if not self._screen():
                return None
            self._close_in()
        if not (self.axes and self._played):
            return None
        forecast = Forecast(search, self.probes)
        best = self.choose(forecast)[0]
        is_sound = forecast.score(best.point).margin > 0 and best.risk < 0.5
        # On a slow game, a smooth curve that misses everywhere is not worth a second search.
        is_settled = search.context.lab.is_sequential and forecast.is_smooth
        if not (is_sound or is_settled or search.ran_out) or self._loses_runs(best.point):
            return None
        search.is_fitted = True
        for probe in self.probes:
            runs = sum(one.cell_runs for one in self.probes if one.point == probe.point)
            search.scores[probe.point] = {runs: forecast.score(probe.point)}
        self._searched = len(self.probes)
        return self._rank_first(best.point, forecast)

    def better_than(self, point: Point, cell_runs: int, seen: Score) -> Point | None:
        """A candidate that would be confirmed sooner from scratch than this one by playing on."""
        if None in seen.values:
            return None
        probes = [*self.probes, Probe(point, cell_runs, seen)]
        forecast = Forecast(self.search, probes)
        best, here = self.choose(forecast)[0], forecast.outlook([point])
        # A later attempt has less alpha, which costs it about half as many runs again.
        afresh = 1.5 * best.runs * math.exp(best.change - self._change(point))
        is_lost = here.risk[0] > 0.5 and seen.margin < 0
        is_better = best.risk <= 0.5 and (is_lost or here.hoped[0] - sum(seen.counts) > afresh)
        if not is_better or any(best.point == one.point for one in probes[self._searched :]):
            return None
        self.probes = probes
        return self._rank_first(best.point, forecast)

    def _rank_first(self, point: Point, forecast: Forecast) -> Point:
        """Its score rests on the runs of every probe, and more runs rank ahead."""
        runs = sum(one.cell_runs for one in self.probes)
        self.search.scores[point] = {runs: forecast.score(point)}
        return point

    def choose(self, forecast: Forecast) -> tuple[Choice, Choice]:
        """The best candidate by what is expected, and by what may be hoped."""
        today = self.search.today
        known: list[Point] = []
        table = np.empty((4, 0))
        points = [today, *(one.point for one in self.probes), *self._lines(today)]
        for reach in (1, 0.15, 0.03, 0) if len(self.axes) > 1 else (0, 0):
            if points := [*(dict.fromkeys(points).keys() - known)]:
                points.sort()
                known += points
                table = np.hstack(
                    [table, [*forecast.outlook(points), [*map(self._change, points)]]]
                )
            expected, hoped, risk, change = table
            # However small its change, one that cannot pass loses to any that may.
            weight, out = np.where(risk < 1, change, change / 10), OUT * (risk == 1)
            best = int((np.log(expected) + weight + out + PER_RISK * risk).argmin())
            # Until some candidate is likely to pass, the size of the change hardly matters.
            hope = int((np.log(hoped) + weight * max(0.1, 1 - risk[best]) + out).argmin())
            points = [one for at in (best, hope) for one in self._near(known[at], reach)]
        return (
            Choice(known[best], expected[best], change[best], risk[best]),
            Choice(known[hope], hoped[hope], change[hope], risk[hope]),
        )

    def _screen(self) -> bool:
        today = self._probe(self.search.today, LEAST_PROBE)
        if None in today.score.values:
            return False
        self.probes.append(today)
        self._try_ends(today)
        self._played = LEAST_PROBE
        return bool(self.axes)

    def _try_ends(self, base: Probe) -> None:
        """Plays each doubted knob's ends on the seeds of this probe, which shows a dead one."""
        search = self.search
        for axis in [*self._doubted]:
            knob = search.knobs[axis]
            ends = (moved(base.point, axis, knob.at(at)) for at in (0, knob.last))
            probes = [
                self._probe(end, base.cell_runs, self._played) for end in ends if end != base.point
            ]
            if any(one.score.digest != base.score.digest for one in probes):
                self._doubted.remove(axis)
                self.probes += probes
            elif _is_telling(base):
                self._doubted.remove(axis)
                self.axes.remove(axis)
                search.dead.append(knob)
                # With it as it is today, so that no candidate comes to move it.
                self.probes = [
                    one._replace(point=moved(one.point, axis, knob.today)) for one in self.probes
                ]

    def _close_in(self) -> None:
        search, context = self.search, self.search.context
        least = 0 if context.lab.is_sequential else FIXED_RULE_RUNS
        hopeless = max(one.looks.sizes[-1] for one in search.subjects)
        while self.axes and self._played < MOST_RUNS:
            best, hope = self.choose(forecast := Forecast(search, self.probes))
            spent = self._played * len(search.subjects)
            is_worth_more = best.runs - hope.runs > THRIFT * spent
            may_be_smaller = best.change - hope.change > PER_COST * EDIT_COST
            is_safe = best.risk <= RISK / context.searches
            if is_safe and not (is_worth_more or may_be_smaller) and self._played >= least:
                return
            if hope.runs > hopeless and self._played >= HOPELESS_RUNS:
                return
            size = max(LEAST_PROBE, round(self._played * GROWTH))
            if self._played < least:
                size = max(LEAST_PROBE, min(size, least - self._played))
            point = hope.point
            if self._played < least / 2 and len(self.probes) % 2:
                point = self._rival(forecast, point)
            self.probes.append(self._probe(point, search.affordable(size), self._played))
            if _is_telling(last := self.probes[-1]):
                self._try_ends(last)
            self._played += last.cell_runs

    def _rival(self, forecast: Forecast, leader: Point) -> Point:
        """The best move of a knob that the leader leaves alone. Early luck may have hidden it."""
        today = self.search.today
        edited = [axis for axis in self.axes if leader[axis] != today[axis]]
        others = [one for one in self._lines(today) if all(one[at] == today[at] for at in edited)]
        if not (edited and len(set(others)) > 1):
            return leader
        outlook = forecast.outlook(others)
        best = int(outlook.hoped.argmin())
        return others[best] if outlook.risk[best] < 0.9 else leader

    def _probe(self, point: Point, cell_runs: int, first: int = 0) -> Probe:
        return Probe(point, cell_runs, self.search.probe(point, cell_runs, first))

    def _loses_runs(self, point: Point) -> bool:
        """Whether runs near it do not finish, or lack a metric. The curve knows nothing of that."""
        knobs, hard = self.search.knobs, self.search.hard_targets

        def distance(probe: Probe) -> float:
            return sum(
                abs(k.index(a) - k.index(b)) / k.last
                for k, a, b in zip(knobs, point, probe.point, strict=True)
            )

        near = sorted(self.probes, key=lambda one: (distance(one), -one.cell_runs))[:3]
        lost = [
            max(
                math.inf if value is None else room(target, value) - margin
                for (_, target), value, margin in zip(
                    hard, score.values, score.margins, strict=True
                )
            )
            for _, _, score in near
        ]
        return bool(np.average(lost, weights=[one.cell_runs for one in near]) > MOST_LOST_POINTS)

    def _change(self, point: Point) -> float:
        edits = sum(map(ne, point, self.search.today))
        return PER_COST * self.search.cost(point) + PER_EDIT * (edits + bool(edits))

    def _lines(self, point: Point) -> list[Point]:
        knobs = self.search.knobs
        return [moved(point, a, value) for a in self.axes for value in knobs[a].spread(LINE_POINTS)]

    def _near(self, point: Point, reach: float) -> list[Point]:
        """Its neighbours and its rounder forms, and a cloud within this share of the ranges."""
        knobs, found = self.search.knobs, self._lines(point) if reach == 1 else []
        for axis in self.axes:
            knob, here = knobs[axis], knobs[axis].index(point[axis])
            stride = 1 + knob.last // (4 * LINE_POINTS)
            values = [knob.at(here + step * stride) for step in range(-3, 4)]
            found += [
                moved(point, axis, one) for one in (*values, *knob.rounder(point[axis]), knob.today)
            ]
        for shifts in self._random.uniform(-reach, reach, (CLOUD_POINTS * bool(reach), len(knobs))):
            shifted = point
            for axis in self._random.permutation(self.axes)[
                : self._random.integers(2, len(self.axes) + 1)
            ]:
                knob = knobs[axis]
                shifted = moved(
                    shifted,
                    axis,
                    knob.at(knob.index(point[axis]) + round(shifts[axis] * knob.last)),
                )
            found.append(shifted)
        return found


def _is_telling(probe: Probe) -> bool:
    """Where every run is lost, or won, a knob that matters may change none of them."""
    pairs = zip(probe.score.values, probe.score.errors, strict=True)
    return any(error and value not in (0, 1) for value, error in pairs)
