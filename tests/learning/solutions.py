"""Exact answers for the games in `games/`, by dynamic programming."""

import functools

# Published, and recomputed: the chance of winning with best play, and with a coin toss.
PIG = (0.6623, 0.0767)
SECRETARY = (0.3987, 0.1762)


def duel(hero_hp=14, foe_hp=26, cards=range(4)):
    def solve(decide):
        @functools.cache
        def value(hp, foe, charge):
            if foe <= 0 or hp <= 0:
                return float(foe <= 0)
            return mean([decide(worths(hp, foe, charge, blow)) for blow in (1, 4, 8)])

        def worths(hp, foe, charge, blow):
            each = [
                mean([value(hp - blow, foe - 2 - luck - 5 * charge, 0) for luck in range(3)]),
                value(hp - 1, foe, charge),
                value(hp - blow, foe, min(charge + 1, 2)),
                mean([value(hp - blow, foe - hit, charge) for hit in (10, 0, 0)]),
            ]
            return [each[card] for card in cards]

        return value(hero_hp, foe_hp, 0)

    return solve(max), solve(mean)


def mean(values):
    return sum(values) / len(values)


def pig_holding_at(enough, goal=50, turns=6):
    @functools.cache
    def value(banked, points, turn):
        if banked + points >= goal or turn == turns:
            return float(turn < turns)
        if points >= enough:
            return value(banked + points, 0, turn + 1)
        rolls = [value(banked, points + die, turn) for die in range(2, 7)]
        return mean([value(banked, 0, turn + 1), *rolls])

    return value(0, 0, 0)
