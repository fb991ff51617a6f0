"""Where the plan has no knob: tries the likely numbers, and takes those that move the targets."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, cast

from balance_lab.errors import BalanceLabError
from balance_lab.lab.lab import Lab
from balance_lab.lab.study_log import StudyLog
from balance_lab.runners.base import OnProgress
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import series_of
from balance_lab.sampling.pairing import PairedSample
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.subject import Subject, scaled_sizes
from balance_lab.sampling.unfinished import refuse_broken
from balance_lab.stats.interval import ALPHA
from balance_lab.studies.knobs.candidates import Candidate, candidates
from balance_lab.studies.knobs.knob import Knob, Number, assignments
from balance_lab.studies.knobs.resolving import HOW, adopt
from balance_lab.studies.tune.budget import Budget, BudgetExhausted
from balance_lab.studies.tune.documents import Proposal, Proposals
from balance_lab.studies.tune.scoring import point_size
from balance_lab.studies.tune.search import FIRST_RUNG, SECOND_RUNG

MAX_TRIED = 30
MAX_RETRIED = 10  # with more runs
CHOSEN = 2  # of the levels' own knobs, and of shared ones
FACTORS = (1.25, 2)  # each way. A level far out of band may not feel the first


class _Effect(NamedTuple):
    """What a candidate's move does to the hard targets."""

    points: float  # the mean over them
    is_clear: bool
    told: Proposal


class _Trial:
    """One candidate, played a step down and a step up on the same seeds."""

    def __init__(
        self, lab: Lab, candidate: Candidate, subjects: Sequence[Subject], factor: float
    ) -> None:
        self.candidate, self._subjects = candidate, subjects
        self._ends = [_ends(knob, factor) for knob in candidate.knobs]
        # A number that is no quantity may break the game. That is no fault of the game's.
        self._lab = replace(lab, log=StudyLog(lab.log, is_preview=True))
        self._outer = lab.log
        edits = (assignments(candidate.knobs, point) for point in zip(*self._ends, strict=True))
        low, high = (Sample(self._lab, subjects, "search", one) for one in edits)
        self._sample = PairedSample(low, high)

    def play_to(self, cell_runs: int, budget: Budget, advance: OnProgress) -> None:
        sizes, before = scaled_sizes(self._subjects, cell_runs), self._lab.log.runs
        budget.check(self._sample.missing(sizes))
        self._sample.play_to(sizes, advance)
        budget.charge(self._lab.log.runs - before)
        for log in self._outer.counting():
            log.runs += self._lab.log.runs - before

    @property
    def changes_runs(self) -> bool:
        return any(pairs.changed for pairs in self._sample.pairs.values())

    @property
    def breaks(self) -> bool:
        return any(fault.status == "broken" for fault in self._lab.log.faults)

    def effect(self, rivals: int) -> _Effect:
        """It is clear if it stands out among all the targets of all its `rivals`."""
        gaps = [
            (abs(finite(gap.interval.estimate) or 0) / point_size(target), subject, target, gap)
            for subject, pairs in self._sample.pairs.items()
            for target in subject.targets
            if target.hard
            for gap in [pairs.gap(target)]
        ]
        _, subject, target, gap = max(gaps, key=lambda one: one[0])
        knobs = self.candidate.knobs
        at = next((at for at, knob in enumerate(knobs) if knob.level == subject.level), 0)
        points = sum(one[0] for one in gaps) / len(gaps)
        is_clear = min(one[3].p_value for one in gaps) * len(gaps) * rivals <= ALPHA
        told = {
            **series_of(subject.fields, target),
            "name": self.candidate.name,
            "address": knobs[at].address,
            "multiplies": bool(knobs[at].members),
            "low": self._ends[at][0],
            "high": self._ends[at][1],
            "runs": self._sample.pairs[subject].n,
            "at_low": finite(gap.baseline),
            "at_high": finite(gap.variant),
            "ci_low": finite(gap.interval.low),
            "ci_high": finite(gap.interval.high),
            "points": points,
            "significant": is_clear,
            "chosen": False,
        }
        return _Effect(points, is_clear, cast(Proposal, told))


