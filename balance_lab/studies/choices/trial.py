"""A change to how the players choose, as a subject. A replicate is one run with it and without."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balance_lab.gamedata.data import GameData
from balance_lab.lab.adapting import adapted
from balance_lab.lab.lab import Lab
from balance_lab.learning.players import Option, Player, Players
from balance_lab.learning.scorer import AT_RANDOM, UNTRAINED
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch, OnProgress, Outcomes
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import BLOCK_RUNS, Block
from balance_lab.sampling.subject import Subject
from balance_lab.sampling.tally import Tally
from balance_lab.stats.interval import Interval
from balance_lab.stats.paired_rates import tango
from balance_lab.studies.choices.census import Census, turns

KIND, WORTH = "choices", "worth"
ALWAYS = 1e6  # a liking that outweighs any score
MAX_UNFINISHED = 0.05  # of the pairs. With more, those that finished give no estimate


@dataclass(frozen=True, kw_only=True)
class Trial(Subject):
    """Its metric is the win that the change loses: 1, 0 or -1. `won` is of the run without it."""

    cells: tuple[Cell, ...] = field(compare=False)
    change: Callable[[Players], Players] = field(compare=False)
    # The runs that it could change, where those are not all.
    reach: Callable[[Census], NDArray[np.intp]] | None = field(default=None, compare=False)

    @classmethod
    def play(
        cls, lab: Lab, data: GameData, phase: Phase, wanted: Mapping[Self, range], tell: OnProgress
    ) -> Iterator[Block[Self]]:
        for cells, numbers in dict.fromkeys((one.cells, wanted[one]) for one in wanted):
            trials = [one for one in wanted if (one.cells, wanted[one]) == (cells, numbers)]
            for start in range(0, len(numbers), BLOCK_RUNS):
                part = numbers[start : start + BLOCK_RUNS]
                batch, census = turns(lab, cells, phase, part), None
                # A model plays a run again sooner than its log is read.
                if lab.runner_name == "engine" and any(one.reach for one in trials):
                    census = Census()
                parts = census.play(lab, data, batch) if census else [lab.play(data, batch)]
                for trial in trials:
                    yield Block(
                        trial, part.start, trial._pairs(lab, data, batch, parts, census, tell)
                    )

    def _pairs(
        self,
        lab: Lab,
        data: GameData,
        batch: Batch,
        usual: Sequence[Outcomes],
        census: Census | None,
        tell: OnProgress,
    ) -> Outcomes:
        status = np.concatenate([one.status for one in usual])
        won, lost = np.concatenate([one.won for one in usual]), np.zeros(len(batch))
        rows = self.reach(census) if census and self.reach else np.arange(len(batch))
        if len(rows):
            changed = with_players(lab, self.change).play(data, batch.rows(rows), tell)
            status[rows] = np.maximum(status[rows], changed.status)
            lost[rows] = won[rows].astype(float) - changed.won
        tell(len(batch) - len(rows))
        return Outcomes(status, won, None, None, {WORTH: lost}, {}, {}, {})


def with_players(lab: Lab, change: Callable[[Players], Players]) -> Lab:
    """Its runs are not saved, as they would pass for the cell's own."""
    return replace(lab, asked_players=lab.players and change(lab.players), observer=None)


def option_label(option: Option) -> str:
    return f"{option[1]} ({option[0]})"


def ban(cells: Sequence[Cell], option: Option) -> Trial:
    return Trial(
        kind=KIND,
        label=option_label(option),
        cells=tuple(cells),
        change=lambda players: players.without(option),
        reach=lambda census: census.reached(option, by_ban=True),
    )


def push(cells: Sequence[Cell], option: Option, liking: float) -> Trial:
    return Trial(
        kind="push",
        label=option_label(option),
        cells=tuple(cells),
        change=lambda players: favouring(players, option, liking),
        reach=lambda census: census.reached(option, by_ban=False),
    )


def guess(cells: Sequence[Cell], decision: str) -> Trial:
    def change(players: Players) -> Players:
        return replace(players, each=[{**one, decision: AT_RANDOM} for one in players.each])

    return Trial(kind="guess", label=decision, cells=tuple(cells), change=change)


def favouring(players: Players, option: Option, liking: float) -> Players:
    """The option's score rises by this many of the usual gaps between the best and the next."""
    decision, name = option

    def changed(player: Player) -> Player:
        scorer = player.get(decision, UNTRAINED)
        row = scorer.names.get(name, np.zeros(1)).copy()
        row[0] += liking * scorer.gap
        return {**player, decision: replace(scorer, names={**scorer.names, name: row})}

    return replace(players, each=list(map(changed, players.each)))


def with_adaptation(lab: Lab, trials: Sequence[Trial]) -> tuple[Lab, list[Trial]]:
    """The trials with players that have trained on under each change, and a lab to play them in.

    Its own players have trained on for as long, or the training would count towards the change.
    """
    cells = trials[0].cells

    def trained(trial: Trial) -> Trial:
        players = adapted(with_players(lab, trial.change), lab.data, cells).players
        return replace(trial, change=lambda usual: players or usual, reach=None)

    return adapted(lab, lab.data, cells), list(map(trained, trials))


def loss(tally: Tally, alpha: float) -> Interval:
    """The win rate that a trial lost. The interval counts unfinished pairs both ways."""
    fewer = more = 0
    if measure := tally.measure(WORTH):
        fewer = measure.ones
        more = fewer - round(measure.moments.total)
    unknown, n = tally.unfinished, tally.n
    estimate = (fewer - more) / tally.finished if unknown <= MAX_UNFINISHED * n else math.nan
    low = tango(fewer, more + unknown, n, alpha).low
    return Interval(estimate, low, tango(fewer + unknown, more, n, alpha).high)
