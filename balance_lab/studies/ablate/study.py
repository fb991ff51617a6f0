"""What each item of a loadout's lists does to the targets: paired runs with it and without."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any, NotRequired, TypeAlias, cast

from balance_lab.errors import BalanceLabError, check_count, suggest
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE
from balance_lab.runners.base import Outcomes
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.judging import require_reported
from balance_lab.sampling.pairing import PairedRuns, resampled
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import sample_until_decided
from balance_lab.sampling.unfinished import refuse_broken
from balance_lab.stats.looks import AlphaBudget, FixedLooks, SequentialLooks, StoppingRule
from balance_lab.stats.means import MIN_SEQUENTIAL_RUNS
from balance_lab.stats.verdicts import EQUIVALENCE_ALPHA, Rule, alpha_at
from balance_lab.studies.ablate.judging import AblatedItem, judge_item

FIRST_RUNS = 1000
MAX_RUNS = 100_000  # of the first look
TOLERANCE = 0.03

Item: TypeAlias = tuple[str, str]  # a list, and one item of it


class AblateResult(PlayHeader):
    """What each item does to the win rate and the other targets."""

    tolerance: float
    verdict_rule: NotRequired[Rule]  # the sign-off rule, where an older result lacks it
    looks: list[int]
    items: list[AblatedItem]
    defaults_used: list[str]


@study
def ablate(
    lab: Lab,
    *,
    lists: Sequence[str] | None = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
    tolerance: float = TOLERANCE,
    rule: str | None = None,
) -> AblateResult:
    """Judge each item of the loadouts' list inputs, or of those named in `lists`.

    `runs` is the first of five looks. An undecided item gets twice as many at each. By the
    sequential rule it is the most.
    """
    if not 0 < tolerance < 0.5:
        raise BalanceLabError(
            f"the tolerance must lie between 0 and 0.5, not {tolerance}",
            hint="Write 3 points of win rate as 0.03.",
        )
    lab, most = lab.judging(rule), runs
    runs = FIRST_RUNS if runs is None else runs
    check_count("runs", runs, MAX_RUNS)
    looks: StoppingRule = FixedLooks(runs)
    if lab.is_sequential:
        looks = SequentialLooks(most or looks.sizes[-1], MIN_SEQUENTIAL_RUNS)
    alpha = looks.alpha(AlphaBudget(EQUIVALENCE_ALPHA))
    at_look = partial(alpha_at, rule=lab.signoff_rule, alpha=alpha)
    cells = lab.plan.cells(lab.data, levels, styles, inputs, loadouts)
    variants = _variants(lab, cells, [lists] if isinstance(lists, str) else lists)
    targets = {c: [one for one in lab.plan.targets_for(c) if one.metric != WIN_RATE] for c in cells}
    pairs = {
        one: PairedRuns(resampled(targets[one.cell]))
        for group in variants.values()
        for one in group
    }
    by_item: dict[Item, dict[CellSubject, PairedRuns]] = {}
    for one, paired in pairs.items():
        by_item.setdefault(cast(Item, one.variant), {})[one] = paired
    whole: dict[int, Outcomes] = {}  # the blocks of the cell in hand, with nothing taken out
    judged: dict[Item, AblatedItem] = {}

    def collect(block: Block[CellSubject]) -> None:
        refuse_broken(lab)
        if block.key in variants:
            whole[block.first_run] = block.outcomes
        else:
            pairs[block.key].add(block.outcomes, whole[block.first_run])

    def with_their_cells(pending: Collection[CellSubject]) -> Iterator[CellSubject]:
        """A cell's whole loadout is played once, before all of its variants."""
        for cell, group in variants.items():
            if left := [one for one in group if one in pending]:
                yield from (cell, *left)

    def undecided(played: list[CellSubject]) -> Iterator[CellSubject]:
        whole.clear()
        if known := {name for paired in pairs.values() for name in paired.reported}:
            for target in (one for of_cell in targets.values() for one in of_cell):
                require_reported("metric", target.metric, known, target.place)
        pending: set[CellSubject] = set()
        for key in dict.fromkeys(cast(Item, one.variant) for one in played if one in pairs):
            of_item = [(one.cell, targets[one.cell], pairs[one]) for one in by_item[key]]
            judged[key], wanted = judge_item(*key, of_item, at_look, tolerance)
            pending.update(compress(by_item[key], wanted))
        # One that has stopped stays so, even if the effect that stopped it is in doubt again.
        return with_their_cells(pending.intersection(played))

    rules = dict.fromkeys(with_their_cells(pairs), looks)
    sample_until_decided(Sample(lab, rules, collect=collect), rules, undecided, "Playing items")
    for name, count in Counter(name for name, _ in by_item).items():
        # One dead item is a finding. A list of them is more often a bot that never looks at it.
        of_list = (of.values() for key, of in by_item.items() if key[0] == name)
        if count > 1 and not any(paired.changed for group in of_list for paired in group):
            message = f"no item of '{name}' changed any run: does the game read that input?"
            lab.notify(notice("INPUT_IGNORED", message))
    return {
        **lab.play_header("ablate"),
        "tolerance": tolerance,
        "verdict_rule": lab.signoff_rule,
        "looks": list(looks.sizes),
        "items": [judged[key] for key in by_item],
        "defaults_used": defaults_used(lab),
    }


def _variants(
    lab: Lab, cells: Sequence[Cell], asked: Sequence[str] | None
) -> dict[CellSubject, list[CellSubject]]:
    """Each cell without each of its items. Every copy of an item is taken out together."""
    variants: dict[CellSubject, list[CellSubject]] = {}
    known: dict[str, None] = {}
    for cell in cells:
        whole = CellSubject.of(lab.plan, cell).varied(None, {})
        for name, items in lab.setup(cell).inputs.items():
            for label in dict.fromkeys(map(_label, items)) if isinstance(items, list) else ():
                known[name] = None
                if not asked or name in asked:
                    rest = {name: [item for item in items if _label(item) != label]}
                    variants.setdefault(whole, []).append(whole.varied((name, label), rest))
    if not known:
        raise BalanceLabError(
            "no loadout of these cells has a list with an item to take out",
            hint='Give a loadout one in the plan: inputs = { cards = ["bash", "cleave"] }.',
        )
    for name in asked or ():
        if name not in known:
            raise BalanceLabError(
                f"no loadout of these cells has a list '{name}'", hint=suggest(name, known)
            )
    return variants


def _label(item: Any) -> str:
    return item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, sort_keys=True)
