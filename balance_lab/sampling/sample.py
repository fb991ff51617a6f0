"""Playing several subjects as one, and keeping what one game showed."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from balance_lab.errors import check_count
from balance_lab.gamedata.data import GameData
from balance_lab.plan.targets import Target
from balance_lab.runners.base import Failure, OnProgress, Status
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import GroupKey, MeasureKey, Reading, Series, Trouble
from balance_lab.sampling.judging import Verdict, cell_verdict, check_metrics, judge_target
from balance_lab.sampling.matrix import MAX_RUNS
from balance_lab.sampling.outcome_digest import endings_digest
from balance_lab.sampling.subject import Group, Subject
from balance_lab.sampling.tally import MAX_FAULTS, Tally, place_of
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS, Rule

Sizes = Mapping[Group, int]

NO_BAND = (-math.inf, math.inf)  # of a measure that is read but has no target
MIN_REPLICATES = 8
_TIMED_OUT = Failure("the run reached the limit of ticks or steps")


class Bench:
    """It also lists the runs that did not finish, whichever game they were in."""

    def __init__(self, subjects: Iterable[Subject] = ()) -> None:
        self.subjects: dict[Group, Subject] = {}
        self.targets: dict[Group, Sequence[Target]] = {}
        self._troubles: dict[object, Trouble] = {}
        self.add(subjects)

    def add(self, subjects: Iterable[Subject]) -> list[Group]:
        """Gives the groups of these subjects."""
        groups = []
        for subject in subjects:
            for group, targets in subject.targets.items():
                self.subjects.setdefault(group, subject)
                self.targets.setdefault(group, targets)
                groups.append(group)
        return groups

    @property
    def total_runs(self) -> int:
        return sum(subject.runs_played for subject in set(self.subjects.values()))

    @property
    def unfinished(self) -> list[Trouble]:
        return sorted(self._troubles.values(), key=lambda trouble: trouble["status"])

    def is_judged(self, group: Group) -> bool:
        return any(target.hard for target in self.targets[group])

    def sizes(self, runs: int | None) -> dict[Group, int]:
        """What `--runs` means for each group."""
        if runs is not None:
            check_count("runs", runs, MAX_RUNS)
        return {group: runs or subject.replicates for group, subject in self.subjects.items()}

    def scaled(self, groups: Iterable[Group], effort: int) -> dict[Group, int]:
        """`effort` runs of a cell, and the same share of its first look for any other group."""
        firsts = {group: self.subjects[group].looks.first for group in groups}
        return {
            group: max(min(MIN_REPLICATES, first), first * effort // SIGNOFF_MIN_RUNS)
            for group, first in firsts.items()
        }

    def rule(self, sizes: Sizes) -> Rule:
        enough = all(size >= self.subjects[group].looks.first for group, size in sizes.items())
        return "signoff" if enough else "search"

    def play(
        self,
        data: GameData,
        phase: Phase,
        wanted: Mapping[Group, range],
        on_progress: OnProgress | None = None,
    ) -> Iterator[Block[Group]]:
        by_subject: dict[Subject, dict[Group, range]] = {}
        for group, replicates in wanted.items():
            if replicates:
                by_subject.setdefault(self.subjects[group], {})[group] = replicates
        for subject, part in by_subject.items():
            for block in subject.play(data, phase, part, on_progress):
                self._note_troubles(data, phase, block)
                yield block

    def _note_troubles(self, data: GameData, phase: Phase, block: Block[Group]) -> None:
        group, first, outcomes = block
        for row in np.flatnonzero(outcomes.status != Status.FINISHED).tolist():
            is_late = outcomes.status[row] == Status.TIMED_OUT
            failure = _TIMED_OUT if is_late else outcomes.failures.get(row, Failure("a run broke"))
            known = is_late or place_of(failure) in self._troubles
            if not known and len(self._troubles) >= MAX_FAULTS:
                failure = Failure("runs broke in further places")
            if place_of(failure) not in self._troubles:
                trouble = self._troubles[place_of(failure)] = Trouble(
                    status="timed_out" if is_late else "broken",
                    count=0,
                    label=group.label,
                    message=failure.message,
                )
                if failure.file:
                    trouble["file"] = failure.file
                if failure.line:
                    trouble["line"] = failure.line
                if replay := self.subjects[group].replay(data, phase, group, first + row):
                    trouble["replay"] = replay
            self._troubles[place_of(failure)]["count"] += 1


class Sample:
    """The replicates that some groups of one game have had so far, on the seeds of one phase."""

    def __init__(self, bench: Bench, groups: Iterable[Group], phase: Phase, first: int = 0) -> None:
        """`first` is the number of its first replicate."""
        self.bench, self.phase, self.first = bench, phase, first
        self.tallies = {
            group: Tally([one.metric for one in bench.targets[group] if one.quantile is not None])
            for group in groups
        }
        # Equal for two games, played in the same steps, only if every run ended the same in both.
        self.digests = dict.fromkeys(self.tallies, b"")

    def blocks_to(
        self, data: GameData, sizes: Sizes, on_progress: OnProgress | None = None
    ) -> Iterator[Block[Group]]:
        """Adds replicates until these groups have `sizes`, and gives each block as it is added."""
        wanted = {
            group: range(self.first + self.tallies[group].n, self.first + size)
            for group, size in sizes.items()
        }
        for block in self.bench.play(data, self.phase, wanted, on_progress):
            self.tallies[block.key].add(block.outcomes, block.first_run)
            endings = self.digests[block.key] + endings_digest(block.outcomes)
            self.digests[block.key] = hashlib.sha256(endings).digest()
            yield block

    def play_to(self, data: GameData, sizes: Sizes, on_progress: OnProgress | None = None) -> None:
        for _ in self.blocks_to(data, sizes, on_progress):
            pass

    def check_metrics(self, more: Iterable[Target] = ()) -> None:
        targets = [target for group in self.tallies for target in self.bench.targets[group]]
        check_metrics([*targets, *more], self.tallies.values())

    def reading(self, group: Group, measure: Target, rule: Rule, alpha: float = ALPHA) -> Reading:
        found = judge_target(self.tallies[group], measure, rule, alpha)
        value, low, high = map(finite, found.interval)
        verdict = None if measure.band == NO_BAND else found.verdict
        return Reading(n=found.n, value=value, ci_low=low, ci_high=high, verdict=verdict)

    def verdict(self, group: Group, rule: Rule, alpha: float = ALPHA) -> Verdict | None:
        tally = self.tallies[group]
        return cell_verdict(judge_target(tally, t, rule, alpha) for t in self.bench.targets[group])

    def warnings(self) -> set[tuple[Group, str]]:
        by_subject: dict[Subject, dict[Group, Tally]] = {}
        for group, tally in self.tallies.items():
            if tally.finished:
                by_subject.setdefault(self.bench.subjects[group], {})[group] = tally
        found = {one for subject, part in by_subject.items() for one in subject.warnings(part)}
        for group, tally in self.tallies.items():
            soft = (
                judge_target(tally, t, "search") for t in self.bench.targets[group] if not t.hard
            )
            if any(is_miss(one.verdict) for one in soft):
                found.add((group, "SOFT_TARGET"))
        return found


def is_miss(verdict: Verdict | None) -> bool:
    return verdict not in ("OK", "INCONCLUSIVE", None)


def group_key(group: Group) -> GroupKey:
    return cast(GroupKey, {"subject": group.subject, "label": group.label, **group.key})


def measure_key(measure: Target) -> MeasureKey:
    key = MeasureKey(metric=measure.metric, statistic=measure.statistic)
    if measure.quantile is not None:
        key["quantile"] = measure.quantile
    if measure.band != NO_BAND:
        key["band"] = [finite(end) for end in measure.band]
        key["hard"] = measure.hard
    return key


def series_of(group: Group, measure: Target) -> Series:
    return cast(Series, {**group_key(group), **measure_key(measure)})
