"""What the tuning studies measure: anything that gives seeded samples, with targets on them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from balance_lab.gamedata.data import GameData
from balance_lab.plan.targets import Target
from balance_lab.runners.base import OnProgress, Outcomes
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.tally import Tally
from balance_lab.stats.looks import SIGNOFF_LOOKS, Looks


@dataclass(frozen=True)
class Group:
    """Replicates that are judged together: a cell of the matrix, or one player's careers."""

    subject: str
    label: str  # names it for people, and among its subject's groups
    key: Mapping[str, str] = field(default_factory=dict, compare=False)  # its fields in a result

    @property
    def level(self) -> str | None:
        """None where it spans levels."""
        return self.key.get("session_id")


class Subject(ABC):
    """A replicate is one independent unit, such as a run or a whole career: one row of Outcomes.

    Its luck must depend only on the lab's seed, the phase and its number, so that two games pair up
    row by row, and a group plays the same whatever is played beside it.
    """

    name: str
    targets: Mapping[Group, Sequence[Target]]  # every group, even one with no target
    replicates: int  # of each group, when the user gives no --runs
    looks: Looks = SIGNOFF_LOOKS  # of a confirmation. A search takes its sizes from them too
    has_wins: bool = False  # whether `Outcomes.won` means anything
    runs_played: int = 0  # by the runner, so far. `play` adds to it

    @abstractmethod
    def play(
        self,
        data: GameData,
        phase: Phase,
        wanted: Mapping[Group, range],
        on_progress: OnProgress | None = None,
    ) -> Iterator[Block[Group]]:
        """These replicates of each group, in order. The same request gives the same blocks.

        `on_progress` counts replicates.
        """

    def warnings(self, tallies: Mapping[Group, Tally]) -> Iterable[tuple[Group, str]]:
        """The code of each warning that these replicates raise. A search avoids new ones."""
        return ()

    def replay(self, data: GameData, phase: Phase, group: Group, replicate: int) -> str:
        """The command that shows one replicate, if there is one."""
        return ""


def outcomes_of(metrics: Mapping[str, ArrayLike], status: ArrayLike | None = None) -> Outcomes:
    """Replicates with these named numbers. NaN is "not reported", and none may be infinite."""
    columns = {name: np.asarray(values, np.float64) for name, values in metrics.items()}
    size = len(next(iter(columns.values())))
    statuses = np.zeros(size, np.int8) if status is None else np.asarray(status, np.int8)
    return Outcomes(statuses, np.zeros(size, np.bool_), None, None, columns, {}, {}, {})
