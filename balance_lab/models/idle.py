"""An idle game, from a new save to one milestone. A level is a milestone.

Income is constant between purchases, so each step jumps to the next event: a purchase, the
milestone, or the end of a visit. The player buys only while the game is open, and saves for
whatever is soonest bought and paid back. A run is lost when their patience ends first.
"""

import math
from enum import IntEnum

from balance_lab.model import (
    Data,
    Formula,
    Model,
    Player,
    Pool,
    Record,
    Run,
    Stream,
    Table,
    capacity,
    formula,
    given,
    kernel,
    metric,
    note,
    tag,
)

MINUTE = 60.0
DAY = 86_400.0


class Generator(Data):
    base_cost: float
    growth: float = 1.0
    rate: float  # income a second


class Milestone(Data):
    """Reached when both conditions hold."""

    earned: float = 0.0  # since the start, spent or not
    generator: Generator | None = None  # to own `count` of
    count: int = 0


# What stands in for a formula that the game lacks.
@kernel
def geometric(base: float, growth: float, count: int) -> float:
    return base * math.pow(growth, count)


@kernel
def linear(rate: float, count: int) -> float:
    return rate * count


class Game(Data):
    levels: Table[Milestone]
    generators: Table[Generator]
    starting_cash: float = 0.0
    tap_value: float = 0.0
    offline_share: float = 1.0  # of the income, while the game is closed
    offline_limit: float = 0.0  # the most seconds of one absence that pay; 0 for no limit
    cost: Formula[float] = formula(geometric, base=float, growth=float, count=int)
    output: Formula[float] = formula(linear, rate=float, count=int)


class Habits(Player):
    visit_minutes: float
    gap_minutes: float  # between visits, on average
    gap_spread: float  # a gap is uniform within this share of that, either way
    tap_share: float  # of a visit, spent tapping
    patience_days: float


class Cause(IntEnum):
    NEVER_REACHED = 1
    NO_INCOME = 2


class Holding(Record):
    generator: Generator
    count: int
    price: float  # of the next one
    gain: float  # the income that the next one adds


class Save(Run):
    level: Milestone = given()
    income_bonus: float = given(0.0)  # the share that all generators make on top
    extra_cash: float = given(0.0)
    player: Habits
    gaps: Stream
    whims: Stream

    holdings: Pool[Holding] = capacity(64)
    wanted: int  # the holding being saved for, or -1
    cash: float
    earned: float
    tap_income: float
    clock: float  # seconds since the start, with the gaps
    visit_left: float
    time: float  # seconds with the game open

    minutes: float = metric()
    check_ins: int = metric()
    purchases: int = metric()
    income: float = metric()
    loss_cause: Cause = tag()


@kernel
def start(game: Game, save: Save) -> None:
    check(save.level, save.player)
    player = save.player
    taps = min(player.tap_rate, player.tap_cap) * (1.0 - player.tap_miss) * player.tap_share
    save.tap_income = taps * game.tap_value
    save.cash = game.starting_cash + save.extra_cash
    for generator in game.generators:
        holding = save.holdings.add()
        holding.generator = generator
        quote(game, save, holding)
    choose(save)
    open_game(save)


@kernel
def check(milestone: Milestone, habits: Habits) -> None:
    """Each of these would otherwise give a plausible number of minutes."""
    if milestone.earned <= 0.0 and (milestone.generator is None or milestone.count <= 0):
        raise ValueError(
            "the milestone asks for nothing: bind `earned`, or `generator` and `count`"
        )
    if milestone.count > 0 and milestone.generator is None:
        raise ValueError("the milestone has a `count` but no `generator`")
    if habits.visit_minutes <= 0.0 or habits.patience_days <= 0.0 or habits.gap_minutes < 0.0:
        raise ValueError("visit_minutes and patience_days must be above 0, gap_minutes 0 or more")
    if not (0.0 <= habits.gap_spread <= 1.0 and 0.0 <= habits.tap_share <= 1.0):
        raise ValueError("gap_spread and tap_share must lie between 0 and 1")


@kernel
def step(game: Game, save: Save) -> None:
    if is_reached(save):
        end(save, True)
    elif save.wanted >= 0 and save.cash >= save.holdings[save.wanted].price:
        buy(game, save)
    elif save.visit_left > 0.0:
        wait(save)
    else:
        leave(game, save)


