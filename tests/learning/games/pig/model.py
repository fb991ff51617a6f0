"""Pig, alone. A turn's first roll is forced, and a 1 loses the turn's points."""

from balance_lab.model import Data, Model, Run, Stream, kernel


class Game(Data):
    GOAL: int
    TURNS: int


class Pig(Run):
    dice: Stream
    banked: int
    points: int
    turn: int


@kernel
def start(game, pig):
    pass


@kernel
def step(game, pig):
    holds = (
        pig.points > 0
        and pig.choose(
            "move", ["roll", "hold"], {"banked": pig.banked, "points": pig.points, "turn": pig.turn}
        )
        == 1
    )
    die = 0 if holds else pig.dice.randi_range(1, 6)
    if die > 1:
        pig.points += die
    else:
        pig.banked += pig.points if holds else 0
        pig.points = 0
        pig.turn += 1
    if pig.banked + pig.points >= game.GOAL or pig.turn == game.TURNS:
        pig.finish(pig.turn < game.TURNS)


MODEL = Model(Game, Pig, start=start, step=step)
