"""What each item of a loadout's lists does to the win rate: paired runs with it and without."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError, check_count, suggest
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell
from balance_lab.plan.plan import Choice
from balance_lab.runners.base import OnProgress, Setup, Status
from balance_lab.sampling.variants import play_variants, with_inputs
from balance_lab.stats.equivalence import EQUIVALENCE_ALPHA, equivalence
from balance_lab.stats.interval import Interval
from balance_lab.stats.looks import Looks
from balance_lab.stats.paired_rates import tango

FIRST_RUNS = 1000
MAX_RUNS = 100_000  # of the first look
LOOKS = 5
TOLERANCE = 0.03

LOST, WON, TIMED_OUT = range(3)

ItemVerdict: TypeAlias = Literal["NO_EFFECT", "HELPS", "HURTS", "MIXED", "INCONCLUSIVE"]


class AblatedCell(TypedDict):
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
    list: str
    item: str
    verdict: ItemVerdict
    reason: str  # why it is inconclusive, or else empty
    cells: list[AblatedCell]


class AblateResult(PlayHeader):
    tolerance: float
    looks: list[int]
    items: list[AblatedItem]
    defaults_used: list[str]


@dataclass
class _Trial:
    """One item in one cell."""

    cell: Cell
    without: Setup
    # By how the run with the item ended, then the run without it.
    pairs: NDArray[np.int64] = field(default_factory=lambda: np.zeros((3, 3), np.int64))

    def difference(self, alpha: float) -> Interval:
        """Its ends hold whichever way the runs that timed out would have gone."""
        pairs, n = self.pairs.tolist(), int(self.pairs.sum())
        gained, dropped = pairs[WON][LOST], pairs[LOST][WON]
        neither = pairs[TIMED_OUT][TIMED_OUT]
        may_gain = pairs[WON][TIMED_OUT] + pairs[TIMED_OUT][LOST] + neither
        may_drop = pairs[LOST][TIMED_OUT] + pairs[TIMED_OUT][WON] + neither
        low = tango(gained, dropped + may_drop, n, alpha).low
        return Interval(
            (gained - dropped) / n, low, tango(gained + may_gain, dropped, n, alpha).high
        )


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
    looks = Looks(runs, LOOKS, EQUIVALENCE_ALPHA)
    cells = lab.plan.cells(lab.data, levels, styles, inputs, loadouts)
    trials = _trials(lab, cells, [lists] if isinstance(lists, str) else lists)

    judged: dict[tuple[str, str], AblatedItem] = {}
    total_runs = 0
    pending = [trial for group in trials.values() for trial in group]
    with lab.monitor.task("Playing without each item") as advance:
        for start, stop in zip((0, *looks.sizes), looks.sizes, strict=False):
            total_runs += _play(lab, pending, range(start, stop), advance)
            judged = {
                key: _judge(*key, group, looks.alpha, tolerance) for key, group in trials.items()
            }
            pending = [
                trial
                for key, item in judged.items()
                for trial, row in zip(trials[key], item["cells"], strict=True)
                if item["verdict"] == row["verdict"] == "INCONCLUSIVE"
            ]
    for name in _ignored_lists(trials):
        lab.notify(
            notice(
                "INPUT_IGNORED",
                f"no item of '{name}' won or lost a run: does the game read that input?",
            )
        )
    return {
        **lab.play_header("ablate", total_runs),
        "tolerance": tolerance,
        "looks": list(looks.sizes),
        "items": list(judged.values()),
        "defaults_used": defaults_used(lab),
    }


def _trials(
    lab: Lab, cells: Sequence[Cell], asked: Sequence[str] | None
) -> dict[tuple[str, str], list[_Trial]]:
    """By list and item. Every copy of an item is taken out together."""
    trials: dict[tuple[str, str], list[_Trial]] = {}
    for cell in cells:
        setup = lab.setup(cell)
        for name, items in setup.inputs.items():
            if isinstance(items, list):
                for label in dict.fromkeys(map(_label, items)):
                    rest = [item for item in items if _label(item) != label]
                    trial = _Trial(cell, with_inputs(setup, {name: rest}))
                    trials.setdefault((name, label), []).append(trial)
    if not trials:
        raise BalanceLabError(
            "no loadout of these cells has a list with an item to take out",
            hint='Give a loadout one in the plan: inputs = { cards = ["bash", "cleave"] }.',
        )
    known = dict.fromkeys(name for name, _ in trials)
    for name in asked or ():
        if name not in known:
            raise BalanceLabError(
                f"no loadout of these cells has a list '{name}'", hint=suggest(name, known)
            )
    return {key: group for key, group in trials.items() if not asked or key[0] in asked}


def _ignored_lists(trials: Mapping[tuple[str, str], list[_Trial]]) -> list[str]:
    """One dead item is a finding. A list of them is more often a bot that never looks at it."""
    items = Counter(name for name, _ in trials)
    live = {
        name
        for (name, _), group in trials.items()
        if any(trial.pairs.sum() > trial.pairs.trace() for trial in group)
    }
    return [name for name, count in items.items() if count > 1 and name not in live]


def _label(item: Any) -> str:
    return item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, sort_keys=True)


def _play(lab: Lab, trials: Sequence[_Trial], runs: range, on_progress: OnProgress) -> int:
    """Add these runs to each trial. A cell's whole loadout is played once for all of its trials."""
    by_cell: dict[Cell, list[_Trial]] = {}
    for trial in trials:
        by_cell.setdefault(trial.cell, []).append(trial)
    for cell, group in by_cell.items():
        setups = [lab.setup(cell), *(trial.without for trial in group)]
        whole, *others = _endings(lab, setups, runs, on_progress)
        for trial, without in zip(group, others, strict=True):
            trial.pairs += np.bincount(3 * whole + without, minlength=9).reshape(3, 3)
    return (len(by_cell) + len(trials)) * len(runs)


def _endings(
    lab: Lab, setups: Sequence[Setup], runs: range, on_progress: OnProgress
) -> Iterator[NDArray[np.int8]]:
    parts: list[list[NDArray[np.int8]]] = [[] for _ in setups]
    for index, outcomes in play_variants(lab, lab.data, setups, runs, "signoff", on_progress):
        endings = np.where(outcomes.status == Status.FINISHED, outcomes.won, TIMED_OUT)
        parts[index].append(endings.astype(np.int8))
    return map(np.concatenate, parts)


def _judge(
    name: str, label: str, trials: Sequence[_Trial], alpha: float, tolerance: float
) -> AblatedItem:
    # One cell is enough to claim an effect, so the cells share alpha for that. The claim of none
    # needs every cell, which takes no correction.
    rows = [_row(trial, alpha, alpha / len(trials), tolerance) for trial in trials]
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


def _row(trial: _Trial, alpha: float, effect_alpha: float, tolerance: float) -> AblatedCell:
    difference = trial.difference(alpha)
    verdict: ItemVerdict = "INCONCLUSIVE"
    if equivalence(difference, tolerance) == "PASS":
        verdict = "NO_EFFECT"
    elif equivalence(trial.difference(effect_alpha), tolerance) == "FAIL":
        verdict = "HELPS" if difference.low > 0 else "HURTS"
    n, finished = int(trial.pairs.sum()), int(trial.pairs[:TIMED_OUT, :TIMED_OUT].sum())
    whole, without = _win_rate(trial.pairs.sum(axis=1)), _win_rate(trial.pairs.sum(axis=0))
    return {
        "session_id": trial.cell.level,
        "style": trial.cell.style,
        "input_model": trial.cell.input_model,
        "loadout_id": trial.cell.loadout_id,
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
