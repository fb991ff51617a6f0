"""A card duel. The best card depends on both healths, the foe's next blow and the hero's charge."""

from enum import IntEnum

from balance_lab.model import Data, Model, Pool, Record, Run, Stream, capacity, kernel, metric


class Card(IntEnum):
    STRIKE = 0
    GUARD = 1
    CHARGE = 2
    GAMBLE = 3


class Game(Data):
    HERO_HP: int
    FOE_HP: int


class Option(Record):
    name: Card
    risk: float


class Duel(Run):
    dice: Stream
    hand: Pool[Option] = capacity(4)
    hp: int
    foe: int
    charge: int
    progress: float = metric()


@kernel
def start(game, duel):
    duel.hp, duel.foe = game.HERO_HP, game.FOE_HP
    for card in (Card.STRIKE, Card.GUARD, Card.CHARGE, Card.GAMBLE):
        option = duel.hand.add()
        option.name, option.risk = card, 0.5 if card == Card.GAMBLE else 0.0


@kernel
def step(game, duel):
    blow = (1, 4, 8)[duel.dice.randi_range(0, 2)]
    card = duel.choose(
        "card", duel.hand, {"hp": duel.hp, "foe": duel.foe, "blow": blow, "charge": duel.charge}
    )
    luck = duel.dice.randi_range(0, 2)
    if card == Card.STRIKE:
        duel.foe -= 2 + luck + 5 * duel.charge
        duel.charge = 0
    elif card == Card.GUARD:
        blow = 1
    elif card == Card.CHARGE:
        duel.charge = min(duel.charge + 1, 2)
    elif luck == 0:
        duel.foe -= 10
    duel.hp -= blow
    if duel.foe <= 0 or duel.hp <= 0:
        duel.progress = 1 - max(duel.foe, 0) / game.FOE_HP
        duel.finish(duel.foe <= 0)


MODEL = Model(Game, Duel, start=start, step=step)
