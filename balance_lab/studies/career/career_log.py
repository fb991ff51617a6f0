"""The careers of one kind of player, played to their end, with every run written down."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from balance_lab.lab.lab import Lab
from balance_lab.plan.career import FIRST_CLEAR, PRESTIGE, PlayerProfile
from balance_lab.runners.base import Column, OnProgress
from balance_lab.runners.seeds import Phase, mix_many, name_key, run_seeds
from balance_lab.studies.career.amounts import Floats, Indexes, Mask, Seeds
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.choosing import open_levels
from balance_lab.studies.career.flows import Flow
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


def career_seeds(
    lab: Lab, player: PlayerProfile, numbers: range, phase: Phase = "signoff"
) -> Seeds:
    name = f"career/{player.style}/{player.input_model}"
    return run_seeds(lab.seed, phase, name, numbers.start, numbers.stop)


class CareerLog:
    """The record of one player's careers, run by run."""

    def __init__(
        self,
        career_player: CareerPlayer,
        player: PlayerProfile,
        seeds: Seeds,
        tastes: Floats | None = None,
        *,
        scouts: bool = False,
        to_goal: bool = False,
        on_progress: OnProgress | None = None,
    ) -> None:
        """A career ends with all done, or with the first run past the horizon."""
        self.player, self.size, self.rules = player, len(seeds), career_player.rules
        rules, self._to_goal = self.rules, to_goal
        self.careers = Careers(career_player, [player], np.zeros(self.size, np.intp), seeds, tastes)
        self._rewards = rules.events(rules.career.rewards, ("career", "rewards"))
        self.has_grades = False
        self.runs, self.trials = RunColumns(), RunColumns()
        self.minutes = np.zeros(self.size)
        self._finished_runs = np.zeros(self.size, np.int64)
        self.sitting = np.ones(self.size, np.int64)  # the one in progress, from 1
        self._sitting_began = np.zeros(self.size)
        # By career and offer, or level. Of the first time, and infinite if there was none.
        self.bought_minute = np.full((self.size, len(rules.offers)), np.inf)
        self.bought_sitting = self.bought_minute.copy()
        self.bought_turn = self.bought_minute.copy()  # which orders those of one minute
        # Since the visit before it that bought something lasting in its currency, if one did.
        self.bought_gap = np.full(self.bought_minute.shape, np.nan)
        self._visits = np.full((2, self.size, len(rules.currencies)), np.nan)  # the last two
        self.bought_count = np.zeros(len(rules.offers), np.int64)  # by all careers
        self.cleared_minute = np.full((self.size, len(rules.levels)), np.inf)
        resets = rules.reset.settings.times if rules.reset else 0
        self.reset_minute = np.full((self.size, resets), np.inf)
        self.reset_gain = np.zeros((self.size, resets))
        self._causes = ["pay", "bonus", "upkeep", "shopping"]
        self._note_purchases(*self.careers.opening_visit[:2])
        self.opening_balances = [one.copy() for one in self.careers.saves.balances]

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
            done = self._is_done(rows)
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

    def _is_done(self, rows: Indexes) -> Mask:
        if self._to_goal:
            return np.asarray(np.isfinite(self.goal_minutes[rows]).all(axis=1))
        done = np.asarray(np.isfinite(self.cleared_minute[rows]).all(axis=1))
        done &= np.isfinite(self.reset_minute[rows]).all(axis=1)
        return done & self.careers.shop.has_had_all(rows) if self.player.spends else done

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
        is_new = turn.at_frontier & np.isinf(self.cleared_minute[rows, runs.level])
        self.runs.add(
            career=rows,
            stage=turn.stage,
            level=runs.level,
            mode=runs.mode,
            at_frontier=turn.at_frontier,
            is_new=is_new,  # at a frontier that no reset has brought back
            won=runs.won,
            grade=runs.grade,
            minutes=runs.minutes,
            clock=self.minutes[rows],
            sitting=self.sitting[rows],
            ends_sitting=ends,
            rewarded=turn.had_any(self._rewards),
            cash_gained=runs.metric(f"{cash}_gained"),
            cash_spent=runs.metric(f"{cash}_spent"),
        )
        saves, self._causes = self.careers.saves, list(turn.flows[0])
        for currency, flow in enumerate(turn.flows):
            columns = {**flow, "balance": saves.balances[currency][rows]}
            self.runs.add(**{f"{name}/{currency}": one for name, one in columns.items()})
        if self.rules.reset and (resets := turn.events[PRESTIGE]).any():
            at = rows[resets], saves.resets[rows[resets]] - 1
            self.reset_minute[at] = self.minutes[rows[resets]]
            self.reset_gain[at] = turn.flows[self.rules.reset.currency]["reset_pay"][resets]
        self._note_purchases(rows[turn.buyers], turn.offers)
        clears = turn.events[FIRST_CLEAR] & is_new
        self.cleared_minute[rows[clears], runs.level[clears]] = self.minutes[rows[clears]]
        self.sitting[rows[ends]] += 1
        self._sitting_began[rows[ends]] = self.minutes[rows[ends]]
        clears &= ~turn.events[PRESTIGE]
        self._scout(rows[clears & (rows < SCOUTS) & np.isin(turn.stage + 1, self._scouted)])

    def _note_purchases(self, rows: Indexes, offers: Indexes) -> None:
        is_first = np.isinf(self.bought_minute[rows, offers])
        turns = self.bought_count.sum() + np.flatnonzero(is_first)
        np.add.at(self.bought_count, offers, 1)
        shop, (earlier, last) = self.careers.shop, self._visits
        is_visit = shop.is_lasting[offers] & (
            last[rows, shop.currency_of[offers]] != self.minutes[rows]
        )
        at = rows[is_visit], shop.currency_of[offers[is_visit]]
        earlier[at], last[at] = last[at], self.minutes[at[0]]
        rows, offers = rows[is_first], offers[is_first]
        self.bought_gap[rows, offers] = self.minutes[rows] - earlier[rows, shop.currency_of[offers]]
        self.bought_minute[rows, offers] = self.minutes[rows]
        self.bought_sitting[rows, offers] = self.sitting[rows]
        self.bought_turn[rows, offers] = turns

    def _scout(self, rows: Indexes) -> None:
        """A farm is there whether or not the style's habits lead to it, so look at every one."""
        rules, saves = self.rules, self.careers.saves
        trials = [
            (row, level, mode)
            for mode, levels in enumerate(rules.mode_levels)
            for row, count in zip(rows, open_levels(rules, saves, rows, mode), strict=True)
            for level in levels[saves.is_cleared[row, levels]][:count]
        ]
        if trials:
            who, level, mode = np.array(trials).T
            seeds = mix_many(saves.seeds[who], name_key("trial"))
            for key in (saves.cleared[who], level, mode):
                seeds = mix_many(seeds, key)
            runs, pays = self.careers.try_out(who, level, mode, seeds)
            where = {"stage": saves.frontier[runs.rows], "level": runs.level, "mode": runs.mode}
            self.trials.add(career=runs.rows, minutes=runs.minutes, **where)
            self.trials.add(**{f"pay/{currency}": pay for currency, pay in enumerate(pays)})

    @property
    def goal_minutes(self) -> Floats:
        """By career, when it took each step to the plan's goal."""
        is_shop = self.rules.career.goal == "own_all"
        return self.bought_minute[:, self.rules.lasting] if is_shop else self.cleared_minute

    @property
    def finish_minute(self) -> Floats:
        last: Floats = self.cleared_minute.max(axis=1)
        return last

    @property
    def owns_all_minute(self) -> Floats:
        last: Floats = self.bought_minute[:, self.rules.lasting].max(axis=1)
        return last

    def flow(self, currency: int) -> Flow:
        """Each run's, by cause."""
        return {cause: self.runs[f"{cause}/{currency}"] for cause in self._causes}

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
        """By career and level: the runs that it had as the frontier, until it was first cleared."""
        return self.by_level(self.runs["is_new"])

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
