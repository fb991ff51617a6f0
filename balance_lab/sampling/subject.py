"""What a study measures: anything that gives seeded replicates, with targets on them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self, TypeAlias, cast

from balance_lab.errors import check_count
from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.plan import Plan
from balance_lab.plan.targets import Target
from balance_lab.runners.base import OnProgress, Setup
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.documents import GroupKey
from balance_lab.sampling.tally import Tally
from balance_lab.stats.looks import SIGNOFF_LOOKS, FixedLooks
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS, Rule

MAX_RUNS = 10_000_000
MIN_REPLICATES = 8


@dataclass(frozen=True, kw_only=True)
class Subject(ABC):
    """Replicates that are judged together: a cell's runs, one player's careers, a cohort.

    A replicate is one independent unit, and one row of Outcomes. Its random numbers depend only on
    the lab's seed, the phase and its number. So two games pair up row by row, and a subject plays
    the same whatever is played beside it.
    """

    has_wins: ClassVar[bool] = False  # whether `Outcomes.won` means anything

    kind: str  # as `--on` names it
    label: str  # names it for people, and among its kind
    key: Mapping[str, str] = field(default_factory=dict, compare=False)  # its fields in a result
    targets: Sequence[Target] = field(default=(), compare=False)
    replicates: int = field(default=SIGNOFF_MIN_RUNS, compare=False)  # without --runs
    looks: FixedLooks = field(default=SIGNOFF_LOOKS, compare=False)  # of a confirmation

    @classmethod
    @abstractmethod
    def play(
        cls, lab: Lab, data: GameData, phase: Phase, wanted: Mapping[Self, range], tell: OnProgress
    ) -> Iterator[Block[Self]]:
        """These replicates of each, in order. The same request gives the same blocks."""

    @classmethod
    def warnings(cls, plan: Plan, tallies: Mapping[Self, Tally]) -> Iterable[tuple[Self, str]]:
        """The code of each warning that these replicates raise. A search avoids new ones."""
        return ()

    def setup(self, lab: Lab) -> Setup | None:
        """What every replicate plays, where that is one run and the game has no say in it."""
        return None

    def new_tally(self) -> Tally:
        return Tally([one.metric for one in self.targets if one.quantile is not None])

    @property
    def level(self) -> str | None:
        """None where it spans levels."""
        return self.key.get("session_id")

    @property
    def is_judged(self) -> bool:
        return any(target.hard for target in self.targets)

    @property
    def fields(self) -> GroupKey:
        return cast(GroupKey, {"subject": self.kind, "label": self.label, **self.key})


Sizes: TypeAlias = Mapping[Subject, int]


def asked_sizes(subjects: Iterable[Subject], runs: int | None) -> dict[Subject, int]:
    """What `--runs` means for each."""
    if runs is not None:
        check_count("runs", runs, MAX_RUNS)
    return {subject: runs or subject.replicates for subject in subjects}


def scaled_sizes(subjects: Iterable[Subject], cell_runs: int) -> dict[Subject, int]:
    """This many runs of a cell, and the same share of its first look for any other subject."""
    firsts = {subject: subject.looks.first for subject in subjects}
    return {
        subject: max(min(MIN_REPLICATES, first), first * cell_runs // SIGNOFF_MIN_RUNS)
        for subject, first in firsts.items()
    }


def rule_at(lab: Lab, sizes: Sizes) -> Rule:
    enough = all(size >= subject.looks.first for subject, size in sizes.items())
    return lab.signoff_rule if enough or lab.is_sequential else "search"
