from balance_lab.model import (
    Data,
    Model,
    Pity,
    Run,
    Stream,
    Table,
    Weighted,
    given,
    kernel,
    metric,
    tag,
)


class Banner(Data):
    chance: float
    guarantee: int
    soft_from: int
    soft_step: float


class Drop(Data):
    weight: float


class Game(Data):
    levels: Table[Banner]
    drops: Weighted[Drop]


class Pulling(Run):
    level: Banner = given()
    luck: Stream
    pity: Pity
    pulls: int = metric()
    drop: Drop = tag()


@kernel
def start(game, run):
    run.drop = game.drops.draw(run.luck)


@kernel
def step(game, run):
    banner = run.level
    run.pulls += 1
    if run.pity.pull(run.luck, banner.chance, banner.guarantee, banner.soft_from, banner.soft_step):
        run.finish(True)


MODEL = Model(Game, Pulling, start=start, step=step)
