"""Finds the inputs that a career changes and the game ignores, such as a misspelt upgrade."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from balance_lab.lab.lab import Lab
from balance_lab.notices import notice
from balance_lab.plan.career import PlayerProfile
from balance_lab.plan.cells import Cell
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import Sample
from balance_lab.studies.career.rules import Rules

# On the first level and the last. Most inputs show in the first few runs.
RUNS = (2, 30)
NAMES_SHOWN = 8
RICH = 1000  # a balance that a run is given


def warn_of_ignored_inputs(lab: Lab, rules: Rules, players: Iterable[PlayerProfile]) -> None:
    """Careers would otherwise buy upgrades that do nothing, and look as if they had worked."""
    player = max(players, key=lambda one: one.spend_share)
    levels = dict.fromkeys([rules.levels[0], rules.levels[-1]])
    cells = [CellSubject.of(lab.plan, Cell(at, player.style, player.input_model)) for at in levels]
    changes: dict[str, dict[str, Any]] = {"": {}}
    changes |= {name: {name: value} for name, value in _at_their_highest(rules).items()}
    variants = {
        name: [cell.varied(name, {**rules.base_inputs, **change}) for cell in cells]
        for name, change in changes.items()
    }
    sample = Sample(lab, chain(*variants.values()), "search")
    unseen = [name for name in variants if name]
    for runs in RUNS:
        if unseen:
            sample.play_to({one: runs for name in ("", *unseen) for one in variants[name]})
            if not any(sample.tallies[one].finished for one in variants[""]):
                return  # the careers will say why
            usual = sample.digests(variants[""])
            unseen = [name for name in unseen if sample.digests(variants[name]) == usual]
    if unseen:
        names = [f"'{name}'" for name in unseen]
        more = f" and {len(names) - NAMES_SHOWN} more" * (len(names) > NAMES_SHOWN)
        message = (
            f"{', '.join(names[:NAMES_SHOWN])}{more} changed none of {len(cells) * RUNS[-1]} "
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
    highest |= {one.input: RICH for one in rules.career.currency.values() if one.input}
    paying = [*rules.mode_pay, rules.reset and rules.reset.gain]
    for one in rules.currencies:
        paying += [one.pay, one.replay_pay, one.first_clear, one.upkeep]
    used = {name for amount in paying if amount for name in amount.needs}
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in highest.items()
        if name not in used and value != rules.base_inputs.get(name)
    }
