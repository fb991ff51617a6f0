"""The candidates of one search: scoring them on the search seeds, and ranking them.

An effort is the runs of each cell. Candidates are compared only at equal effort, where they have
met the same luck.
"""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache

from balance_lab.errors import RunError
from balance_lab.gamedata.data import GameData
from balance_lab.lab.documents import ValueChange
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import OnProgress
from balance_lab.sampling.sample import Bench, Sample
from balance_lab.sampling.subject import Group
from balance_lab.studies.knobs.knob import Knob, Point, assignments, today_of
from balance_lab.studies.tune.budget import Budget, BudgetExhausted
from balance_lab.studies.tune.checkpoint import Checkpoint
from balance_lab.studies.tune.documents import Candidate, Objective
from balance_lab.studies.tune.scoring import (
    CHANGE,
    FULL_MARGIN,
    MARGIN,
    Score,
    mean_of,
    metric_names,
    score,
)

GLANCE, SCREEN, FINAL = 32, 125, 1000  # efforts

# What a designer minds, beside a move across a knob's whole range, which costs 1.
EDIT_COST = 0.1
WARNING_COST = 0.05
UNROUND_COST = 0.015
POINTS_A_COST = 5  # while exploring, where margins are too noisy to come strictly first

_KEPT_GAMES = 24


@dataclass
class SearchContext:
    """What the searches of one command share."""

    lab: Lab
    bench: Bench
    objectives: Sequence[Objective] = ()
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    on_progress: OnProgress | None = None


