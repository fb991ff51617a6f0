"""What each player plays next: the frontier level, an old level again, or a mode."""

import numpy as np

from balance_lab.studies.career.amounts import Indexes, Seeds
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.saves import Saves, uniform


def open_levels(rules: Rules, saves: Saves, rows: Indexes, mode: int) -> Indexes:
    """How many of a mode's levels each player may play again: those cleared, if it is unlocked."""
    cleared = np.searchsorted(rules.mode_levels[mode], saves.cleared[rows])
    return cleared * saves.meets(rows, rules.mode_requires[mode])


def choose_runs(rules: Rules, saves: Saves, rows: Indexes, seeds: Seeds) -> tuple[Indexes, Indexes]:
    """The positions of the level and of the mode, where mode 0 is the campaign."""
    cleared = saves.cleared[rows]
    level, mode = np.minimum(cleared, len(rules.levels) - 1), np.zeros(len(rows), np.intp)
    least = {name: column[level] for name, column in rules.level_requires.items()}
    can_advance = (cleared == level) & saves.meets(rows, least)
    free = np.flatnonzero((cleared > 0) & (saves.just_lost[rows] | ~can_advance))
    who, seeds = rows[free], seeds[free]
    kind, others = saves.kind[who], range(1, len(rules.modes))
    counts = np.array([cleared[free], *(open_levels(rules, saves, who, one) for one in others)])
    modes_so_far = np.cumsum(counts[1:] > 0, axis=0)
    open_modes = (counts[1:] > 0).sum(axis=0)

    retry = saves.habit("retry")[kind] * can_advance[free]
    replay, side = saves.habit("replay")[kind], saves.habit("mode")[kind] * (open_modes > 0)
    total = retry + replay + side
    roll = uniform(seeds, "activity") * total
    # A player with no wish that can be met retries if they can, and else replays.
    stays = np.where(total > 0, roll < retry, can_advance[free])
    picked = np.zeros(len(free), np.intp)
    if len(others):
        nth = (uniform(seeds, "mode") * open_modes).astype(np.intp)
        picked = ((modes_so_far <= nth).sum(axis=0) + 1) * ((side > 0) & (roll >= retry + replay))
    choices = counts[picked, np.arange(len(free))]
    place, at_random = choices - 1, (saves.habit("replays") == "any")[kind]
    if at_random.any():
        place = np.where(at_random, (uniform(seeds, "level") * choices).astype(np.intp), place)
    for position, levels in enumerate(rules.mode_levels):
        goes = ~stays & (picked == position)
        level[free[goes]], mode[free[goes]] = levels[place[goes]], position
    return level, mode
