"""Training players: rounds of runs on seeds of their own, with a refit after each."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.gamedata.data import GameData
from balance_lab.lab.players_in_use import lesson_of, trained_on
from balance_lab.learning.learner import Learner
from balance_lab.learning.players import Option, Player, Players, policy_of
from balance_lab.learning.scorer import AT_RANDOM
from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.runners.base import Batch, Column, Outcomes, Status
from balance_lab.runners.choosing import ANY_DECISION, PROGRESS, Policy
from balance_lab.runners.seeds import run_seeds
from balance_lab.stats.rates import wilson

if TYPE_CHECKING:
    from balance_lab.lab.lab import Lab

Ending: TypeAlias = Literal["budget", "levelled_off", "nothing_to_learn"]

BUDGETS = {"kernel": 12_000, "engine": 3000}  # where none is given
MIN_RUNS, MAX_RUNS = 20, 1_000_000
PLAYERS_FROM = (600, 6000)  # the budgets that are enough for a second player, and for a third
# A round is this share of a player's budget, or once it is larger, of its runs past the first 100.
FIRST_SHARE, LATER_SHARE = 0.025, 0.35
CHECKED_SHARE, MAX_CHECKED = 0.06, 1000  # of a player's runs, which measure it at the end
PATIENCE = 2000  # runs of one player before its curve may be called level
PATIENCE_A_CHOICE = 200  # the same for each choice of a run, where no budget was given
NO_SIGNAL_RUNS = 1000
BLOCK_RUNS = 128  # that are logged at once
_SEED_SPACING = 10**12  # between two players' first runs


class Score(NamedTuple):
    """How some runs went. One that timed out counts as lost, with no progress."""

    runs: int = 0
    wins: int = 0
    progress: float = 0.0  # the sum


def total(scores: Sequence[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


@dataclass
class Trainee:
    """One player, and what its runs have shown."""

    learner: Learner
    first_run: int
    runs: int = 0
    rounds: list[Score] = field(default_factory=list)  # the first is of random play, if it is new
    checked: Score = field(default_factory=Score)  # its best play, at the end
    ending: Ending | None = None


def training_cells(lab: "Lab", data: GameData, among: Iterable[Cell] = ()) -> list[Cell]:
    """These, or each level in its loadouts and modes, as the most skilled style plays them."""
    plan, device = lab.plan, lab.plan.matrix.inputs[0]
    style = min(plan.matrix.styles, key=lambda name: plan.styles[name].figures["blunder_chance"])
    modes = dict.fromkeys([CAMPAIGN, *plan.modes])
    cells = list(among) or [cell for mode in modes for cell in plan.cells(data, mode=mode)]
    return list(dict.fromkeys(replace(cell, style=style, input_model=device) for cell in cells))


class Training:
    """Players trained apart on one game, within one budget of runs. They may start from others."""

    def __init__(
        self,
        lab: "Lab",
        data: GameData,
        cells: Sequence[Cell],
        runs: int | None = None,
        start: Players | None = None,
    ) -> None:
        self.lab, self._data, self._cells, self._start = lab.preview(), data, cells, start
        runs = runs or lab.plan.matrix.training_runs
        self._has_budget, self.budget = runs is not None, runs or BUDGETS[lab.runner_name]
        starts = start.each if start else [{}] * (1 + sum(self.budget >= n for n in PLAYERS_FROM))
        done = start.total_runs if start else 0
        self.trainees = [
            Trainee(Learner(player, (lab.seed + 7 * number) % 2**32), number * _SEED_SPACING + done)
            for number, player in enumerate(starts)
        ]
        self._banned: frozenset[Option] = start.banned if start else frozenset()
        self._advance: Callable[[int], None] | None = None

    def rounds(self, title: str) -> Iterator[None]:
        """Trains them all, and pauses after each round."""
        each = self.budget // len(self.trainees)
        checked = min(math.ceil(CHECKED_SHARE * each), MAX_CHECKED)
        first = max(10, min(int(FIRST_SHARE * each), 100))
        with self.lab.monitor.task(title, self.budget) as self._advance:
            while going := [one for one in self.trainees if not one.ending]:
                for trainee in going:
                    left = each - checked - trainee.runs
                    size = max(first, int(LATER_SHARE * (trainee.runs - 100)))
                    if left < 1.5 * size:
                        # A long last round leaves a short one, which shows up its fit's faults.
                        size = left - checked * (left > 3 * checked)
                    self._round(trainee, size)
                    trainee.ending = self._ending(trainee, each - checked)
                yield
            for trainee in self.trainees:
                self._check(trainee, checked)
        self._advance = None

    def finish(self, title: str) -> Players:
        for _ in self.rounds(title):
            pass
        return self.players()

    def undo_if_worse(self, runs: int) -> None:
        """Puts the starting players back if they do better, on the same fresh seeds."""
        assert self._start is not None
        each, before, after = math.ceil(runs / len(self.trainees)), [], []
        for trainee, old in zip(self.trainees, self._start.each, strict=True):
            # Copies, so that both get the same seeds.
            before.append(self._play(replace(trainee), each, old))
            after.append(self._play(replace(trainee), each, trainee.learner.player))
        if total(before)[1:] > total(after)[1:]:
            for trainee, old in zip(self.trainees, self._start.each, strict=True):
                trainee.learner.player = old

    def players(self) -> Players:
        start, lab = self._start, self.lab
        kept = start.lessons if start and trained_on(lab, start, self._data) else ()
        return Players(
            [
                {name: scorer.rounded() for name, scorer in sorted(one.learner.player.items())}
                for one in self.trainees
            ],
            tuple(dict.fromkeys([*kept, *(lesson_of(lab, cell) for cell in self._cells)])),
            (start.total_runs if start else 0) + sum(one.runs for one in self.trainees),
            self._data.hash,
            lab.runner_name,
            lab.workspace.local_runner(lab.runner_name).fingerprint(self._data),
            self._banned,
        )

    def _round(self, trainee: Trainee, runs: int) -> None:
        learner = trainee.learner
        is_first = not trainee.rounds and not self._start
        player = {ANY_DECISION: AT_RANDOM} if is_first else learner.explorer
        trainee.rounds.append(self._play(trainee, runs, player, learns=True))
        learner.refit()

    def _check(self, trainee: Trainee, runs: int) -> None:
        """No run has tried the last fit. If it plays clearly worse, the one before it stands."""
        learner, first = trainee.learner, math.ceil(runs / 2)
        score, last = self._play(trainee, first, learner.player), total(trainee.rounds[-2:])
        has_fallen = wilson(score.wins, score.runs).high < wilson(last.wins, last.runs).low
        if has_fallen and learner.earlier_player and runs > first:
            learner.player, score = learner.earlier_player, Score()
        trainee.checked = total([score, self._play(trainee, runs - first, learner.player)])

    def _ending(self, trainee: Trainee, most: int) -> Ending | None:
        learner, rounds = trainee.learner, trainee.rounds
        if trainee.runs >= most:
            return "budget"
        if not self.lab.log.players_chose and trainee.runs >= len(self._cells):
            return "nothing_to_learn"
        patience = PATIENCE
        if not self._has_budget:
            patience = min(PATIENCE, int(PATIENCE_A_CHOICE * learner.experience.choices_a_run))
        if not learner.has_learned:
            is_hopeless = trainee.runs >= min(NO_SIGNAL_RUNS, max(patience, PATIENCE_A_CHOICE))
            return "nothing_to_learn" if is_hopeless else None
        late, earlier = total(rounds[-2:]), total(rounds[-5:-2] or rounds)
        gains = (late[at] / late.runs - earlier[at] / earlier.runs for at in (1, 2))
        return "levelled_off" if trainee.runs >= patience and max(gains) < 0.01 else None

    def _play(self, trainee: Trainee, runs: int, player: Player, *, learns: bool = False) -> Score:
        exploring = trainee.learner.exploring if learns else None
        policies = {
            level: policy_of(player, level, exploring=exploring, banned=self._banned, logs=learns)
            for level in {cell.level for cell in self._cells}
        }
        score, stop = Score(), trainee.runs + runs
        while trainee.runs < stop:
            numbers = range(trainee.runs, min(stop, trainee.runs + BLOCK_RUNS))
            batch = self._batch(trainee, numbers, policies)
            outcomes = self.lab.play(self._data, batch, self._advance)
            trainee.runs = numbers.stop
            counted, won, progress = _results(outcomes)
            for row in filter(outcomes.choices.__contains__, np.flatnonzero(counted).tolist()):
                level = batch.setups[batch.setup_of_row[row]].level
                trainee.learner.experience.add(
                    outcomes.choices[row], level, won=bool(won[row]), progress=float(progress[row])
                )
            score = total([score, Score(int(counted.sum()), int(won.sum()), float(progress.sum()))])
        if 2 * score.runs < runs:
            fault = self.lab.log.faults[0]
            why = fault.failure
            raise RunError(
                f"most training runs broke: {why.message}",
                file=why.file,
                line=why.line,
                hint=fault.whereabouts,
            )
        return score

    def _batch(self, trainee: Trainee, numbers: range, policies: dict[str, Policy]) -> Batch:
        """The cells take turns."""
        groups, count = [], len(self._cells)
        for first in numbers[:count]:
            cell, start = self._cells[first % count], trainee.first_run + first
            stop = trainee.first_run + numbers.stop
            seeds = run_seeds(self.lab.seed, "train", cell.level, start, stop)[::count]
            groups.append((replace(self.lab.setup(cell), policy=policies[cell.level]), seeds))
        return Batch.of(groups)


def _results(outcomes: Outcomes) -> tuple[Column, Column, Column]:
    """Which runs count, which were won, and their progress. A run that gives none has its win."""
    finished = outcomes.status == Status.FINISHED
    won = outcomes.won & finished
    given = np.where(finished, outcomes.metrics.get(PROGRESS, math.nan), 0)
    if len(wrong := given[(given < 0) | (given > 1)]):
        raise BalanceLabError(
            f"a run's '{PROGRESS}' is {wrong[0]:g}, and training needs it to be from 0 to 1",
            hint="Report how near the run came to a win, as a share.",
        )
    return outcomes.status != Status.BROKEN, won, np.where(np.isnan(given), won, given)