class Search:
    def __init__(
        self, context: SearchContext, knobs: Sequence[Knob], groups: Sequence[Group], budget: Budget
    ) -> None:
        self.context, self.knobs, self.groups, self.budget = context, knobs, groups, budget
        self.today = today_of(knobs)
        targets = context.bench.targets
        # In the order of a score's margins.
        self.hard_targets = [(g, target) for g in groups for target in targets[g] if target.hard]
        self.scores: dict[Point, dict[int, Score]] = {}  # by effort
        self.front: list[Point] = []  # of several objectives
        self.ran_out = False
        self._samples: dict[Point, tuple[int, Sample]] = {}
        self._game = lru_cache(_KEPT_GAMES)(self._what_if)
        names = [[knob.address for knob in knobs], groups]
        self._name = hashlib.sha256(repr(names).encode()).hexdigest()[:16]
        self._score(self.today, SCREEN)  # whatever the budget, so that there is always a best

    def measure(self, point: Point, effort: int) -> Score:
        """Raises Spent, having played nothing, if the budget does not allow it."""
        if effort not in self.scores.get(point, ()):
            self.budget.check(self._price(point, effort))
            self._score(point, effort)
        return self.scores[point][effort]

    def affordable(self, point: Point, most: int) -> int:
        """The greatest effort up to `most` that the budget allows this point."""
        efforts = range(max(self.scores.get(point, ()), default=0) + 1, most + 1)
        count = bisect_right(efforts, self.budget.runs_left, key=lambda e: self._price(point, e))
        return min(most, efforts.start + count - 1)

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """A stage that may use this share of what is left, and ends early if it would use more."""
        whole, self.budget = self.budget, self.budget.portion(share)
        try:
            with suppress(BudgetExhausted):
                self.ran_out = True
                yield
                self.ran_out = False
        finally:
            self.budget = whole

    def cost(self, point: Point) -> float:
        return sum(
            EDIT_COST + knob.distance(value) + UNROUND_COST * _unroundness(knob, value)
            for knob, value in zip(self.knobs, point, strict=True)
            if value != knob.today
        )

    def change(self, point: Point) -> float:
        return sum(knob.distance(value) for knob, value in zip(self.knobs, point, strict=True))

    def loss(self, point: Point, effort: int) -> float:
        """One smooth number to explore by."""
        found = self.measure(point, effort)
        return found.shortfall + POINTS_A_COST * (self.cost(point) + WARNING_COST * found.warnings)

    def rank(self, point: Point, effort: int) -> tuple[object, ...]:
        """What decides: the hard targets, the least margins in whole points, then the change."""
        found = self.measure(point, effort)
        # Where a small budget has cut the runs short, noise is wider and so is a safe margin.
        enough = round(FULL_MARGIN * math.sqrt(max(1, FINAL / effort)))
        margins = sorted(min(enough, math.floor(margin)) for margin in found.margins)
        only_goal = self.goals(point, effort) if len(self.context.objectives) == 1 else []
        cost = self.cost(point) + WARNING_COST * found.warnings
        return found.miss, [-margin for margin in margins], only_goal, cost, point

    def objectives(self, point: Point, effort: int) -> list[float | None]:
        found = self.measure(point, effort)
        known = {**found.metrics, MARGIN: found.margin, CHANGE: self.change(point)}
        return [known[objective["name"]] for objective in self.context.objectives]

    def goals(self, point: Point, effort: int) -> list[float]:
        """The objectives, each turned so that less is better."""
        pairs = zip(self.context.objectives, self.objectives(point, effort), strict=True)
        return [
            math.inf if value is None else value if objective["direction"] == "min" else -value
            for objective, value in pairs
        ]

    def best(self, points: Iterable[Point], effort: int, count: int) -> list[Point]:
        """By loss, having measured them all."""
        return sorted(dict.fromkeys(points), key=lambda point: self.loss(point, effort))[:count]

    def measured(self, effort: int) -> list[Point]:
        return [point for point, scores in self.scores.items() if effort in scores]

    def effort(self, point: Point) -> int:
        """How far it went. The runs that asked whether today's values fit give them no lead."""
        efforts = self.scores[point]
        if point != self.today:
            return max(efforts)
        others = (max(scores) for other, scores in self.scores.items() if other != point)
        furthest = max(SCREEN, max(others, default=max(efforts)))
        return max(effort for effort in efforts if effort <= furthest)

    def ranking(self) -> list[Point]:
        """Those that went furthest come first."""
        return sorted(self.scores, key=lambda p: (-self.effort(p), self.rank(p, self.effort(p))))

    def last_score(self, point: Point) -> Score:
        return self.scores[point][self.effort(point)]

    def candidate(self, point: Point) -> Candidate:
        effort = self.effort(point)
        runs = max(self.context.bench.scaled(self.groups, effort).values())
        found = self.described(point, runs, self.last_score(point).margin)
        values = [value for value in self.objectives(point, effort) if value is not None]
        if values and len(values) == len(self.context.objectives):
            found["objectives"] = values
        return found

    def described(self, point: Point, runs: int, margin: float) -> Candidate:
        olds = {knob.address: knob.today for knob in self.knobs}
        return Candidate(
            levels=list(dict.fromkeys(group.level for group in self.groups if group.level)),
            edits=[
                ValueChange(address=address, old=olds[address], new=new)
                for address, new in assignments(self.knobs, point).items()
            ],
            runs=runs,
            margin=margin,
            change=self.change(point),
        )

    def _what_if(self, point: Point) -> GameData:
        return self.context.lab.what_if(assignments(self.knobs, point))

    def _price(self, point: Point, effort: int) -> int:
        def runs(effort: int) -> int:
            return sum(self.context.bench.scaled(self.groups, effort).values())

        had = max(self.scores.get(point, ()), default=effort)
        return runs(effort) - (runs(had) if had < effort else 0)

    def _score(self, point: Point, effort: int) -> None:
        checkpoint, key = self.context.checkpoint, f"{self._name} {effort} {list(point)}"
        if key not in checkpoint.scores:
            checkpoint.add(key, self._play(point, effort))
        self.budget.charge(self._price(point, effort))
        self.scores.setdefault(point, {})[effort] = checkpoint.scores[key]

    def _play(self, point: Point, effort: int) -> Score:
        context = self.context
        had, sample = self._samples.get(point, (0, None))
        if sample is None or had > effort:
            sample = Sample(context.bench, self.groups, "search")
        sizes = context.bench.scaled(self.groups, effort)
        sample.play_to(self._game(point), sizes, context.on_progress)
        if had < effort:
            self._samples[point] = effort, sample
        if not self.scores:
            _check_today(sample, context)
        return score(sample, context.objectives)


def _unroundness(knob: Knob, value: float) -> int:
    """0 for 1.2 or 130, 1 for 1.25 or 135, and 2 for 1.27 or 137, by the step's digit."""
    digits = round(value / 10.0 ** knob.step.adjusted())
    return (digits % 10 != 0) + (digits % 5 != 0)


def _check_today(sample: Sample, context: SearchContext) -> None:
    sample.check_metrics(map(mean_of, metric_names(context.objectives)))
    if all(tally.broken == tally.n for tally in sample.tallies.values()):
        first = context.bench.unfinished[0]
        raise RunError(
            f"every run of today's game broke: {first['message']}",
            file=first.get("file"),
            line=first.get("line"),
            hint=first.get("replay", ""),
        )
