from balance_lab.model import Data, Model, Run, Stream, given, kernel, metric


class Game(Data):
    first: float
    second: float


class Throw(Run):
    level: int = given()
    mine: int = given(0)
    theirs: int = given(0)
    dice: Stream
    time: float
    currency: int = metric()


@kernel
def start(game, throw):
    throw.time = 60.0


@kernel
def step(game, throw):
    won = throw.dice.randf() < (game.first if throw.level == 1 else game.second)
    throw.currency = 10 if won else 0
    throw.finish(won)


MODEL = Model(Game, Throw, start=start, step=step)