@kernel
def is_reached(save: Save) -> bool:
    goal = save.level
    if save.earned < goal.earned:
        return False
    if goal.generator is None:
        return True
    for holding in save.holdings:
        if holding.generator == goal.generator:
            return holding.count >= goal.count
    raise ValueError("the milestone's generator is not in the catalog of generators")


@kernel
def quote(game: Game, save: Save, holding: Holding) -> None:
    generator, count = holding.generator, holding.count
    holding.price = game.cost(generator.base_cost, generator.growth, count)
    holding.gain = game.output(generator.rate, count + 1) - game.output(generator.rate, count)
    holding.gain *= 1.0 + save.income_bonus


@kernel
def buy(game: Game, save: Save) -> None:
    holding = save.holdings[save.wanted]
    save.cash -= holding.price
    save.income += holding.gain
    save.purchases += 1
    holding.count += 1
    note(f"minute {save.clock / MINUTE:.1f}: buys {holding.generator} {holding.count}")
    quote(game, save, holding)
    choose(save)


@kernel
def choose(save: Save) -> None:
    """On a blunder the player takes a random generator instead, if it costs no more."""
    save.wanted, soonest = -1, math.inf
    for index in range(len(save.holdings)):
        holding = save.holdings[index]
        if holding.gain > 0.0:
            delay = holding.price / holding.gain + time_to_earn(save, holding.price - save.cash)
            if delay < soonest:
                save.wanted, soonest = index, delay
    if save.wanted >= 0:
        whim = save.whims.randi_range(0, len(save.holdings) - 1)
        if save.player.blunders() and save.holdings[whim].price <= save.holdings[save.wanted].price:
            save.wanted = whim


@kernel
def time_to_earn(save: Save, amount: float) -> float:
    if amount <= 0.0:
        return 0.0
    pace = save.income + save.tap_income
    return amount / pace if pace > 0.0 else math.inf


@kernel
def wait(save: Save) -> None:
    price = save.holdings[save.wanted].price if save.wanted >= 0 else math.inf
    goal = save.level.earned if save.earned < save.level.earned else math.inf
    to_afford = time_to_earn(save, price - save.cash)
    to_reach = time_to_earn(save, goal - save.earned)
    seconds = min(to_afford, to_reach, save.visit_left)
    earn(save, (save.income + save.tap_income) * seconds)
    # Rounding must not leave the player a hair short of the event that was waited for.
    if seconds == to_afford:
        save.cash = price
    if seconds == to_reach:
        save.earned = goal
    save.visit_left -= seconds
    save.clock += seconds
    save.time += seconds


@kernel
def leave(game: Game, save: Save) -> None:
    """What happens in the gap counts when the player comes back and sees it."""
    habits = save.player
    gap = habits.gap_minutes * MINUTE * (1.0 + habits.gap_spread * (2.0 * save.gaps.randf() - 1.0))
    if save.clock + gap >= habits.patience_days * DAY:
        save.clock = habits.patience_days * DAY
        is_stuck = save.income + save.tap_income <= 0.0
        save.loss_cause = Cause.NO_INCOME if is_stuck else Cause.NEVER_REACHED
        end(save, False)
        return
    save.clock += gap
    paid = min(gap, game.offline_limit) if game.offline_limit > 0.0 else gap
    earn(save, save.income * game.offline_share * paid)
    open_game(save)
    note(f"minute {save.clock / MINUTE:.1f}: checks in to {save.cash:,.0f}")


@kernel
def open_game(save: Save) -> None:
    habits = save.player
    save.check_ins += 1
    save.visit_left = min(habits.visit_minutes * MINUTE, habits.patience_days * DAY - save.clock)


@kernel
def earn(save: Save, amount: float) -> None:
    save.cash += amount
    save.earned += amount


@kernel
def end(save: Save, reached: bool) -> None:
    """A player who never got there still counts, at the least that it would have taken."""
    save.minutes = save.clock / MINUTE
    note(f"minute {save.minutes:.1f}: {'reaches the milestone' if reached else 'gives up'}")
    save.finish(reached)


MODEL = Model(Game, Save, start=start, step=step)
