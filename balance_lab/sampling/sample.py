"""The replicates that some subjects of one game have had so far."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, Generic, TypeVar

from balance_lab.gamedata.value import Scalar
from balance_lab.lab.lab import Lab
from balance_lab.plan.targets import Target
from balance_lab.runners.base import Evidence, OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import NO_BAND, Reading
from balance_lab.sampling.judging import (
    Judgement,
    Verdict,
    cell_verdict,
    check_metrics,
    is_miss,
    judge_target,
)
from balance_lab.sampling.player_doubts import disagreements, lack_of_practice
from balance_lab.sampling.subject import Subject, scaled_sizes
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import Rule

Of = TypeVar("Of", bound=Subject)
Value = TypeVar("Value")

TOUCH_STEPS = (2, 8, 40, 100)  # what an edit reaches, it mostly changes in the first run or two


class Sample(Generic[Of]):
    """Some subjects of one game, played on the seeds of one phase, with a tally for each."""

    def __init__(
        self,
        lab: Lab,
        subjects: Iterable[Of],
        phase: Phase = "signoff",
        edits: Mapping[str, Scalar] | None = None,
        *,
        first: int = 0,
        collect: Callable[[Block[Of]], object] | None = None,
    ) -> None:
        """The game is the lab's, with `edits`. `first` is the number of the first replicate.

        A study that needs other sums than a tally's gives `collect`, which then gets each block.
        """
        self.lab, self.phase, self.edits, self.first = lab, phase, edits, first
        self.sizes = dict.fromkeys(subjects, 0)
        self.tallies = {} if collect else {one: one.new_tally() for one in self.sizes}
        self._collect = collect

    def add(self, block: Block[Of]) -> None:
        self.sizes[block.key] += len(block.outcomes)
        if self._collect:
            self._collect(block)
        else:
            self.tallies[block.key].add(block.outcomes, block.first_run)

    def missing(self, sizes: Mapping[Of, int]) -> int:
        return sum(max(0, size - self.sizes[one]) for one, size in sizes.items())

    def blocks_to(self, sizes: Mapping[Of, int], tell: OnProgress | None) -> Iterator[Block[Of]]:
        """Adds replicates until these subjects have `sizes`, and gives each block once added."""
        wanted = {
            one: range(self.first + self.sizes[one], self.first + size)
            for one, size in sizes.items()
            if size > self.sizes[one]
        }
        for kind, part in _by_class(wanted).items():
            # Not kept, as a search has a sample for each of thousands of games.
            data = self.lab.what_if(self.edits) if self.edits else self.lab.data
            for block in kind.play(self.lab, data, self.phase, part, tell or (lambda more: None)):
                self.add(block)
                yield block

    def play_to(self, sizes: Mapping[Of, int], tell: OnProgress | None = None) -> None:
        for _ in self.blocks_to(sizes, tell):
            pass

    def check_metrics(self, more: Iterable[Target] = ()) -> None:
        targets = [target for one in self.tallies for target in one.targets]
        check_metrics([*targets, *more], self.tallies.values())

    def judge(self, subject: Of, rule: Rule, alpha: float = ALPHA) -> list[Judgement]:
        return [judge_target(self.tallies[subject], one, rule, alpha) for one in subject.targets]

    def verdict(self, subject: Of, rule: Rule, alpha: float = ALPHA) -> Verdict | None:
        return cell_verdict(self.judge(subject, rule, alpha))

    def may_be_decided(self, subject: Of, alpha: float) -> bool:
        """Whether it is not yet signed off or refused, and more replicates could change that."""
        tally = self.tallies[subject]
        # One unfinished run leaves a mean undecided, however many more are played.
        has_mean = any(one.hard and one.statistic == "mean" for one in subject.targets)
        if tally.broken or not tally.finished or (has_mean and tally.unfinished):
            return False
        judgements = self.judge(subject, self.lab.signoff_rule, alpha)
        if self.lab.is_sequential and any(one.is_stuck for one in judgements if one.target.hard):
            return False
        return cell_verdict(judgements) == "INCONCLUSIVE"

    def reading(self, subject: Of, measure: Target, rule: Rule, alpha: float = ALPHA) -> Reading:
        found = judge_target(self.tallies[subject], measure, rule, alpha)
        value, low, high = map(finite, found.interval)
        verdict = None if measure.band == NO_BAND else found.verdict
        return Reading(n=found.n, value=value, ci_low=low, ci_high=high, verdict=verdict)

    def warnings(self) -> set[tuple[Of, str]]:
        played = _by_class({one: tally for one, tally in self.tallies.items() if tally.finished})
        found = {one for kind, part in played.items() for one in kind.warnings(self.lab.plan, part)}
        for subject, tally in self.tallies.items():
            soft = (judge_target(tally, one, "search") for one in subject.targets if not one.hard)
            if any(is_miss(one.verdict) for one in soft):
                found.add((subject, "SOFT_TARGET"))
        return found

    def tell_of_doubts_about_players(self) -> None:
        for subject, tally in self.tallies.items():
            self.lab.notify(*disagreements(subject.key, subject.targets, tally))
            if tally.by_player and (players := self.lab.players):
                self.lab.notify(*lack_of_practice(subject.key, subject.targets, tally, players))

    def digests(self, subjects: Iterable[Of] | None = None) -> tuple[bytes, ...]:
        """Equal for two samples, played in the same steps, only if every run ended the same."""
        return tuple(self.tallies[one].digest for one in subjects or self.tallies)


def touched(
    lab: Lab,
    subjects: Sequence[Subject],
    games: Iterable[Mapping[str, Scalar]],
    phase: Phase,
    steps: Sequence[int],
    title: str,
) -> list[Subject]:
    """The subjects where some run does not end the same under all these edits.

    `steps` are runs for each cell. A subject plays no more of them once it has differed, or once
    the edits are known to be out of its reach, which for a model is before the first.
    """
    games = list(games)
    setups = {one: setup for one in subjects if (setup := one.setup(lab))}
    evidence = Evidence(of_setup=steps[0], of_level=steps[-1])
    same, unreached = list(subjects), set[Subject]()
    samples = [Sample(lab, same, phase, edits) for edits in games]
    with lab.monitor.task(title) as advance:
        for cell_runs in sorted({*steps, *(runs for runs in TOUCH_STEPS if runs < steps[-1])}):
            asked = {one: setups[one] for one in same if one in setups}
            apart = lab.out_of_reach([*map(lab.what_if, games)], [*asked.values()], evidence)
            unreached.update(compress(asked, apart))
            same = [one for one in same if one not in unreached]
            sizes = {one: min(n, cell_runs) for one, n in scaled_sizes(same, cell_runs).items()}
            for sample in samples:
                sample.play_to(sizes, advance)
            same = [one for one in same if len({each.digests([one]) for each in samples}) == 1]
    return [one for one in subjects if one not in unreached and one not in same]


def _by_class(values: Mapping[Of, Value]) -> dict[Any, dict[Of, Value]]:
    grouped: dict[Any, dict[Of, Value]] = {}
    for subject, value in values.items():
        grouped.setdefault(type(subject), {})[subject] = value
    return grouped
