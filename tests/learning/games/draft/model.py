"""A draft. Each card that is taken adds its power to the chance of a win, in points.

The first card is far stronger than the rest, and the second does nothing. Players see only names.
"""

from balance_lab.model import Data, Model, Pool, Run, Stream, Table, capacity, kernel


class Card(Data):
    pass


class Game(Data):
    cards: Table[Card]
    IN_POOL: int
    PICKS: int
    BOMB: int
    DUD: int
    PLAIN: int


class Draft(Run):
    deal: Stream
    luck: Stream
    dealt: Pool[int] = capacity(3)
    hand: Pool[Card] = capacity(3)


@kernel
def start(game, draft):
    pass


@kernel
def step(game, draft):
    power = 0
    for _ in range(game.PICKS):
        draft.dealt.clear()
        draft.hand.clear()
        while len(draft.dealt) < 3:
            card = draft.deal.randi_range(0, game.IN_POOL - 1)
            if card not in draft.dealt:
                draft.dealt.append(card)
                draft.hand.append(game.cards[card])
        card = draft.dealt[draft.choose("card", draft.hand)]
        power += game.BOMB if card == 0 else game.DUD if card == 1 else game.PLAIN
        for _ in range(card):  # so that another pick meets other luck, as in a real game
            draft.luck.randi_range(0, 99)
    draft.finish(draft.luck.randi_range(0, 99) < power)


MODEL = Model(Game, Draft, start=start, step=step)
