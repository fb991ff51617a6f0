"""The order of purchases that gets a player to the goal soonest, found by playing careers.

An order is a number for each offer, and the lowest on offer is bought first. The search is the
cross-entropy method: draw orders, play them on shared luck, and move towards the quickest.
"""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from balance_lab.lab.lab import Lab
from balance_lab.notices import notice
from balance_lab.plan.career import PlayerProfile
from balance_lab.runners.seeds import mix, name_key, run_seeds
from balance_lab.stats.interval import Interval
from balance_lab.studies.career.amounts import Floats, Seeds
from balance_lab.studies.career.career_log import CareerLog, career_seeds
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.resampling import Figure, Resampler, divide, figure
from balance_lab.studies.career.rules import Rules

ROUNDS = 13  # and two rounds' worth of careers for the final
RIVALS = 25  # orders that meet the same luck
ELITE = 0.2
SPREAD, STEP = 0.5, 0.7
FINALISTS = 10


class Shopping(TypedDict):
    """A learned order, against buying the cheapest first. Both were played on the same luck."""

    goal: str
    order: list[str]  # of the lasting items, as most careers bought them
    reached_share: float  # of careers. One that never got there counts as [career] minutes
    minutes: Figure  # to the goal, as a mean
    cheapest_reached_share: float
    cheapest_minutes: Figure
    ratio: Figure  # how many times as long the cheapest first takes


def tastes_of(lab: Lab, rules: Rules, players: Sequence[PlayerProfile]) -> Floats | None:
    """A row for each, for `Shop`. An order is learned once in a study, on the lab's own game."""
    if not any(one.learns for one in players) or not rules.offers:
        return None
    if rules.data.overrides != lab.data.overrides:
        message = (
            "the order of purchases was learned without this what-if, and players may find a "
            "better one. `career --set` learns it afresh."
        )
        lab.notify(notice("PLAYERS_NOT_ADAPTED", message))
    # The hash is only of what the plan reads, and a bot plays more.
    rows, game = [], (lab.plan.project, lab.data.hash, *lab.overrides.items())
    for player in players:
        if player.learns and (key := (player, game)) not in lab.log.orders:
            lab.log.orders[key] = _learn(CareerPlayer(lab, lab.data), player)
        order = lab.log.orders[player, game] if player.learns else {}
        rows.append([order.get(offer.name, len(order)) for offer in rules.offers])
    return np.array(rows, np.float64)


def _learn(career_player: CareerPlayer, player: PlayerProfile) -> dict[str, int]:
    lab, rules, name = career_player.lab, career_player.rules, f"shopping/{player.label}"
    random, size = np.random.default_rng(mix(lab.seed, name_key(name)) % 2**63), len(rules.offers)
    each = rules.career.training_careers // (ROUNDS + 2)
    rivals = min(RIVALS, each)
    lucks, heats = each // rivals, max(2 * each // FINALISTS, 1)
    seeds = run_seeds(lab.seed, "train", name, 0, ROUNDS * lucks + heats)
    cheapest = _places(np.array([offer.price for offer in rules.offers]))
    centre, spread, centres = cheapest, np.full(size, SPREAD), []
    with lab.monitor.task(f"Learning to shop as {player.label}", ROUNDS + 1) as advance:

        def race(orders: Floats, luck: Seeds) -> Floats:
            """`orders` has as many for each seed, and so has what it gives."""
            own = np.repeat(luck, orders.shape[1])
            log = CareerLog(career_player, player, own, orders.reshape(-1, size), to_goal=True)
            advance(1)
            return _delays(log).reshape(orders.shape[:2])

        for luck in np.split(seeds[heats:], ROUNDS):
            orders = random.normal(centre, spread, (lucks, rivals, size))
            best = race(orders, luck).argsort(axis=1, kind="stable")[
                :, : round(ELITE * rivals) or 1
            ]
            elite = np.take_along_axis(orders, best[:, :, None], axis=1)
            # About the old centre, so that the spread holds while the centre is still moving.
            spread += STEP * (np.sqrt(np.square(elite - centre).mean(axis=(0, 1))) - spread)
            centre = centre + STEP * (elite.mean(axis=(0, 1)) - centre)
            centres.append(centre)
        # The habits come first, so that they win a tie.
        finalists = [
            cheapest,
            np.arange(size),
            *centres[:-4:-1],
            *elite.swapaxes(0, 1).reshape(-1, size),
        ]
        final = np.array(finalists[:FINALISTS], np.float64)
        winner = final[race(np.tile(final, (heats, 1, 1)), seeds[:heats]).mean(axis=0).argmin()]
    return {rules.offers[offer].name: at for at, offer in enumerate(winner.argsort(kind="stable"))}


def _places(values: Floats) -> Floats:
    """From 0 to 1, in their order."""
    places: Floats = values.argsort(kind="stable").argsort() / len(values)
    return places


def _delays(log: CareerLog) -> Floats:
    """The minutes to the goal. Each step that a career fell short counts as a whole career."""
    steps = log.goal_minutes
    missed = np.isinf(steps).sum(axis=1) + log.careers.spoilt * steps.shape[1]
    delays: Floats = missed * log.rules.horizon + np.where(np.isinf(steps), 0, steps).max(axis=1)
    return delays


def against_the_cheapest(
    career_player: CareerPlayer, log: CareerLog, bootstrap: Resampler
) -> tuple[Interval, Shopping]:
    """On the careers that are reported, which had no part in the learning."""
    rules, player = log.rules, log.player
    seeds = career_seeds(career_player.lab, player, range(log.size))
    naive = CareerLog(career_player, player._replace(buys="cheapest"), seeds, to_goal=True)
    ends = [one.goal_minutes.max(axis=1) for one in (log, naive)]
    own, other = (bootstrap.total(np.minimum(one, rules.horizon)) / log.size for one in ends)
    ratio = bootstrap.interval(divide(other, own))
    medians = np.quantile(log.bought_minute, 0.5, axis=0, method="inverted_cdf")
    places = log.bought_turn.argsort(axis=1, kind="stable").argsort(axis=1).mean(axis=0)
    bought = [at for at in places.argsort(kind="stable") if np.isfinite(medians[at])]
    return ratio, Shopping(
        goal=rules.career.goal,
        order=[rules.offers[at].name for at in bought if rules.offers[at].is_lasting],
        reached_share=float(np.isfinite(ends[0]).mean()),
        minutes=figure(bootstrap.interval(own)),
        cheapest_reached_share=float(np.isfinite(ends[1]).mean()),
        cheapest_minutes=figure(bootstrap.interval(other)),
        ratio=figure(ratio),
    )
