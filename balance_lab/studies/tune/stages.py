"""The stages of a search. None assumes that the response is smooth or rising."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import le

from balance_lab.studies.knobs.knob import Point, moved
from balance_lab.studies.tune.scoring import FULL_MARGIN
from balance_lab.studies.tune.search import FIRST_RUNG, SECOND_RUNG, TOP_RUNG, Search

COARSE_INTERVALS = {1: 10, 2: 5, 3: 4}  # along each axis, by the number of axes
ENTRANTS = 8
NOISE = 125  # in points: two and a half times the greatest spread of one run's win or loss
MAX_POLISH_STEPS = 12
MAX_FRONT = 12
# By runs for each cell: the least margin at which today's values may yet pass sign-off.
LIKELY_FIT = {SECOND_RUNG: -4, 500: -1, TOP_RUNG: 0, 2000: 0.5, 4000: 0.5}


def already_fits(search: Search) -> bool:
    """Whether today's values pass sign-off. It stops as soon as that looks unlikely."""
    fits = False
    with search.spending(0.3):
        for cell_runs, least in LIKELY_FIT.items():
            found = search.measure(search.today, cell_runs)
            fits = found.signed_off and cell_runs >= TOP_RUNG
            if fits or found.margin < least:
                break
    return fits


def screen(search: Search, points: Iterable[Point]) -> list[Point]:
    """The first rung for each, and more runs for the best quarter, which it gives."""
    points = list(dict.fromkeys(points))
    promising = _contenders(search, points, FIRST_RUNG, max(3, math.ceil(len(points) / 4)))
    return search.best(promising, SECOND_RUNG, len(promising))


def _contenders(search: Search, points: Iterable[Point], cell_runs: int, count: int) -> list[Point]:
    """The best `count`, less any past the second that trail by more than luck could explain."""
    best = search.best(points, cell_runs, count)
    if not best:
        return best
    leader = search.measure(best[0], cell_runs)
    reach = search.shortfall(best[0], cell_runs) + NOISE * math.sqrt(
        len(leader.margins) / cell_runs
    )
    return best[:2] + [p for p in best[2:] if search.shortfall(p, cell_runs) <= reach]


def coarse_to_fine(search: Search, axes: Sequence[int]) -> None:
    """A coarse grid over these knobs, then ever finer ones around the leaders."""
    knobs = {axis: search.knobs[axis] for axis in axes}
    strides = {a: math.ceil(knob.last / COARSE_INTERVALS[len(axes)]) for a, knob in knobs.items()}

    def grid(values: Iterable[Iterable[float]]) -> Iterator[Point]:
        for chosen in itertools.product(*values):
            by_axis = dict(zip(axes, chosen, strict=True))
            yield tuple(by_axis.get(axis, today) for axis, today in enumerate(search.today))

    coarse = [
        [knob.today, *map(knob.at, _widest_first(knob.last, strides[axis]))]
        for axis, knob in knobs.items()
    ]
    leaders = screen(search, grid(coarse))
    while max(strides.values()) > 1:
        strides = {axis: math.ceil(stride / 2) for axis, stride in strides.items()}
        near = [
            point
            for leader in leaders[: 3 if len(axes) == 2 else 2]
            for point in grid(
                [leader[a], *(knob.at(knob.index(leader[a]) + way * strides[a]) for way in (-1, 1))]
                for a, knob in knobs.items()
            )
        ]
        fresh = screen(search, (point for point in near if point not in leaders))
        leaders = search.best([*leaders, *fresh], SECOND_RUNG, len(leaders) + len(fresh))


def _widest_first(last: int, stride: int) -> list[int]:
    """Every `stride`th index, so ordered that a scan which is cut short still spans the range."""
    places = range(math.ceil(last / stride) + 1)
    return [stride * at for at in sorted(places, key=lambda at: (at % 2, at % 4))]


def race(search: Search) -> None:
    """Successive halving: twice the runs for the better half, until the top rung."""
    cell_runs = SECOND_RUNG
    field = _contenders(search, search.measured(cell_runs), cell_runs, ENTRANTS)
    while cell_runs < TOP_RUNG and len(search.measured(SECOND_RUNG)) > 1:
        cell_runs *= 2
        field = search.best(field, cell_runs, max(2, len(field) // 2))


def polish(search: Search) -> None:
    """Steps from the leader at the top rung, as the luck of few runs misplaces them all alike.

    A step undoes one edit, rounds it, or moves it a little.
    """
    leader = search.ranking()[0]
    for _ in range(MAX_POLISH_STEPS):
        standing = search.rank(leader, TOP_RUNG)
        better = (p for p in _steps(search, leader) if _is_better(search, p, leader, standing))
        if (found := next(better, None)) is None:
            return
        leader = found


def _is_better(search: Search, point: Point, leader: Point, standing: tuple[object, ...]) -> bool:
    hopeless = search.shortfall(leader, SECOND_RUNG) + 3 * FULL_MARGIN
    has_hope = search.shortfall(point, SECOND_RUNG) < hopeless
    return has_hope and search.rank(point, TOP_RUNG) < standing


def _steps(search: Search, point: Point) -> Iterator[Point]:
    edited = [(a, knob) for a, knob in enumerate(search.knobs) if point[a] != knob.today]
    yield from (moved(point, axis, knob.today) for axis, knob in edited)
    for axis, knob in edited or enumerate(search.knobs):
        index, towards = knob.index(point[axis]), 1 if knob.today > point[axis] else -1
        strides = dict.fromkeys(max(1, knob.last // parts) for parts in (60, 200))
        values = [knob.at(index + way * s) for s in strides for way in (towards, -towards)]
        nearest = sorted(knob.rounder(point[axis]), key=lambda value: abs(value - point[axis]))
        yield from (moved(point, axis, value) for value in (*nearest[:2], *values))


def settle_front(search: Search) -> None:
    """Gives the top rung to the candidates that no other beats on every objective."""
    screened = {p: search.measure(p, SECOND_RUNG).margin for p in search.measured(SECOND_RUNG)}
    for least in (min(FULL_MARGIN, max(screened.values())), 0):
        front = non_dominated(search, [p for p in screened if screened[p] >= least], SECOND_RUNG)
        for point in _thinned(front, MAX_FRONT // 2):
            search.measure(point, TOP_RUNG)


def non_dominated(search: Search, points: Iterable[Point], cell_runs: int) -> list[Point]:
    """In order of the first objective. Of equals, the best ranked stays."""
    goals = partial(search.goals, cell_runs=cell_runs)
    front: dict[Point, list[float]] = {}
    for point in sorted(points, key=lambda p: (goals(p), search.rank(p, cell_runs))):
        own = goals(point)
        if math.inf not in own and not any(all(map(le, other, own)) for other in front.values()):
            front[point] = own
    return list(front)


def _thinned(points: list[Point], count: int) -> list[Point]:
    if len(points) <= count:
        return points
    return [points[round(k * (len(points) - 1) / (count - 1))] for k in range(count)]
