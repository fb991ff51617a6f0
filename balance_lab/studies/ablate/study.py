"""What each item of a loadout's lists does to the win rate: paired runs with it and without."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError, check_count, suggest
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell
from balance_lab.plan.plan import Choice
from balance_lab.runners.base import Outcomes
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.pairing import LOST, UNFINISHED, WON, PairedRuns
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import sample_until_decided
from balance_lab.sampling.unfinished import refuse_broken
from balance_lab.stats.looks import AlphaBudget, FixedLooks
from balance_lab.stats.verdicts import EQUIVALENCE_ALPHA, equivalence

FIRST_RUNS = 1000
MAX_RUNS = 100_000  # of the first look
TOLERANCE = 0.03

Item: TypeAlias = tuple[str, str]  # a list, and one item of it
ItemVerdict: TypeAlias = Literal["NO_EFFECT", "HELPS", "HURTS", "MIXED", "INCONCLUSIVE"]


class AblatedCell(TypedDict):
    """One cell with an item and without it."""

    session_id: str
    style: str
    input_model: str
    loadout_id: str
    n: int  # pairs of runs
    timed_out: int  # pairs in which either run did
    win_rate: float | None  # of the finished runs
    win_rate_without: float | None
    diff: float | None  # with the item, minus without it
    diff_ci_low: float
    diff_ci_high: float
    verdict: ItemVerdict


class AblatedItem(TypedDict):
    """The verdict on one item, over all of its cells."""

    list: str
    item: str
    verdict: ItemVerdict
    reason: str  # why it is inconclusive, or else empty
    cells: list[AblatedCell]


class AblateResult(PlayHeader):
    """What each item does to the win rate."""

    tolerance: float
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
) -> AblateResult:
    """Judge each item of the loadouts' list inputs, or of those named in `lists`.

    `runs` is the first of five looks. An undecided item gets twice as many at each.
    """
    if not 0 < tolerance < 0.5:
        raise BalanceLabError(
            f"the tolerance must lie between 0 and 0.5, not {tolerance}",
            hint="Write 3 points of win rate as 0.03.",
        )
    runs = FIRST_RUNS if runs is None else runs
    check_count("runs", runs, MAX_RUNS)
    looks = FixedLooks(runs)
    alpha = looks.alpha(AlphaBudget(EQUIVALENCE_ALPHA))
    cells = lab.plan.cells(lab.data, levels, styles, inputs, loadouts)
    variants = _variants(lab, cells, [lists] if isinstance(lists, str) else lists)
    pairs = {one: PairedRuns() for group in variants.values() for one in group}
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

    def undecided(_: list[CellSubject]) -> Iterator[CellSubject]:
        whole.clear()
        judged.update({key: _judge(*key, of, alpha, tolerance) for key, of in by_item.items()})
        pending = {
            one
            for key, item in judged.items()
            for one, row in zip(by_item[key], item["cells"], strict=True)
            if item["verdict"] == row["verdict"] == "INCONCLUSIVE"
        }
        return with_their_cells(pending)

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
        "looks": list(looks.sizes),
        "items": list(judged.values()),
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


def _judge(
    name: str, label: str, pairs: Mapping[CellSubject, PairedRuns], alpha: float, tolerance: float
) -> AblatedItem:
    # One cell is enough to claim an effect, so the cells share alpha for that. The claim of none
    # needs every cell, which takes no correction.
    rows = [_row(one.cell, pairs[one], alpha, alpha / len(pairs), tolerance) for one in pairs]
    found = {row["verdict"] for row in rows}
    verdict: ItemVerdict = "INCONCLUSIVE"
    reason = ""
    if effects := found & {"HELPS", "HURTS"}:
        verdict = "MIXED" if len(effects) > 1 else effects.pop()
    elif "INCONCLUSIVE" in found:
        late = any(row["timed_out"] for row in rows if row["verdict"] == "INCONCLUSIVE")
        reason = "runs timed out" if late else "too near the tolerance for this many runs"
    elif all(_is_foregone(row, tolerance) for row in rows):
        reason = "these cells are nearly always won or always lost, with it or without"
    else:
        verdict = "NO_EFFECT"
    return {"list": name, "item": label, "verdict": verdict, "reason": reason, "cells": rows}


def _is_foregone(row: AblatedCell, tolerance: float) -> bool:
    """Whether the cell leaves an item no room to show what it is worth."""
    rates = [row["win_rate"] or 0.0, row["win_rate_without"] or 0.0]
    return max(rates) < tolerance or min(rates) > 1 - tolerance


def _row(
    cell: Cell, paired: PairedRuns, alpha: float, effect_alpha: float, tolerance: float
) -> AblatedCell:
    difference = paired.win_difference(alpha)
    verdict: ItemVerdict = "INCONCLUSIVE"
    if equivalence(difference, tolerance) == "PASS":
        verdict = "NO_EFFECT"
    elif equivalence(paired.win_difference(effect_alpha), tolerance) == "FAIL":
        verdict = "HELPS" if difference.low > 0 else "HURTS"
    n, finished = paired.n, int(paired.endings[:UNFINISHED, :UNFINISHED].sum())
    whole, without = _win_rate(paired.endings.sum(axis=0)), _win_rate(paired.endings.sum(axis=1))
    return {
        "session_id": cell.level,
        "style": cell.style,
        "input_model": cell.input_model,
        "loadout_id": cell.loadout_id,
        "n": n,
        "timed_out": n - finished,
        "win_rate": whole,
        "win_rate_without": without,
        "diff": difference.estimate if finished else None,
        "diff_ci_low": difference.low,
        "diff_ci_high": difference.high,
        "verdict": verdict,
    }


def _win_rate(endings: NDArray[np.int64]) -> float | None:
    finished = int(endings[WON] + endings[LOST])
    return int(endings[WON]) / finished if finished else None
