"""Outcomes grouped by a tag, such as a generated world's seed.

No number of lost runs proves that a world cannot be won. So a world is called UNWINNABLE only when
it was never won, in so many runs that a win rate of `WINNABLE` is ruled out.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Literal, TypedDict

from balance_lab.plan.cells import Cell, CellKey, cell_key
from balance_lab.sampling.judging import require_reported
from balance_lab.sampling.tally import Tally
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.rates import wilson

WINNABLE = 0.10


class Group(CellKey):
    """One value of the tag on one level.

    The key, `n`, the rate and its interval are those of the level's strongest cell that met it.
    Cells share seeds, so their runs cannot be pooled into one interval.
    """

    value: str
    status: Literal["WON", "NOT_WON_YET", "UNWINNABLE"]
    n: int
    win_rate: float
    win_rate_ci_low: float
    win_rate_ci_high: float
    wins_in_any_cell: int
    first_run: int


class Grouping(TypedDict):
    """The runs grouped by the values of one tag."""

    tag: str
    winnable_rate: float
    runs_to_rule_out: int  # of one value in one cell, all lost, for it to be UNWINNABLE
    unfinished: int  # runs that belong to no group, as they have no tags
    groups: list[Group]


def group_outcomes(tag: str, tallies: Mapping[Cell, Tally]) -> Grouping:
    if any(tally.finished for tally in tallies.values()):
        known = {
            name for t in tallies.values() for name in t.tag_names if name != tag or t.group_runs
        }
        require_reported("tag", tag, known)
    wins: defaultdict[str, Counter[str]] = defaultdict(Counter)
    strongest: dict[tuple[str, str], Cell] = {}
    unfinished: Counter[str] = Counter()
    for cell in sorted(tallies, key=lambda cell: -tallies[cell].wins):
        wins[cell.level].update(tallies[cell].group_wins)
        unfinished[cell.level] += tallies[cell].unfinished
        for value in tallies[cell].group_runs:
            strongest.setdefault((cell.level, value), cell)
    # Bonferroni: the chance of misnaming any group that is WINNABLE or better is ALPHA at most.
    needed = math.ceil(math.log(ALPHA / max(1, len(strongest))) / math.log(1 - WINNABLE))

    groups = []
    for (level, value), cell in strongest.items():
        tally = tallies[cell]
        n, won = tally.group_runs[value], wins[level][value]
        rate = wilson(tally.group_wins[value], n)
        # An unfinished run may have been this group's, and a win.
        ruled_out = n >= needed and not unfinished[level]
        group: Group = {
            **cell_key(cell),
            "value": value,
            "status": "WON" if won else "UNWINNABLE" if ruled_out else "NOT_WON_YET",
            "n": n,
            "win_rate": rate.estimate,
            "win_rate_ci_low": rate.low,
            "win_rate_ci_high": rate.high,
            "wins_in_any_cell": won,
            "first_run": tally.group_first_run[value],
        }
        groups.append(group)
    levels = {level: index for index, level in enumerate(dict.fromkeys(c.level for c in tallies))}
    groups.sort(key=lambda g: (levels[g["session_id"]], g["win_rate"], -g["n"], g["value"]))
    return Grouping(
        tag=tag,
        winnable_rate=WINNABLE,
        runs_to_rule_out=needed,
        unfinished=unfinished.total(),
        groups=groups,
    )
