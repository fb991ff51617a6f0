"""Finds the inputs that a career changes and the game ignores, such as a misspelt upgrade."""

from typing import Any

from balance_lab.notices import notice
from balance_lab.plan.career import PlayerProfile
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch, Status
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.outcome_digest import endings_digest
from balance_lab.sampling.variants import with_inputs
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.rules import Rules

# On the first level and the last. Most inputs show in the first few runs.
RUNS = ((0, 2), (2, 30))
NAMES_SHOWN = 8


def warn_of_ignored_inputs(career_player: CareerPlayer, player: PlayerProfile) -> None:
    """Careers would otherwise buy upgrades that do nothing, and look as if they had worked."""
    lab, rules = career_player.lab, career_player.rules
    levels = dict.fromkeys([rules.levels[0], rules.levels[-1]])
    fresh = [
        with_inputs(lab.setup(Cell(level, player.style, player.input_model)), rules.base_inputs)
        for level in levels
    ]
    unseen = _at_their_highest(rules)
    for start, stop in RUNS:
        if not unseen:
            return
        changes = [{}, *({name: value} for name, value in unseen.items())]
        batch = Batch.of(
            [
                (with_inputs(one, change), run_seeds(lab.seed, "search", one.level, start, stop))
                for change in changes
                for one in fresh
            ]
        )
        outcomes, size = lab.play(rules.data, batch), len(fresh) * (stop - start)
        career_player.total_runs += len(batch)
        if (outcomes.status[:size] != Status.FINISHED).all():
            return  # the careers will say why
        usual, *others = (
            endings_digest(outcomes.rows(row, row + size)) for row in range(0, len(batch), size)
        )
        alike = zip(unseen.items(), others, strict=True)
        unseen = dict(item for item, digest in alike if digest == usual)
    if unseen:
        names = [f"'{name}'" for name in unseen]
        more = f" and {len(names) - NAMES_SHOWN} more" * (len(names) > NAMES_SHOWN)
        message = (
            f"{', '.join(names[:NAMES_SHOWN])}{more} changed none of {len(fresh) * RUNS[-1][1]} "
            "runs, even when fully upgraded. Does the model or bot read each as an input?"
        )
        lab.notify(notice("INPUT_IGNORED", message))


def _at_their_highest(rules: Rules) -> dict[str, Any]:
    """Without those that set what a run pays, which matter even if no run reads them."""
    highest: dict[str, Any] = dict(rules.base_inputs)
    for offer in sorted(rules.offers, key=lambda offer: offer.price):
        highest |= {name: highest[name] + more for name, more in offer.adds.items() if more}
        if offer.equips:
            highest[offer.equips] = offer.row_id
    highest |= {name: track.first + len(track.totals) for name, track in rules.tracks.items()}
    paying = [rules.pay, rules.replay_pay, rules.first_clear, rules.upkeep, *rules.mode_pay]
    used = {name for amount in paying if amount for name in amount.needs}
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in highest.items()
        if name not in used and value != rules.base_inputs.get(name)
    }
