"""Judges an item by what taking it out does: to the win rate first, then to each other target."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NotRequired, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from balance_lab.format import counted
from balance_lab.plan.cells import Cell
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import MeasureKey, measure_key
from balance_lab.sampling.pairing import LOST, WON, PairedRuns
from balance_lab.stats.means import MIN_VALUES_TO_PASS
from balance_lab.stats.verdicts import equivalence

ItemVerdict: TypeAlias = Literal["NO_EFFECT", "HELPS", "HURTS", "MIXED", "MOVES", "INCONCLUSIVE"]


class AblatedMeasure(MeasureKey):
    """A target's measure, with its `pairs`. HELPS is towards its band, MOVES within it."""

    pairs: int
    value: float | None
    value_without: float | None
    diff: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    verdict: ItemVerdict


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
    verdict: ItemVerdict  # by the win rate
    measures: NotRequired[list[AblatedMeasure]]  # its other targets


class AblatedItem(TypedDict):
    """The verdict on one item, over all of its cells."""

    list: str
    item: str
    verdict: ItemVerdict
    reason: str  # why it is inconclusive, or else empty
    cells: list[AblatedCell]


def judge_item(
    name: str,
    label: str,
    cells: Sequence[tuple[Cell, Sequence[Target], PairedRuns]],
    alpha_at: Callable[[int], float],
    tolerance: float,
) -> tuple[AblatedItem, list[bool]]:
    """With it comes, for each cell, whether more runs are wanted there.

    `alpha_at` goes by a cell's own runs, so that its verdict stands while others play on.
    """
    # One cell or measure is enough to claim an effect, so they share alpha for that. The claim of
    # none needs them all, which takes no correction.
    rows, measured = [], max(1, sum(len(targets) for _, targets, _ in cells))
    for cell, targets, paired in cells:
        alpha = alpha_at(paired.n)
        row, shared = _row(cell, paired, alpha, alpha / len(cells), tolerance), alpha / measured
        reported = (target for target in targets if target.metric in paired.reported)
        row["measures"] = [_measure(one, paired, alpha, shared, tolerance) for one in reported]
        rows.append(row)
    measures = [one for row in rows for one in row["measures"]]
    on_wins, on_others = _effect(rows), _effect(measures)
    wanted = [
        not on_wins and (_is_open([row]) or (not on_others and _is_open(row["measures"])))
        for row in rows
    ]
    verdict: ItemVerdict = on_wins or on_others or "INCONCLUSIVE"
    reason = ""
    if verdict == "INCONCLUSIVE":
        if any(wanted):
            late = any(row["timed_out"] for row, more in zip(rows, wanted, strict=True) if more)
            reason = "runs timed out" if late else "too near the tolerance for this many runs"
            few = (one for one in measures if one["pairs"] < MIN_VALUES_TO_PASS)
            if not _is_open(rows) and (rare := next((one for one in few if _is_open([one])), None)):
                reason = f"only {counted(rare['pairs'], 'pair')} of runs reported {rare['metric']}"
        elif not measures and all(_is_foregone(row, tolerance) for row in rows):
            reason = "these cells are nearly always won or always lost, with it or without"
        else:
            verdict = "NO_EFFECT"
    item = AblatedItem(list=name, item=label, verdict=verdict, reason=reason, cells=rows)
    return item, wanted


def _is_open(judged: Iterable[AblatedCell | AblatedMeasure]) -> bool:
    return any(one["verdict"] == "INCONCLUSIVE" for one in judged)


def _effect(judged: Iterable[AblatedCell | AblatedMeasure]) -> ItemVerdict | None:
    found = {one["verdict"] for one in judged}
    if {"HELPS", "HURTS"} <= found:
        return "MIXED"
    order: tuple[ItemVerdict, ...] = ("HELPS", "HURTS", "MOVES")
    return next((verdict for verdict in order if verdict in found), None)


def _measure(
    target: Target, paired: PairedRuns, alpha: float, effect_alpha: float, tolerance: float
) -> AblatedMeasure:
    """The tolerance is points of a rate, and a share of any other figure."""
    gap = paired.gap(target, alpha)
    least = tolerance * (
        1 if target.statistic == "rate" else max(abs(gap.baseline), abs(gap.variant))
    )
    verdict: ItemVerdict = "INCONCLUSIVE"
    if equivalence(gap.interval, least) == "PASS" and gap.pairs >= MIN_VALUES_TO_PASS:
        verdict = "NO_EFFECT"
    elif equivalence(paired.gap(target, effect_alpha).interval, least) == "FAIL":
        low, high = target.band
        without, whole = (max(low - one, one - high, 0) for one in (gap.baseline, gap.variant))
        verdict = "HELPS" if whole < without else "HURTS" if whole > without else "MOVES"
    return {
        **measure_key(target),
        "pairs": gap.pairs,
        "value": finite(gap.variant),
        "value_without": finite(gap.baseline),
        "diff": finite(gap.interval.estimate),
        "diff_ci_low": finite(gap.interval.low),
        "diff_ci_high": finite(gap.interval.high),
        "verdict": verdict,
    }


def _is_foregone(row: AblatedCell, tolerance: float) -> bool:
    """Whether the cell leaves an item no room to show what it is worth."""
    rates = [row["win_rate"] or 0.0, row["win_rate_without"] or 0.0]
    return max(rates) < tolerance or min(rates) > 1 - tolerance


def _row(
    cell: Cell, paired: PairedRuns, alpha: float, effect_alpha: float, tolerance: float
) -> AblatedCell:
    difference = paired.rate_gap(WIN_RATE, alpha).interval
    verdict: ItemVerdict = "INCONCLUSIVE"
    if equivalence(difference, tolerance) == "PASS":
        verdict = "NO_EFFECT"
    elif equivalence(paired.rate_gap(WIN_RATE, effect_alpha).interval, tolerance) == "FAIL":
        verdict = "HELPS" if difference.low > 0 else "HURTS"
    whole, without = _win_rate(paired.endings.sum(axis=0)), _win_rate(paired.endings.sum(axis=1))
    return {
        "session_id": cell.level,
        "style": cell.style,
        "input_model": cell.input_model,
        "loadout_id": cell.loadout_id,
        "n": paired.n,
        "timed_out": paired.unfinished_pairs,
        "win_rate": whole,
        "win_rate_without": without,
        "diff": finite(difference.estimate),
        "diff_ci_low": difference.low,
        "diff_ci_high": difference.high,
        "verdict": verdict,
    }


def _win_rate(endings: NDArray[np.int64]) -> float | None:
    finished = int(endings[WON] + endings[LOST])
    return int(endings[WON]) / finished if finished else None
