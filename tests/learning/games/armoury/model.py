"""One weapon for a whole run. Its chance of winning is in the rules, less the fog."""

from balance_lab.model import Data, Model, Run, Stream, kernel, metric


class Game(Data):
    SWORD: float
    BOW: float
    STICK: float
    FOG: float


class Fight(Run):
    luck: Stream
    weapon: int = metric()


@kernel
def start(game, fight):
    pass


@kernel
def step(game, fight):
    fight.weapon = fight.choose("weapon", ["sword", "bow", "stick"])
    fight.finish(fight.luck.randf() < (game.SWORD, game.BOW, game.STICK)[fight.weapon] - game.FOG)


MODEL = Model(Game, Fight, start=start, step=step)
