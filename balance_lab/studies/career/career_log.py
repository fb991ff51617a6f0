"""The careers of one kind of player, played to their end, with every run written down."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from balance_lab.plan.career import FIRST_CLEAR, PlayerProfile
from balance_lab.runners.base import Column, OnProgress
from balance_lab.runners.seeds import Phase, mix_many, name_key, run_seeds
from balance_lab.studies.career.amounts import Floats, Indexes
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.choosing import open_levels
from balance_lab.studies.career.lockstep import Careers, Turn

MAX_RUNS = 20_000  # of one career
MAX_ENTRIES = 5_000_000  # runs of all of one player's careers
SCOUTS = 40  # the careers that also try every old level and mode, to find what pays best
SCOUTED_FRONTIERS = 12


@dataclass
class RunColumns:
    """Rows that arrive in parts. They are read back in order of career, and then of arrival."""

    parts: defaultdict[str, list[Column]] = field(default_factory=lambda: defaultdict(list))

    def add(self, **columns: Column) -> None:
        for name, column in columns.items():
            self.parts[name].append(column)

    @cached_property
    def _columns(self) -> dict[str, Column]:
        whole = {name: np.concatenate(self.parts.pop(name)) for name in list(self.parts)}
        order = np.argsort(whole["career"], kind="stable") if whole else slice(None)
        return {name: column[order] for name, column in whole.items()}

    def __getitem__(self, name: str) -> Column:
        return self._columns[name] if self._columns else np.empty(0, np.intp)


class CareerLog:
    """The record of one player's careers, run by run."""

    def __init__(
        self,
        career_player: CareerPlayer,
        player: PlayerProfile,
        numbers: range,
        phase: Phase = "signoff",
        *,
        scouts: bool = False,
        on_progress: OnProgress | None = None,
    ) -> None:
        """A career ends with all cleared and bought, or with the first run past the horizon."""
        self.player, self.size, self.rules = player, len(numbers), career_player.rules
        rules, name = self.rules, f"career/{player.style}/{player.input_model}"
        seeds = run_seeds(career_player.lab.seed, phase, name, numbers.start, numbers.stop)
        self.careers = Careers(career_player, [player], np.zeros(self.size, np.intp), seeds)
        self._rewards = rules.events(rules.career.rewards, ("career", "rewards"))
        self.has_grades = False
        self.runs, self.trials = RunColumns(), RunColumns()
        self.minutes = np.zeros(self.size)
        self._finished_runs = np.zeros(self.size, np.int64)
        self.sitting = np.ones(self.size, np.int64)  # the one in progress, from 1
        self._sitting_began = np.zeros(self.size)
        # By career and offer, or level. Infinite where the career never got there.
        self.bought_minute = np.full((self.size, len(rules.offers)), np.inf)
        self.bought_sitting = self.bought_minute.copy()
        self.cleared_minute = np.full((self.size, len(rules.levels)), np.inf)
        self._note_purchases(*self.careers.opening_purchases)
        self.opening_balance = self.careers.saves.balance.copy()

        spaced = np.linspace(1, len(rules.levels), SCOUTED_FRONTIERS).round()
        self._scouted = spaced.astype(np.intp) if scouts and player.spends else np.empty(0, np.intp)
        self._play(on_progress)

    def _play(self, on_progress: OnProgress | None) -> None:
        careers, rules = self.careers, self.rules
        rows, entries = np.arange(self.size), 0
        for _ in range(MAX_RUNS):
            for turn in careers.advance(rows):
                self._write(turn)
            entries += len(rows)
            done = careers.saves.cleared[rows] == len(rules.levels)
            if self.player.spends:
                done &= careers.shop.purchases[rows] == len(rules.offers)
            done |= self.minutes[rows] >= rules.horizon
            # Left alone, a career whose every run breaks would never reach its horizon.
            done |= careers.saves.runs[rows] > 2 * self._finished_runs[rows] + 20
            rows = rows[~done]
            if on_progress:
                on_progress(int(done.sum()))
            if not len(rows):
                return
            if entries > MAX_ENTRIES:
                break
        raise rules.plan.document.error(
            ("career", "minutes"),
            f"these careers pass {MAX_RUNS:,} runs each, or {MAX_ENTRIES:,} for one player",
            "Lower [career] minutes, or play fewer careers.",
        )

    def _write(self, turn: Turn) -> None:
        runs, rows, cash = turn.runs, turn.runs.rows, self.rules.career.in_run_cash
        self._finished_runs[rows] += 1
        self.minutes[rows] += runs.minutes
        if not ((runs.minutes >= 0).all() and self.minutes.any()):
            raise self.rules.plan.document.error(
                ("career",),
                "a career counts minutes, and these runs report no time",
                "Report `time` from the model or bot, or give [career] overhead_seconds.",
            )
        self.has_grades |= runs.is_graded
        ends = self.minutes[rows] - self._sitting_began[rows] >= self.player.sitting_minutes
        self.runs.add(
            career=rows,
            stage=turn.stage,
            level=runs.level,
            mode=runs.mode,
            at_frontier=turn.at_frontier,
            won=runs.won,
            grade=runs.grade,
            minutes=runs.minutes,
            clock=self.minutes[rows],
            sitting=self.sitting[rows],
            ends_sitting=ends,
            pay=turn.pay,
            bonus=turn.bonus,
            upkeep=turn.upkeep,
            shopping=turn.shopping,
            balance=self.careers.saves.balance[rows],
            rewarded=turn.had_any(self._rewards),
            cash_gained=runs.metric(f"{cash}_gained"),
            cash_spent=runs.metric(f"{cash}_spent"),
        )
        self._note_purchases(rows[turn.buyers], turn.offers)
        clears = turn.events[FIRST_CLEAR]
        self.cleared_minute[rows[clears], runs.level[clears]] = self.minutes[rows[clears]]
        self.sitting[rows[ends]] += 1
        self._sitting_began[rows[ends]] = self.minutes[rows[ends]]
        self._scout(rows[clears & (rows < SCOUTS) & np.isin(turn.stage + 1, self._scouted)])

    def _note_purchases(self, rows: Indexes, offers: Indexes) -> None:
        self.bought_minute[rows, offers] = self.minutes[rows]
        self.bought_sitting[rows, offers] = self.sitting[rows]

    def _scout(self, rows: Indexes) -> None:
        """A farm is there whether or not the style's habits lead to it, so look at every one."""
        rules, saves = self.rules, self.careers.saves
        trials = [
            (row, level, mode)
            for mode, levels in enumerate(rules.mode_levels)
            for row, count in zip(rows, open_levels(rules, saves, rows, mode), strict=True)
            for level in levels[:count]
        ]
        if trials:
            who, level, mode = np.array(trials).T
            seeds = mix_many(saves.seeds[who], name_key("trial"))
            for key in (saves.cleared[who], level, mode):
                seeds = mix_many(seeds, key)
            runs, pay = self.careers.try_out(who, level, mode, seeds)
            where = {"stage": saves.cleared[runs.rows], "level": runs.level, "mode": runs.mode}
            self.trials.add(career=runs.rows, minutes=runs.minutes, pay=pay, **where)

    def total(self, values: Column | str, where: Column | None = None) -> Floats:
        """Each career's sum over its runs."""
        column = self.runs[values] if isinstance(values, str) else values
        weights = column if where is None else column * where
        return np.bincount(self.runs["career"], weights, self.size).astype(np.float64)

    def by_level(self, values: Column) -> Floats:
        """Each career's sum over its runs of each level."""
        levels = len(self.rules.levels)
        cells = self.runs["career"] * levels + self.runs["level"]
        sums = np.bincount(cells, values, self.size * levels).astype(np.float64)
        return sums.reshape(self.size, levels)

    @cached_property
    def attempts(self) -> Floats:
        """By career and level: the runs that it had as the frontier."""
        return self.by_level(self.runs["at_frontier"])

    @cached_property
    def sittings(self) -> tuple[Floats, Floats]:
        """Each career's sittings with no reward, and all. One cut short counts only if rewarded."""
        career, sitting = self.runs["career"], self.runs["sitting"]
        starts = np.flatnonzero(np.diff(career, prepend=-1) | np.diff(sitting, prepend=0))
        rewarded = np.logical_or.reduceat(self.runs["rewarded"], starts)
        whole = np.logical_or.reduceat(self.runs["ends_sitting"], starts)
        dead = np.bincount(career[starts], whole & ~rewarded, self.size)
        counted = np.bincount(career[starts], whole | rewarded, self.size)
        return dead.astype(np.float64), counted.astype(np.float64)

    @cached_property
    def waits(self) -> tuple[Indexes, Floats]:
        """Each wait for a reward, and its career. One that the horizon cut counts as it stood."""
        career = self.runs["career"]
        ends = self.runs["rewarded"] | (np.diff(career, append=-1) != 0)
        career, clock = career[ends], self.runs["clock"][ends]
        is_first = np.diff(career, prepend=-1) != 0
        return career, np.where(is_first, clock, np.diff(clock, prepend=0))
