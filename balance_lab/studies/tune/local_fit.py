"""Aiming at the middle of the bands, when a budget has left the search too few runs to find it.

Candidates have common random numbers, so a few runs misplace them all alike, and the best of them
may sit at an edge. They do show the slope. A line through the values near the leader, weighted by
their runs, tells where the middle is. It only proposes: the response need not be straight, and the
confirmation decides.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from balance_lab.studies.knobs.knob import Point, moved
from balance_lab.studies.tune.scoring import FULL_MARGIN, Score, room
from balance_lab.studies.tune.search import FIRST_RUNG, SECOND_RUNG, TOP_RUNG, Search

NEIGHBOURS = 2  # on each side of the leader
NOISE = 100  # in points: twice the greatest spread of one run's win or loss
WORTH_A_MOVE = 1.5  # points of margin
MAX_PROPOSALS = 200  # along one knob


class Observation(NamedTuple):
    """A candidate's score, and the runs for each cell that it rests on."""

    point: Point
    cell_runs: int
    score: Score


class Aim(NamedTuple):
    """The candidate that a fitted line points to."""

    point: Point
    margin: float  # the least that is expected there


def refine(search: Search) -> Point:
    """Spends what is left on one candidate at a time. Gives the last one played."""
    # The leader may lead only because others had fewer runs, so the best first rung of each set of
    # knobs is its rival.
    entrants = search.best(search.measured(FIRST_RUNG), FIRST_RUNG, len(search.scores))
    firsts = {tuple(_edited(search, point)): point for point in reversed(entrants)}.values()
    rivals = [search.ranking()[0], *(point for point in entrants if point in firsts)]
    leader = max(rivals, key=lambda point: min(FULL_MARGIN, aim(search, point).margin))
    with search.spending(1):
        for most in (SECOND_RUNG, TOP_RUNG):
            if most > max(search.scores[leader]):
                point = aim(search, leader).point
                cell_runs = search.affordable(point, most)
                if cell_runs > max(search.scores[leader]):
                    search.measure(point, cell_runs)
                    leader = point
    return leader


def aim(
    search: Search, leader: Point, more: Sequence[Observation] = (), margin: float | None = None
) -> Aim:
    """The best move of one knob from a point that has been played, or else that point.

    `more` is what confirmations have shown, and `margin` the leader's in the last of them.
    """
    seen = [Observation(p, max(by), by[max(by)]) for p, by in search.scores.items()] + list(more)
    own = max((one for one in seen if one.point == leader), key=lambda one: one.cell_runs)
    stay = Aim(leader, own.score.margin if margin is None else margin)
    if leader == search.today and stay.margin >= FULL_MARGIN:
        return stay
    enough = search.context.full_margin + NOISE / math.sqrt(own.cell_runs)
    expected = {
        point: margins
        for axis in _edited(search, leader) or range(len(leader))
        for point, margins in _along(search, leader, axis, seen).items()
    }

    def rank(point: Point) -> tuple[object, ...]:
        margins = sorted(math.floor(min(enough, margin)) for margin in expected[point])
        return [-margin for margin in margins], search.cost(point)

    at_today = min(expected.get(search.today, [-math.inf]))
    if at_today >= FULL_MARGIN and not (more or search.context.objectives):
        return Aim(search.today, at_today)  # only bad luck made it look in need of a change
    best = min(expected, key=rank, default=leader)
    if best == leader or min(enough, *expected[best]) < stay.margin + WORTH_A_MOVE:
        return stay
    return Aim(best, min(expected[best]))


def _edited(search: Search, point: Point) -> list[int]:
    return [axis for axis, value in enumerate(point) if value != search.today[axis]]


def _along(
    search: Search, leader: Point, axis: int, seen: Sequence[Observation]
) -> dict[Point, list[float]]:
    """The margins expected at each value of one knob, between the leader's neighbours."""
    knob, here = search.knobs[axis], leader[axis]
    line = [one for one in seen if moved(one.point, axis, here) == leader]
    # Values that nearly coincide would give a slope that is all noise.
    apart = float(knob.step) * knob.last / 20
    values = sorted({one.point[axis] for one in line})
    low = min([here, *[value for value in values if value <= here - apart][-NEIGHBOURS:]])
    high = max([here, *[value for value in values if value >= here + apart][:NEIGHBOURS]])
    line = [one for one in line if low <= one.point[axis] <= high]
    first, last = knob.index(low), knob.index(high)
    tried = [knob.at(at) for at in range(first, last + 1, 1 + (last - first) // MAX_PROPOSALS)]
    tried += [knob.today] * (low <= knob.today <= high)
    margins = []
    for index, (_, target) in enumerate(search.hard_targets):
        # Beside the value goes what its margin lost to unfinished runs.
        rows = [
            (point[axis] - here, cell_runs, value, room(target, value) - score.margins[index])
            for point, cell_runs, score in line
            if (value := score.values[index]) is not None
        ]
        if len({row[0] for row in rows}) < 2:
            return {}
        table = np.array(rows)
        slopes, levels = np.polyfit(table[:, 0], table[:, 2:], 1, w=np.sqrt(table[:, 1]))
        fitted = (levels + slopes * (value - here) for value in tried)
        margins.append([room(target, float(value)) - float(lost) for value, lost in fitted])
    return {
        moved(leader, axis, value): list(row) for value, *row in zip(tried, *margins, strict=True)
    }
