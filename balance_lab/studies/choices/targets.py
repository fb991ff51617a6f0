"""The plan's limits on worth, as one subject for each option that they cover."""

import math
from collections.abc import Collection
from dataclasses import replace

from balance_lab.errors import suggest
from balance_lab.lab.lab import Lab
from balance_lab.learning.players import Option
from balance_lab.plan.choices import SECTION, choice_cells
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import Target
from balance_lab.stats.looks import FixedLooks
from balance_lab.studies.choices.census import Census, even, turns
from balance_lab.studies.choices.trial import WORTH, Trial, ban
from balance_lab.studies.choices.universe import learned_options, missing_rows

# An option that is worth the least limit, 3 points, is all but sure to be offered in this many.
CENSUS_RUNS = 300
FIRST_LOOK = 500


def worth_targets(lab: Lab, offered: Collection[Option]) -> dict[Option, Target]:
    """The lowest limit on each of these options that has one."""
    known = {*offered, *learned_options(lab.players), *missing_rows(lab.data, offered)}
    document = lab.plan.document
    targets: dict[Option, Target] = {}
    limits = sorted(enumerate(lab.plan.choices.target), key=lambda one: -one[1].max_worth)
    for index, limit in limits:
        at, decisions = (SECTION, "target", index), {decision for decision, _ in known}
        names = {name for decision, name in known if decision in (limit.decision or decisions)}
        for key, own in (("decision", decisions), ("option", names), ("exempt", names)):
            for name in (one for one in getattr(limit, key) if one not in own):
                message = f"no run had the {key.replace('exempt', 'option')} '{name}'"
                raise document.error((*at, key), message, suggest(name, sorted(own)))
        band = (-math.inf, float(limit.max_worth))
        target = Target(WORTH, "mean", band, place=document.place(*at), point=0.01)
        targets |= {option: target for option in offered if limit.covers(*option)}
    return targets


def option_subjects(lab: Lab, *asked: Choice) -> list[Trial]:
    """Their players do not adapt to the ban, which a search could not afford. That errs high."""
    if not lab.plan.choices.target:
        hint = "Limit what an option may be worth:\n[[choices.target]]\nmax_worth = 0.15"
        raise lab.plan.document.error((SECTION,), "the plan has no [[choices.target]]", hint)
    cells, census, preview = choice_cells(lab.plan, lab.data, *asked), Census(), lab.preview()
    batch = turns(lab, cells, "search", range(even(CENSUS_RUNS, cells)))
    with lab.monitor.task("Finding the options", len(batch)) as advance:
        census.play(preview, lab.data, batch, advance)
    census.require_choices(preview)
    first, targets = even(FIRST_LOOK, cells), worth_targets(lab, census.options)
    return [
        replace(ban(cells, option), targets=[target], replicates=first, looks=FixedLooks(first))
        for option, target in sorted(targets.items(), key=lambda one: one[0])
        if census.options[option].contested
    ]
