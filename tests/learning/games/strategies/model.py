"""Ten strategies, of which one is chosen for a whole run. One leads the other nine."""

from balance_lab.model import Data, Model, Run, Stream, kernel, metric


class Game(Data):
    LEAD: float
    SPREAD: float


class Season(Run):
    luck: Stream
    progress: float = metric()
    took_best: bool = metric()


@kernel
def start(game, season):
    pass


@kernel
def step(game, season):
    picked = season.choose("strategy", ["a", "b", "c", "d", "e", "f", "g", "best", "i", "j"])
    season.took_best = picked == 7
    reached = season.luck.randfn(0.45 + game.LEAD * season.took_best, game.SPREAD)
    season.progress = min(max(reached, 0.0), 1.0)
    season.finish(reached >= 0.9)


MODEL = Model(Game, Season, start=start, step=step)
