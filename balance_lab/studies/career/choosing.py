"""What each player plays next: the frontier level, an old level again, or a mode."""

import numpy as np

from balance_lab.runners.seeds import mix_many
from balance_lab.studies.career.amounts import Indexes, Mask, Seeds
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.saves import Saves, uniform


def choose_frontier(rules: Rules, saves: Saves, rows: Indexes) -> None:
    """The level that each player means to clear next. One with a win towards it stays there."""
    if rules.graph.is_line:
        saves.frontier[rows] = saves.cleared[rows]
        return
    rows = rows[saves.frontier_wins[rows] == 0]
    opened = rules.graph.opened(saves.is_cleared[rows])
    ready = opened.copy()
    for name, least in rules.level_requires.items():
        ready &= saves.variable(name, rows)[:, None] >= least
    opened = np.where(ready.any(axis=1, keepdims=True), ready, opened)
    at_random = (saves.habit("route") == "random")[saves.kind[rows]]
    roll = uniform(mix_many(saves.seeds[rows], saves.runs[rows]), "route") * at_random
    saves.frontier[rows] = _nth(opened, (roll * opened.sum(axis=1)).astype(np.intp))


def _nth(flags: Mask, places: Indexes) -> Indexes:
    """In each row, where the true one of that place lies. Past the end where there is none."""
    found: Indexes = (np.cumsum(flags, axis=1) <= places[:, None]).sum(axis=1)
    return found


def open_levels(rules: Rules, saves: Saves, rows: Indexes, mode: int) -> Indexes:
    """How many of a mode's levels each player may play again: those cleared, if it is unlocked."""
    levels = rules.mode_levels[mode]
    if rules.graph.is_line:
        cleared = np.searchsorted(levels, saves.cleared[rows])
    else:
        cleared = saves.is_cleared[rows][:, levels].sum(axis=1)
    counts: Indexes = cleared * saves.meets(rows, rules.mode_requires[mode])
    return counts


def choose_runs(rules: Rules, saves: Saves, rows: Indexes, seeds: Seeds) -> tuple[Indexes, Indexes]:
    """The positions of the level and of the mode, where mode 0 is the campaign."""
    cleared = saves.cleared[rows]
    frontier = saves.frontier[rows]
    level, mode = np.minimum(frontier, len(rules.levels) - 1), np.zeros(len(rows), np.intp)
    least = {name: column[level] for name, column in rules.level_requires.items()}
    can_advance = (frontier == level) & saves.meets(rows, least)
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
        nth = place[goes]
        if not rules.graph.is_line:
            nth = _nth(saves.is_cleared[who[goes]][:, levels], nth)
        level[free[goes]], mode[free[goes]] = levels[nth], position
    return level, mode
