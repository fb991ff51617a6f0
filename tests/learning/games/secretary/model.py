"""The secretary problem, with a choice only at a candidate who is the best so far."""

from balance_lab.model import Data, Model, Run, Stream, kernel


class Game(Data):
    CANDIDATES: int


class Search(Run):
    merits: Stream


@kernel
def start(game, search):
    pass


@kernel
def step(game, search):
    best, hired = -1.0, -1.0
    for seen in range(game.CANDIDATES):
        merit = search.merits.randf()
        if merit > best:
            best = merit
            if hired < 0 and search.choose("hire", ["hire", "pass"], {"seen": seen}) == 0:
                hired = merit
    search.finish(hired == best)


MODEL = Model(Game, Search, start=start, step=step)
