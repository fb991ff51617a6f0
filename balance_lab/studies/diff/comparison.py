"""Which cells moved between two documents, by more than luck and by enough to matter.

The samples are taken as independent. Where they share seeds they agree more than that, so false
alarms are rarer still.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, NotRequired, TypeAlias, TypedDict, cast

from balance_lab.errors import BalanceLabError
from balance_lab.format import target_name
from balance_lab.plan.cells import CellKey
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_result import finite
from balance_lab.stats.differences import difference_p_value, newcombe
from balance_lab.stats.holm import holm
from balance_lab.stats.interval import ALPHA, Interval, t_value
from balance_lab.stats.verdicts import alpha_at
from balance_lab.studies.diff.saved import KEY_FIELDS, key_of

Saved: TypeAlias = Mapping[str, Any]

MIN_EFFECT = 0.03  # points of a rate, and a share of the old value for any other figure
UNFINISHED = "unfinished runs"

AlphaBySize = Callable[[int], float]  # what a saved interval of so many values was made with


class KeptFigure(TypedDict):
    """What the gate keeps of one figure of a study that has no cells."""

    study: str
    subject: str
    measure: str
    statistic: Literal["rate", "mean", "quantile"]
    n: int
    value: float | None
    error: float | None  # the standard error. Null where it has no bound


class Change(TypedDict):
    """One measure. `diff` is new minus old, with its own 95% interval."""

    measure: str
    statistic: Literal["rate", "mean", "quantile"]
    old: float
    new: float
    diff: float
    diff_ci_low: float | None
    diff_ci_high: float | None
    p_adjusted: float  # by Holm, over all the measures of all the cells and studies
    regressed: bool


class FigureMove(Change):
    """One figure of a career, a population, a matchup or a choice."""

    study: str
    subject: str


class Move(CellKey, Change):
    """One measure of one cell."""

    old_verdict: str | None  # the cell's
    new_verdict: str | None


class Comparison(TypedDict):
    """Old cells against new. A regression, which is a move either way, or a missing cell fails."""

    passed: bool
    cells_compared: int
    min_effect: float
    regressions: list[Move]
    missing_cells: list[CellKey]
    new_cells: list[CellKey]
    moves: list[Move]  # every measure that was compared
    # Between two gates that played more than cells. A regression or a missing study fails.
    figure_moves: NotRequired[list[FigureMove]]
    missing_studies: NotRequired[list[str]]
    new_studies: NotRequired[list[str]]
    missing_figures: NotRequired[list[str]]  # of a study that both have, with no value in the new


class _Test(NamedTuple):
    """The test of one measure of one cell, before Holm's correction."""

    measure: str
    statistic: Literal["rate", "mean", "quantile"]
    old: float
    new: float
    difference: Interval
    p_value: float

    def change(self, p_adjusted: float) -> Change:
        least = MIN_EFFECT * (1 if self.statistic == "rate" else abs(self.old))
        matters = abs(self.new - self.old) >= least * (1 - 1e-9)  # 0.83 - 0.8 is a hair under 0.03
        return Change(
            measure=self.measure,
            statistic=self.statistic,
            old=self.old,
            new=self.new,
            diff=self.difference.estimate,
            diff_ci_low=finite(self.difference.low),
            diff_ci_high=finite(self.difference.high),
            p_adjusted=p_adjusted,
            regressed=p_adjusted <= ALPHA and matters,
        )

    def move(self, old: Saved, new: Saved, p_adjusted: float) -> Move:
        verdicts = {"old_verdict": old.get("verdict"), "new_verdict": new.get("verdict")}
        return cast(Move, {**_key(new), **self.change(p_adjusted), **verdicts})


def kept_figure(
    study: str, subject: str, measure: str, statistic: str, reading: Saved, n: int, alpha: float
) -> KeptFigure:
    """From a `value` and the ends of its interval, which was made of n values with `alpha`."""
    error = math.inf
    if reading["value"] is not None:
        error = _standard_error({**reading, "n": n}, lambda _: alpha)
    figure = {"statistic": statistic, "n": n, "value": reading["value"], "error": finite(error)}
    return cast(KeptFigure, {"study": study, "subject": subject, "measure": measure, **figure})


