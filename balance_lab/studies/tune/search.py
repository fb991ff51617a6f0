"""The candidates of one search: scoring them on the search seeds, and ranking them.

Candidates are compared only at equal `cell_runs`, where they have had common random numbers.
"""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from balance_lab.lab.documents import ValueChange
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import OnProgress
from balance_lab.sampling.documents import mean_of
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.subject import Subject, scaled_sizes
from balance_lab.sampling.unfinished import refuse_broken
from balance_lab.studies.knobs.knob import Knob, Point, assignments, multipliers, today_of
from balance_lab.studies.tune.budget import Budget, BudgetExhausted
from balance_lab.studies.tune.checkpoint import Checkpoint
from balance_lab.studies.tune.documents import Candidate, Objective
from balance_lab.studies.tune.scoring import CHANGE, MARGIN, Score, full_margin, metric_names, score

# The rungs of successive halving, in runs for each cell. Each has half the noise of the one below,
# or less, and the top one is a sign-off's first look.
FIRST_RUNG, SECOND_RUNG, TOP_RUNG = 32, 125, 1000
LEAST_PROBE = 16

# What a designer minds, beside a move across a knob's whole range, which costs 1.
EDIT_COST = 0.1
WARNING_COST = 0.05
UNROUND_COST = 0.015
POINTS_A_COST = 5  # while exploring, where margins are too noisy to come strictly first


@dataclass
class SearchContext:
    """What the searches of one command share."""

    lab: Lab
    objectives: Sequence[Objective] = ()
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    on_progress: OnProgress | None = None
    searches: int = 1  # whose fixes are confirmed together

    @property
    def full_margin(self) -> float:
        return full_margin(self.searches)


