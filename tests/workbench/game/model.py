"""One toss of a level's coin, as bot.gd plays it."""

from enum import IntEnum

from balance_lab.model import Data, Model, Run, Stream, Table, given, kernel, metric, note, tag


class Level(Data):
    odds: float
    pay: int


class Game(Data):
    levels: Table[Level]


class Cause(IntEnum):
    TAILS = 1


class Toss(Run):
    level: Level = given()
    dice: Stream
    time: float
    currency: int = metric()
    loss_cause: Cause = tag()


@kernel
def start(game, toss):
    toss.time = 60.0
    toss.currency = toss.level.pay


@kernel
def step(game, toss):
    note("the coin is tossed")
    won = toss.dice.randf() < toss.level.odds
    if not won:
        toss.loss_cause = Cause.TAILS
    toss.finish(won)


MODEL = Model(Game, Toss, start=start, step=step)
