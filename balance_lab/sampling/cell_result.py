"""A cell as it stands in a result document. What a game does not have is left out."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict

from balance_lab.format import target_name
from balance_lab.plan.cells import Cell, CellKey, cell_key
from balance_lab.plan.targets import WIN_RATE, Statistic
from balance_lab.sampling.cell_warnings import CellWarning
from balance_lab.sampling.judging import (
    Judgement,
    Verdict,
    cell_verdict,
    is_miss,
    level_verdict,
    mean_interval,
)
from balance_lab.sampling.loss_rates import StageLosses, loss_rates
from balance_lab.sampling.notable_runs import NotableRuns
from balance_lab.sampling.tally import GRADE, TIME, Tally
from balance_lab.stats.means import MIN_VALUES
from balance_lab.stats.ratios import ratio_interval
from balance_lab.stats.verdicts import Rule, rate_interval


class TargetResult(TypedDict):
    """One target, judged. A null is an open end of the band, or a figure that is not known."""

    metric: str
    statistic: Statistic
    quantile: NotRequired[float]
    hard: bool
    band: list[float | None]
    n: int
    value: float | None
    ci_low: float | None
    ci_high: float | None
    verdict: Verdict


class MetricResult(TypedDict):
    """One metric, over the `n` finished runs that reported it."""

    n: int
    mean: float | None
    ci_low: float | None
    ci_high: float | None
    min: float
    max: float


class ResourceFlow(TypedDict, total=False):
    """One resource: means per run, and the share of lost runs that ended with none left."""

    gained: float
    spent: float
    empty_in_losses: float


class PlayerWins(TypedDict):
    """The finished runs of one trained player."""

    player: int  # from 1
    n: int
    win_rate: float


class CellResult(CellKey):
    """One cell. `n` counts every run; the other figures leave out the unfinished."""

    n: int
    broken: int
    timed_out: int
    wins: int
    win_rate: float | None
    win_rate_ci_low: float
    win_rate_ci_high: float
    band: NotRequired[list[float]]
    verdict: NotRequired[Verdict]
    targets: list[TargetResult]
    grade_hist: NotRequired[dict[str, int]]
    time_avg: NotRequired[float]
    currency_per_minute: NotRequired[float]
    metrics: dict[str, MetricResult]
    losses_by: NotRequired[dict[str, dict[str, int]]]
    loss_rates: NotRequired[dict[str, list[StageLosses]]]  # of the tags that number stages
    resources: NotRequired[dict[str, ResourceFlow]]
    notable_runs: NotRequired[NotableRuns]
    by_player: NotRequired[list[PlayerWins]]  # where trained players made the choices
    all_alike: NotRequired[bool]  # so its intervals are null, and its win rate's is 0 to 1
    warnings: list[CellWarning]


def finite(number: float) -> float | None:
    """Strict JSON has no NaN and no infinity."""
    return number if math.isfinite(number) else None


def cell_result(
    cell: Cell,
    tally: Tally,
    judgements: Sequence[Judgement],
    warnings: Sequence[CellWarning],
    rule: Rule,
    alpha: float,
) -> CellResult:
    rate = rate_interval(tally.wins, tally.finished, rule, alpha)
    targets = [target_result(judgement) for judgement in judgements]
    result: CellResult = {
        **cell_key(cell),  # type: ignore[typeddict-item]
        "n": tally.n,
        "broken": tally.broken,
        "timed_out": tally.timed_out,
        "wins": tally.wins,
        "win_rate": finite(rate.estimate),
        "win_rate_ci_low": rate.low,
        "win_rate_ci_high": rate.high,
        "targets": targets,
        "metrics": _metrics(tally, rule, alpha),
        "warnings": [*warnings, *filter(None, map(_soft_warning, targets))],
    }
    if bands := [one.target.band for one in judgements if one.target.metric == WIN_RATE]:
        result["band"] = list(bands[0])
    if verdict := cell_verdict(judgements):
        result["verdict"] = verdict
    if tally.grades:
        result["grade_hist"] = {str(grade): n for grade, n in sorted(tally.grades.items())}
    if time := tally.measure(TIME):
        result["time_avg"] = time.moments.mean
    if tally.pay:
        result["currency_per_minute"] = ratio_interval(tally.pay).estimate
    if tally.losses_by:
        result["losses_by"] = {
            tag: _commonest_first(counts) for tag, counts in sorted(tally.losses_by.items())
        }
    stages = {
        tag: loss_rates(tag, counts, tally.wins, tally.losses, tally.unfinished, alpha)
        for tag, counts in sorted(tally.losses_by.items())
    }
    if any(stages.values()):
        result["loss_rates"] = {tag: rates for tag, rates in stages.items() if rates}
    if resources := _resources(tally):
        result["resources"] = resources
    if notable := tally.ranking.notable():
        result["notable_runs"] = notable
    if players := _player_results(tally):
        result["by_player"] = players
    return result


def _player_results(tally: Tally) -> list[PlayerWins]:
    return [
        PlayerWins(player=number + 1, n=own.finished, win_rate=own.wins / own.finished)
        for number, own in sorted(tally.by_player.items())
        if own.finished
    ]


def drop_intervals(cell: CellResult) -> None:
    """Copies of one run are no sample. The verdict stands, as a game may have no luck at all."""
    cell["all_alike"], cell["win_rate_ci_low"], cell["win_rate_ci_high"] = True, 0.0, 1.0
    for figure in (*cell["targets"], *cell["metrics"].values()):
        figure["ci_low"] = figure["ci_high"] = None


def target_result(judgement: Judgement) -> TargetResult:
    target, interval = judgement.target, judgement.interval
    result = TargetResult(
        metric=target.metric,
        statistic=target.statistic,
        hard=target.hard,
        band=[finite(end) for end in target.band],
        n=judgement.n,
        value=finite(interval.estimate),
        ci_low=finite(interval.low),
        ci_high=finite(interval.high),
        verdict=judgement.verdict,
    )
    if target.quantile is not None:
        result["quantile"] = target.quantile
    return result


def _soft_warning(target: TargetResult) -> CellWarning | None:
    if target["hard"] or not is_miss(target["verdict"]):
        return None
    side = "under" if target["verdict"] in ("TOO_LOW", "TOO_HARD") else "over"
    return CellWarning(code="SOFT_TARGET", message=f"{target_name(target)} is {side} its soft band")


def _metrics(tally: Tally, rule: Rule, alpha: float) -> dict[str, MetricResult]:
    metrics = {}
    for name, measure in sorted(tally.measures.items()):
        sample = measure.moments
        if sample.n and name not in (TIME, GRADE):
            mean, low, high = map(finite, mean_interval(sample, rule, alpha))
            if measure.is_flag and sample.n >= MIN_VALUES:  # t has no width when all agree
                mean, low, high = rate_interval(measure.ones, sample.n, rule, alpha)
            metrics[name] = MetricResult(
                n=sample.n, mean=mean, ci_low=low, ci_high=high, min=sample.least, max=sample.most
            )
    return metrics


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _resources(tally: Tally) -> dict[str, ResourceFlow]:
    flows: dict[str, ResourceFlow] = {}
    for name, measure in sorted(tally.measures.items()):
        resource, _, part = name.rpartition("_")
        if not (resource and measure.moments.n):
            continue
        # A run that does not report a flow had none.
        if part == "gained":
            flows.setdefault(resource, {})["gained"] = measure.moments.total / tally.finished
        elif part == "spent":
            flows.setdefault(resource, {})["spent"] = measure.moments.total / tally.finished
        elif part == "empty" and measure.is_flag and tally.losses:
            share = measure.ones_in_losses / tally.losses
            flows.setdefault(resource, {})["empty_in_losses"] = share
    return flows


class LevelResult(TypedDict):
    """The verdict on all the cells of a level."""

    session_id: str
    verdict: Verdict | None  # None where no cell has a hard target


def level_results(cells: Iterable[CellResult]) -> list[LevelResult]:
    verdicts: dict[str, list[Verdict | None]] = {}
    for cell in cells:
        verdicts.setdefault(cell["session_id"], []).append(cell.get("verdict"))
    return [
        LevelResult(session_id=level, verdict=level_verdict(found))
        for level, found in verdicts.items()
    ]