def propose(
    lab: Lab, subjects: Sequence[Subject], levels: Sequence[str], budget: Budget
) -> tuple[list[Knob], Proposals]:
    """The knobs to search with, and the report on all that were tried."""
    first = 2 * sum(scaled_sizes(subjects, FIRST_RUNG).values())
    found = candidates(lab, levels)
    pool = list(islice(found, int(min(MAX_TRIED, max(1, 0.75 * budget.runs / first)))))
    if not pool:
        raise BalanceLabError("there is no knob, and no number that could be one", hint=HOW)
    trials: list[_Trial] = []
    effects: dict[_Trial, _Effect] = {}
    with lab.monitor.task("Finding knobs") as advance:
        _check_today(lab, subjects, budget, advance)
        for factor in FACTORS:
            tried = list(_tried(lab, pool, subjects, factor, budget, advance))
            if len(tried) < len(trials):  # the budget ended
                break
            trials, effects = tried, _effects(tried, budget, advance)
            if any(effect.is_clear for effect in effects.values()):
                break
    chosen = _choose(effects)
    if not chosen:
        names = ", ".join(trial.candidate.name for trial in trials) or "none, for lack of time"
        raise BalanceLabError(
            f"there is no knob, and no number that was tried moves a target: {names}", hint=HOW
        )
    return adopt(lab, [knob for trial in chosen for knob in trial.candidate.knobs]), Proposals(
        moving=[{**one.told, "chosen": trial in chosen} for trial, one in effects.items()],
        idle=[one.candidate.name for one in trials if not one.breaks and one not in effects],
        breaking=[one.candidate.name for one in trials if one.breaks],
        more=len(trials) < len(pool) or next(found, None) is not None,
    )


def _check_today(
    lab: Lab, subjects: Sequence[Subject], budget: Budget, advance: OnProgress
) -> None:
    """So that a fault of the bot or the model is told as that, and not blamed on each number."""
    today, sizes = Sample(lab, subjects, "search"), scaled_sizes(subjects, FIRST_RUNG)
    today.play_to(sizes, advance)
    budget.charge(sum(sizes.values()))
    today.check_metrics()
    refuse_broken(lab, "some runs of today's game broke, so no knob can be told from the others")


def _tried(
    lab: Lab,
    pool: Sequence[Candidate],
    subjects: Sequence[Subject],
    factor: float,
    budget: Budget,
    advance: OnProgress,
) -> Iterator[_Trial]:
    with suppress(BudgetExhausted):
        for candidate in pool:
            trial = _Trial(lab, candidate, subjects, factor)
            trial.play_to(FIRST_RUNG, budget, advance)
            yield trial


def _effects(
    trials: Sequence[_Trial], budget: Budget, advance: OnProgress
) -> dict[_Trial, _Effect]:
    """Of those that move some target, the strongest first."""
    live = [trial for trial in trials if trial.changes_runs and not trial.breaks]
    live.sort(key=lambda trial: -trial.effect(len(live)).points)
    with suppress(BudgetExhausted):
        for trial in live[:MAX_RETRIED]:
            trial.play_to(SECOND_RUNG, budget, advance)
    effects = [(trial, trial.effect(len(live))) for trial in live if not trial.breaks]
    effects.sort(key=lambda one: (not one[1].is_clear, -one[1].points))
    return {trial: effect for trial, effect in effects if effect.points}


def _choose(effects: dict[_Trial, _Effect]) -> list[_Trial]:
    """The strongest of each kind that move no value twice. Any, where none stands out."""
    clear = [trial for trial, effect in effects.items() if effect.is_clear]
    chosen: list[_Trial] = []
    taken: set[Hashable] = set()
    for trial in clear or effects:
        own = trial.candidate
        alike = sum(other.candidate.is_shared == own.is_shared for other in chosen)
        if alike < CHOSEN and taken.isdisjoint(own.places):
            chosen.append(trial)
            taken |= own.places
    return chosen


def _ends(knob: Knob, factor: float) -> tuple[Number, Number]:
    """Far enough out that a small whole number moves too."""
    ends = []
    for way, goal in zip((-1, 1), sorted((knob.today / factor, knob.today * factor)), strict=True):
        index = knob.index(goal)
        while 0 < index < knob.last and knob.edits(knob.at(index)) == knob.olds:
            index += way
        ends.append(knob.at(index))
    return ends[0], ends[1]
