"""Notices for a verdict that may be about the trained players, and not about the game."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import cast

from balance_lab.format import amount, measure_name
from balance_lab.learning.players import Players
from balance_lab.notices import Notice, notice
from balance_lab.plan.targets import Target
from balance_lab.sampling.documents import measure_key
from balance_lab.sampling.judging import judge_target
from balance_lab.sampling.tally import Tally
from balance_lab.stats.interval import Interval

FEWEST_PRACTICE_RUNS = 100  # of each player at each level


def lack_of_practice(
    key: Mapping[str, str], targets: Iterable[Target], tally: Tally, players: Players
) -> Iterator[Notice]:
    """Only where they lose too often, since more practice would not make them win less."""
    practice = players.total_runs // (len(players.each) * max(len(players.lessons), 1))
    if practice < FEWEST_PRACTICE_RUNS and any(
        one.hard and judge_target(tally, one, "search").verdict == "TOO_HARD" for one in targets
    ):
        message = (
            f"the players have had about {practice} training runs of each level, so it may be "
            "too hard only for them. Give them more: `balance_lab train --resume`."
        )
        yield cast(Notice, {**notice("PLAYERS_UNPRACTISED", message), **key})


def disagreements(
    key: Mapping[str, str], targets: Iterable[Target], tally: Tally
) -> Iterator[Notice]:
    """Two players disagree if an edge of a band lies between them, and so does more than luck."""
    for target in (one for one in targets if one.hard):
        each = [judge_target(own, target, "search") for own in tally.by_player.values()]
        known = sorted(one.interval for one in each if one.n)
        if any(_disagree(target, *pair) for pair in combinations(known, 2)):
            low, high = (amount(known[at].estimate, target.statistic) for at in (0, -1))
            name = measure_name(measure_key(target))
            message = (
                f"players that were trained apart give different verdicts: {name}, from {low} "
                f"to {high}. More training may bring them together: `balance_lab train --resume`."
            )
            yield cast(Notice, {**notice("PLAYERS_DISAGREE", message), **key})


def _disagree(target: Target, lower: Interval, higher: Interval) -> bool:
    bottom, top = target.band
    sides = {(one.estimate < bottom, one.estimate > top) for one in (lower, higher)}
    return len(sides) > 1 and lower.high < higher.low
