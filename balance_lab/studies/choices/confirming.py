"""Testing what the screening suggests, on seeds that it did not use.

An option is a must-pick if a ban costs much and always taking it costs little. It is never worth it
if a ban costs nothing and taking it more costs something. Neither half is enough alone: a card for
emergencies is worth much, and one of many equals is worth nothing.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from balance_lab.lab.lab import Lab
from balance_lab.learning.players import Option
from balance_lab.plan.cells import Cell
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import sample_until_decided
from balance_lab.stats.interval import Interval
from balance_lab.stats.looks import FixedLooks
from balance_lab.studies.choices.census import Census, turns
from balance_lab.studies.choices.trial import (
    ALWAYS,
    Trial,
    ban,
    guess,
    loss,
    push,
    with_adaptation,
    with_players,
)

MUCH, NOTHING = 0.10, 0.03  # of win rate
LITTLE = 1 / 3  # of an option's worth
# Of an option's fair share of the picks: under the first it is shunned, and it is pushed to the
# second. The picks of at least MIN_FAIR must have been its due, or it may only have been unlucky.
SHUNNED, PUSHED, MIN_FAIR = 0.2, 0.6, 10
LEADERS, MAX_STRONG, MAX_SHUNNED = 3, 8, 20
LIKINGS = tuple(2.0**power for power in range(-2, 8))


class Measured(NamedTuple):
    """What a trial lost, and over how many pairs of runs."""

    interval: Interval
    n: int


Goal: TypeAlias = Callable[[Interval], bool]  # whether an interval settles what a trial asks


class Confirmation:
    """The flags, the leaders' worth with adaptation, and what each decision is worth.

    Its intervals share the lab's alpha.
    """

    def __init__(
        self,
        lab: Lab,
        cells: Sequence[Cell],
        census: Census,
        screened: Mapping[Option, Measured],
        looks: FixedLooks,
    ) -> None:
        self._lab, self._cells, self._looks = lab, cells, looks
        self._counts, self._runs = census.options, census.runs
        self.worths = dict(screened)
        self.pushes: dict[Option, Measured] = {}
        self.decisions: dict[str, Measured] = {}
        self.adapted: list[Option] = []
        first = {option: one.interval for option, one in screened.items()}
        # However seldom they are picked: the players may have missed how good one is.
        likely = [
            option
            for option, one in first.items()
            if one.estimate >= (NOTHING if one.low > 0 else MUCH / 2)
        ]
        likely.sort(key=lambda option: -first[option].estimate)
        high = [option for option in likely if first[option].estimate >= MUCH / 2]
        self.strong = sorted(likely, key=lambda one: self._counts[one].popularity <= 1)[:MAX_STRONG]
        self.shunned = [
            option
            for option in sorted(first, key=lambda option: self._counts[option].popularity)
            if self._counts[option].popularity < SHUNNED
            and self._counts[option].fair >= MIN_FAIR
            and first[option].low < NOTHING
            and option not in self.strong
        ]
        as_they_are, adapting = (replace(lab, alpha=one) for one in lab.alpha.split(1, 1))
        self._push(as_they_are, list(census.choices))
        cheap = [one for one in high if one in self.strong and self._is_cheap(one, "estimate")]
        self._adapt(adapting, list(dict.fromkeys([*high[:LEADERS], *cheap])))

    def is_must_pick(self, option: Option) -> bool | None:
        """None where it looks like one, but the intervals do not say so."""
        if option not in self.worths or not self.worths[option].interval.estimate > MUCH:
            return False
        if option not in self.strong:
            return None
        is_proven = option in self.adapted and self.worths[option].interval.low > MUCH
        if is_proven and self._is_cheap(option, "high"):
            return True
        return None if self._is_cheap(option, "estimate") else False

    def is_never_worth_it(self, option: Option) -> bool | None:
        """None where the players shun it, but it is not shown to be worse than what they take."""
        worth = self.worths.get(option)
        if self._counts[option].popularity >= SHUNNED or not worth:
            return False
        if not worth.interval.estimate < NOTHING:
            return False
        is_tested = option in self.shunned and option in self.pushes
        is_worse = is_tested and self.pushes[option].interval.low > 0
        return (is_worse and worth.interval.high < NOTHING) or None

    def is_open(self, option: Option) -> bool:
        """Whether the intervals leave room for it to be a must-pick, and do not show that it is."""
        worth = self.worths.get(option)
        if not worth or worth.interval.high <= MUCH or self.is_must_pick(option):
            return False
        is_dear = option in self.strong and (
            self.pushes[option].interval.low > LITTLE * worth.interval.high
        )
        return not is_dear

    def _is_cheap(self, option: Option, end: str) -> bool:
        cost: float = getattr(self.pushes[option].interval, end)
        return cost < LITTLE * self.worths[option].interval.estimate

    def _push(self, lab: Lab, decisions: Sequence[str]) -> None:
        cells, shunned = self._cells, self.shunned[:MAX_SHUNNED]
        guesses = {name: guess(cells, name) for name in decisions}
        bans = {option: ban(cells, option) for option in shunned}
        with lab.monitor.task("Making the players take what they shun") as advance:
            pushes = {option: self._gentle_push(option, advance) for option in shunned}
        goals: dict[Trial, Goal] = dict.fromkeys(
            guesses.values(), lambda one: matters(one) is not None
        )
        goals |= dict.fromkeys(bans.values(), _under(NOTHING))
        goals |= dict.fromkeys(pushes.values(), lambda one: one.low > 0)
        for option in self.strong:
            pushes[option] = push(cells, option, ALWAYS)
            # The worth may yet shrink, once the players have adapted.
            worth = self.worths[option].interval.estimate
            goals[pushes[option]] = _under(LITTLE * min(worth, max(MUCH, worth / 2)))
        found = self._measure(lab, goals, "Testing options")
        self.decisions = {name: found[trial] for name, trial in guesses.items()}
        self.worths |= {option: found[trial] for option, trial in bans.items()}
        self.pushes = {option: found[trial] for option, trial in pushes.items()}

    def _gentle_push(self, option: Option, advance: Callable[[int], None]) -> Trial:
        """The least that has it taken fairly often, and so where it comes nearest to the best.

        Always taking it would cost wins even if it were as good as all but one of the others.
        """
        runs = min(math.ceil(2 * MIN_FAIR * self._runs / self._counts[option].fair), self._runs)
        lab = self._lab.preview()
        batch = turns(lab, self._cells, "search", range(max(runs, 2 * len(self._cells), 24)))
        for liking in LIKINGS:
            trial, census = push(self._cells, option, liking), Census()
            census.play(with_players(lab, trial.change), lab.data, batch, advance)
            if option in census.options and census.options[option].popularity >= PUSHED:
                return trial
        return push(self._cells, option, ALWAYS)

    def _adapt(self, lab: Lab, options: list[Option]) -> None:
        """Players with a ban could always play as their rivals do, but for that option.

        So the plain ban caps a worth. Without that, rivals that happened on something else in
        their training would make any option look like a must-pick.
        """
        if not options:
            return
        bans = {option: ban(self._cells, option) for option in options}
        lab, trials = with_adaptation(lab, list(bans.values()))
        first, second = (replace(lab, alpha=one) for one in lab.alpha.split(3, 1))
        found = self._measure(
            first, dict.fromkeys(trials, _clear_of(MUCH)), "Confirming the leaders"
        )
        self.worths |= zip(options, found.values(), strict=True)
        self.adapted = options
        if high := [one for one in options if self.worths[one].interval.estimate > MUCH]:
            goals = {bans[option]: _clear_of(MUCH) for option in high}
            caps = self._measure(second, goals, "Checking the leaders")
            for option in high:
                self.worths[option] = _least(self.worths[option], caps[bans[option]])

    def _measure(self, lab: Lab, goals: Mapping[Trial, Goal], title: str) -> dict[Trial, Measured]:
        """A trial stops at its goal, or once the last look is unlikely to reach that."""
        sample, looks = Sample(lab, goals, "confirm"), self._looks
        alpha = looks.alpha(lab.alpha) / len(goals)

        def goes_on(trial: Trial) -> bool:
            now, size = loss(sample.tallies[trial], alpha), sample.sizes[trial]
            if goals[trial](now) or math.isnan(now.estimate):
                return False
            return may_reach(goals[trial], now, looks.sizes[-1] / size)

        rules = dict.fromkeys(goals, looks)
        sample_until_decided(sample, rules, lambda played: filter(goes_on, played), title)
        return {one: Measured(loss(tally, alpha), tally.n) for one, tally in sample.tallies.items()}


def may_reach(goal: Goal, now: Interval, growth: float) -> bool:
    """With so many times the runs, at this estimate or one about a standard error from it."""
    luck, half = (now.high - now.low) / 6, (now.high - now.low) / 2 / math.sqrt(growth)
    hopes = (now.estimate + luck, now.estimate, now.estimate - luck)
    return any(goal(Interval(one, one - half, one + half)) for one in hopes)


def matters(worth: Interval) -> bool | None:
    """Of a decision. It also matters if guessing beats the players."""
    if worth.low > -NOTHING and worth.high < NOTHING:
        return False
    return (abs(worth.estimate) >= NOTHING and (worth.low > 0 or worth.high < 0)) or None


def _least(one: Measured, other: Measured) -> Measured:
    """Of two worths. Where both intervals hold, so does this."""
    lower = other if other.interval.estimate < one.interval.estimate else one
    low, high = (min(ends) for ends in zip(one.interval[1:], other.interval[1:], strict=True))
    return Measured(Interval(lower.interval.estimate, low, high), lower.n)


def _clear_of(line: float) -> Goal:
    return lambda interval: interval.low > line or interval.high < line


def _under(line: float) -> Goal:
    return lambda interval: interval.high < line
