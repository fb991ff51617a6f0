"""A prestige reset: the player gives up their progress for a currency that lasts."""

import numpy as np

from balance_lab.studies.career.amounts import Amount, Floats, Indexes, Mask
from balance_lab.studies.career.flows import Flow
from balance_lab.studies.career.rules import CARRY, LEVELS, Reset, Rules
from balance_lab.studies.career.saves import Saves
from balance_lab.studies.career.shop import Shop


def reset_if_due(rules: Rules, saves: Saves, shop: Shop, rows: Indexes, flows: list[Flow]) -> Mask:
    """Says who has reset, and writes what it gave and took into `flows`."""
    if not (reset := rules.reset):
        return np.zeros(len(rows), np.bool_)
    gains = _gains(reset, saves, rows)
    resets, keeps = gains > 0, reset.settings.keeps
    who = rows[resets]
    for index, (currency, flow) in enumerate(zip(rules.currencies, flows, strict=True)):
        balance, goes = saves.balances[index], resets & (currency.name not in keeps)
        if index == reset.currency:
            flow["wiped"], flow["reset_pay"] = np.zeros(len(rows)), gains
        else:
            flow["wiped"], flow["reset_pay"] = (
                balance[rows] * goes,
                np.where(goes, currency.start_balance, 0.0),
            )
        balance[rows] = balance[rows] - flow["wiped"] + flow["reset_pay"]
    if not len(who):
        return resets
    saves.resets[who] += 1
    saves.reset_pay[who] += gains[resets]
    saves.earned[who] = 0
    if LEVELS not in keeps:
        progress = (saves.cleared, saves.is_cleared, saves.frontier_wins, saves.just_lost)
        for column in (*progress, saves.best_grade, saves.grades):
            column[who] = 0
    for name, track in rules.tracks.items():
        if name not in keeps:
            saves.totals[name][who], saves.inputs[name][who] = 0, track.first
    if CARRY not in keeps:
        saves.has_carried[who] = False
        for held in saves.carried.values():
            held[who] = 0
    shop.wipe(who, keeps)
    return resets


def _gains(reset: Reset, saves: Saves, rows: Indexes) -> Floats:
    """0 for a player who may not reset yet, or would rather wait."""
    places = np.flatnonzero(saves.resets[rows] < reset.settings.times)

    def of_those_left(amount: Amount) -> Floats:
        return amount(len(places), lambda name: saves.variable(name, rows[places]))

    for name, least in reset.requires.items():
        places = places[saves.variable(name, rows[places]) >= of_those_left(least)]
    gains = np.zeros(len(rows))
    gains[places] = of_those_left(reset.gain)
    return gains * (gains >= np.maximum(reset.settings.growth * saves.reset_pay[rows], 1))
