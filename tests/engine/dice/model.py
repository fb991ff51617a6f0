from balance_lab.model import Data, Formula, Model, Run, Stream, formula, given, kernel, metric


class Game(Data):
    odds: Formula[float] = formula(level=int)


class Throw(Run):
    level: int = given()
    dice: Stream
    score: float = metric()


@kernel
def start(game, throw):
    pass


@kernel
def step(game, throw):
    roll = throw.dice.randf()
    throw.score = 1000.0 * roll
    throw.finish(roll < game.odds(throw.level))


MODEL = Model(Game, Throw, start=start, step=step)