class Search:
    """One search over some knobs for some subjects, with every score that it has measured."""

    def __init__(
        self,
        context: SearchContext,
        knobs: Sequence[Knob],
        subjects: Sequence[Subject],
        budget: Budget,
    ) -> None:
        self.context, self.knobs, self.subjects, self.budget = context, knobs, subjects, budget
        self.today = today_of(knobs)
        # In the order of a score's margins.
        self.hard_targets = [(s, target) for s in subjects for target in s.targets if target.hard]
        self.scores: dict[Point, dict[int, Score]] = {}  # by runs for each cell
        self.front: list[Point] = []  # of several objectives
        self.ran_out = False
        self.is_fitted = False  # whether `scores` are read off a curve
        self.dead: list[Knob] = []  # those whose ends changed no run
        self._samples: dict[Point, tuple[int, Sample[Subject]]] = {}
        # Saved searches are keyed on this text.
        named = (f"Group(subject={s.kind!r}, label={s.label!r}, key={s.key!r})" for s in subjects)
        moved = [knob.address + "*" * bool(knob.members) for knob in knobs]
        name = f"[{moved}, [{', '.join(named)}]]"
        self._name = hashlib.sha256(name.encode()).hexdigest()[:16]

    @property
    def was_saved_in_stages(self) -> bool:
        """Whether a saved search has its rungs and no probe, as version 1 saved them."""
        own = [key for key in self.context.checkpoint.scores if key.startswith(self._name)]
        return bool(own) and not any(" from " in key for key in own)

    def measure_today(self) -> None:
        """Whatever the budget, so that there is always a best."""
        self._score(self.today, SECOND_RUNG)

    def measure(self, point: Point, cell_runs: int) -> Score:
        """Raises BudgetExhausted, having played nothing, if the budget does not allow it."""
        if cell_runs not in self.scores.get(point, ()):
            self.budget.check(self._price(point, cell_runs))
            self._score(point, cell_runs)
        return self.scores[point][cell_runs]

    def probe(self, point: Point, cell_runs: int, first: int) -> Score:
        """Its score on the runs from number `first`, which is not kept to be ranked."""
        sizes = self._probe_sizes(cell_runs)
        self.budget.check(sum(sizes.values()))
        context, key = self.context, f"{self._name} {cell_runs} from {first} {list(point)}"
        if key not in context.checkpoint.scores:
            edits = assignments(self.knobs, point)
            sample = Sample(context.lab, self.subjects, "search", edits, first=first)
            sample.play_to(sizes, context.on_progress)
            context.checkpoint.add(key, score(sample, ()))
        self.budget.charge(sum(sizes.values()))
        return context.checkpoint.scores[key]

    def affordable(self, most: int) -> int:
        """The most runs for each cell up to `most` that the budget allows a probe."""
        sizes, left = range(LEAST_PROBE + 1, most + 1), self.budget.runs_left
        return LEAST_PROBE + bisect_right(
            sizes, left, key=lambda one: sum(self._probe_sizes(one).values())
        )

    def _probe_sizes(self, cell_runs: int) -> dict[Subject, int]:
        sizes = scaled_sizes(self.subjects, cell_runs)
        return {subject: max(LEAST_PROBE, size) for subject, size in sizes.items()}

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

    def shortfall(self, point: Point, cell_runs: int) -> float:
        """From a full margin everywhere. Unlike the least margin, it feels every target."""
        margins = self.measure(point, cell_runs).margins
        return math.hypot(*(max(0.0, self.context.full_margin - margin) for margin in margins))

    def loss(self, point: Point, cell_runs: int) -> float:
        """One smooth number to explore by."""
        cost = self.cost(point) + WARNING_COST * self.measure(point, cell_runs).warnings
        return self.shortfall(point, cell_runs) + POINTS_A_COST * cost

    def rank(self, point: Point, cell_runs: int) -> tuple[object, ...]:
        """What decides: the hard targets, the least margins in whole points, then the change."""
        found = self.measure(point, cell_runs)
        # Where a small budget has cut the runs short, noise is wider and so is a safe margin.
        enough = round(self.context.full_margin * math.sqrt(max(1, TOP_RUNG / cell_runs)))
        margins = sorted(min(enough, math.floor(margin)) for margin in found.margins)
        only_goal = self.goals(point, cell_runs) if len(self.context.objectives) == 1 else []
        cost = self.cost(point) + WARNING_COST * found.warnings
        return found.miss, [-margin for margin in margins], only_goal, cost, point

    def objectives(self, point: Point, cell_runs: int) -> list[float | None]:
        found = self.measure(point, cell_runs)
        known = {**found.metrics, MARGIN: found.margin, CHANGE: self.change(point)}
        return [known[objective["name"]] for objective in self.context.objectives]

    def goals(self, point: Point, cell_runs: int) -> list[float]:
        """The objectives, each turned so that less is better."""
        pairs = zip(self.context.objectives, self.objectives(point, cell_runs), strict=True)
        return [
            math.inf if value is None else value if objective["direction"] == "min" else -value
            for objective, value in pairs
        ]

    def best(self, points: Iterable[Point], cell_runs: int, count: int) -> list[Point]:
        """By loss, having measured them all."""
        return sorted(dict.fromkeys(points), key=lambda point: self.loss(point, cell_runs))[:count]

    def measured(self, cell_runs: int) -> list[Point]:
        return [point for point, scores in self.scores.items() if cell_runs in scores]

    def cell_runs(self, point: Point) -> int:
        """How far it went. The runs that asked whether today's values fit give them no lead."""
        sizes = self.scores[point]
        if point != self.today or self.is_fitted:
            return max(sizes)
        others = (max(scores) for other, scores in self.scores.items() if other != point)
        furthest = max(SECOND_RUNG, max(others, default=max(sizes)))
        return max(cell_runs for cell_runs in sizes if cell_runs <= furthest)

    def ranking(self) -> list[Point]:
        """Those that went furthest come first."""
        return sorted(
            self.scores, key=lambda p: (-self.cell_runs(p), self.rank(p, self.cell_runs(p)))
        )

    def last_score(self, point: Point) -> Score:
        return self.scores[point][self.cell_runs(point)]

    def candidate(self, point: Point) -> Candidate:
        cell_runs = self.cell_runs(point)
        runs = max(scaled_sizes(self.subjects, cell_runs).values())
        found = self.described(point, runs, self.last_score(point).margin)
        values = [value for value in self.objectives(point, cell_runs) if value is not None]
        if values and len(values) == len(self.context.objectives):
            found["objectives"] = values
        return found

    def described(self, point: Point, runs: int, margin: float) -> Candidate:
        olds = {address: old for knob in self.knobs for address, old in knob.olds.items()}
        found = Candidate(
            levels=list(dict.fromkeys(subject.level for subject in self.subjects if subject.level)),
            edits=[
                ValueChange(address=address, old=olds[address], new=new)
                for address, new in assignments(self.knobs, point).items()
                if new != olds[address]
            ],
            runs=runs,
            margin=margin,
            change=self.change(point),
        )
        if factors := multipliers(zip(self.knobs, point, strict=True)):
            found["multipliers"] = factors
        return found

    def _price(self, point: Point, cell_runs: int) -> int:
        def runs(cell_runs: int) -> int:
            return sum(scaled_sizes(self.subjects, cell_runs).values())

        had = max(self.scores.get(point, ()), default=cell_runs)
        return runs(cell_runs) - (runs(had) if had < cell_runs else 0)

    def _score(self, point: Point, cell_runs: int) -> None:
        checkpoint, key = self.context.checkpoint, f"{self._name} {cell_runs} {list(point)}"
        if key not in checkpoint.scores:
            checkpoint.add(key, self._play(point, cell_runs))
        self.budget.charge(self._price(point, cell_runs))
        self.scores.setdefault(point, {})[cell_runs] = checkpoint.scores[key]

    def _play(self, point: Point, cell_runs: int) -> Score:
        context = self.context
        had, sample = self._samples.get(point, (0, None))
        if sample is None or had > cell_runs:
            sample = Sample(context.lab, self.subjects, "search", assignments(self.knobs, point))
        sizes = scaled_sizes(self.subjects, cell_runs)
        sample.play_to(sizes, context.on_progress)
        if had < cell_runs:
            self._samples[point] = cell_runs, sample
        if not self.scores:
            _check_today(sample, context)
        return score(sample, context.objectives)


def _unroundness(knob: Knob, value: float) -> int:
    """0 for 1.2 or 130, 1 for 1.25 or 135, and 2 for 1.27 or 137, by the step's digit."""
    digits = round(value / 10.0 ** knob.step.adjusted())
    return (digits % 10 != 0) + (digits % 5 != 0)


def _check_today(sample: Sample[Subject], context: SearchContext) -> None:
    sample.check_metrics(map(mean_of, metric_names(context.objectives)))
    if all(tally.broken == tally.n for tally in sample.tallies.values()):
        refuse_broken(context.lab, "every run of today's game broke")