def compare_cells(old: Saved, new: Saved) -> Comparison:
    if old["runner"] != new["runner"]:
        raise BalanceLabError(
            f"the old cells were played by the {old['runner']} runner and the new by the "
            f"{new['runner']} runner, so a difference could be the model's and not the game's",
            hint="Play both with one --runner. `calibrate` compares the two runners.",
        )
    before, after = ({key_of(cell): cell for cell in one["cells"]} for one in (old, new))
    shared = [key for key in after if key in before]
    if not shared:
        raise BalanceLabError(
            "the two have no cell in common",
            hint="A cell is a level, style, input, loadout and mode. "
            f"The old start with ({', '.join(next(iter(before)))}) "
            f"and the new with ({', '.join(next(iter(after)))}).",
        )
    alphas = _alpha_by_size(old), _alpha_by_size(new)
    tests = [(key, test) for key in shared for test in _tests(before[key], after[key], alphas)]
    then, now = (_figures(one) for one in (old, new))
    others = [(key, _kept_test(then[key], now[key])) for key in now if key in then]
    adjusted = holm([test.p_value for _, test in (*tests, *others)])
    moves = [
        test.move(before[key], after[key], p_value)
        for (key, test), p_value in zip(tests, adjusted[: len(tests)], strict=True)
    ]
    regressions = [move for move in moves if move["regressed"]]
    missing = [_key(cell) for key, cell in before.items() if key not in after]
    comparison = Comparison(
        passed=not regressions and not missing,
        cells_compared=len(shared),
        min_effect=MIN_EFFECT,
        regressions=regressions,
        missing_cells=missing,
        new_cells=[_key(cell) for key, cell in after.items() if key not in before],
        moves=moves,
    )
    # `simulate` says nothing of the other studies, where a gate that lacks one has dropped it.
    if (then or now) and {old.get("command"), new.get("command")} <= {"gate", "snapshot"}:
        figure_moves = [
            FigureMove(study=study, subject=subject, **test.change(p_value))
            for ((study, subject, _), test), p_value in zip(
                others, adjusted[len(tests) :], strict=True
            )
        ]
        had, has = ({one["study"]: None for one in side.get("figures", ())} for side in (old, new))
        comparison["figure_moves"] = figure_moves
        comparison["missing_studies"] = gone = [study for study in had if study not in has]
        comparison["new_studies"] = [study for study in has if study not in had]
        if lost := [key for key in then if key not in now and key[0] in has]:
            comparison["missing_figures"] = [f"{study}, {who}: {what}" for study, who, what in lost]
        comparison["passed"] &= not (gone or any(move["regressed"] for move in figure_moves))
    return comparison


def _figures(document: Saved) -> dict[tuple[str, str, str], Saved]:
    """Those that have a value. A median that has become never shows in the share beside it."""
    known = (one for one in document.get("figures", ()) if one["value"] is not None)
    return {(one["study"], one["subject"], one["measure"]): one for one in known}


def _key(cell: Saved) -> CellKey:
    return cast(CellKey, {field: cell[field] for field in KEY_FIELDS})


def _alpha_by_size(result: Saved) -> AlphaBySize:
    return partial(
        alpha_at, rule=result.get("verdict_rule", "signoff"), alpha=result.get("alpha", ALPHA)
    )


def _tests(old: Saved, new: Saved, alphas: Sequence[AlphaBySize]) -> Iterator[_Test]:
    """The win rate and each hard target that both have, and the runs that those leave out."""
    old_lost, new_lost = (cell["broken"] + cell["timed_out"] for cell in (old, new))
    old_finished, new_finished = old["n"] - old_lost, new["n"] - new_lost
    if old_lost or new_lost:
        yield _rate_test(UNFINISHED, old_lost, old["n"], new_lost, new["n"])
    if not (old_finished and new_finished):
        return
    yield _rate_test(WIN_RATE, old["wins"], old_finished, new["wins"], new_finished)
    earlier = _hard_targets(old)
    for name, after in _hard_targets(new).items():
        if (before := earlier.get(name)) is None:
            continue
        if before["n"] < old_finished or after["n"] < new_finished:
            counts = before["n"], old_finished, after["n"], new_finished
            yield _rate_test(f"runs with a {name}", *counts)
        if not (before["n"] and after["n"]) or None in (before["value"], after["value"]):
            continue
        if after["statistic"] == "rate":
            old_ones, new_ones = (round(one["value"] * one["n"]) for one in (before, after))
            yield _rate_test(name, old_ones, before["n"], new_ones, after["n"])
        else:
            yield _figure_test(name, before, after, alphas)


def _hard_targets(cell: Saved) -> dict[str, Saved]:
    targets = (one for one in cell["targets"] if one["hard"] and one["metric"] != WIN_RATE)
    if cell.get("all_alike"):  # luck has no part in such a figure
        targets = ({**one, "ci_low": one["value"], "ci_high": one["value"]} for one in targets)
    return {target_name(one): one for one in targets}


def _rate_test(name: str, old: int, old_n: int, new: int, new_n: int) -> _Test:
    counts = new, new_n, old, old_n
    p_value = difference_p_value(*counts, corrected=True)
    return _Test(name, "rate", old / old_n, new / new_n, newcombe(*counts), p_value)


def _figure_test(name: str, old: Saved, new: Saved, alphas: Sequence[AlphaBySize]) -> _Test:
    """A t test, with each standard error read back from the saved interval.

    It takes the smaller sample's degrees of freedom, and the longer side of a lopsided interval.
    Both err towards silence.
    """
    errors = _standard_error(old, alphas[0]), _standard_error(new, alphas[1])
    return _t_test(name, old, new, math.hypot(*errors))


def _kept_test(old: Saved, new: Saved) -> _Test:
    errors = (math.inf if one["error"] is None else one["error"] for one in (old, new))
    return _t_test(new["measure"], old, new, math.hypot(*errors))


def _t_test(name: str, old: Saved, new: Saved, error: float) -> _Test:
    from scipy.special import stdtr

    change = new["value"] - old["value"]
    freedom = max(1, min(old["n"], new["n"]) - 1)
    p_value = 2 * float(stdtr(freedom, -abs(change) / error)) if error else float(change == 0)
    reach = t_value(ALPHA, freedom) * error
    difference = Interval(change, change - reach, change + reach)
    return _Test(name, new["statistic"], old["value"], new["value"], difference, p_value)


def _standard_error(target: Saved, alpha: AlphaBySize) -> float:
    value, low, high = target["value"], target["ci_low"], target["ci_high"]
    if target["n"] < 2 or low is None or high is None:
        return math.inf
    return float(max(value - low, high - value)) / t_value(alpha(target["n"]), target["n"] - 1)
