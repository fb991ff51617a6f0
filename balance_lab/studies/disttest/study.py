"""Tests a game's tables and generators against what the game declares of them."""

import math
from collections.abc import Sequence

import numpy as np

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import choose
from balance_lab.plan.distributions import Distribution
from balance_lab.plan.plan import Choice
from balance_lab.sampling.cell_result import finite
from balance_lab.stats.chi_square import draws_to_catch
from balance_lab.stats.holm import holm
from balance_lab.stats.pulls import PullLaw
from balance_lab.stats.quantiles import quantile_interval
from balance_lab.stats.ranks import Ranks
from balance_lab.studies.disttest.counting import count_pulls, fit
from balance_lab.studies.disttest.declared import Declared
from balance_lab.studies.disttest.documents import (
    DistributionResult,
    DisttestResult,
    FitVerdict,
    PullQuantile,
    Pulls,
)
from balance_lab.studies.disttest.drawing import Draw, draw

ALPHA = 0.01  # the chance of any false alarm in one command
WEIGHT_ERROR = 0.1  # what the default number of draws is able to catch
USUAL_DRAWS = (20_000, 500_000)
PULLS_RUNS = 20_000
BOT_RUNS = 2000
MAX_DRAWS = 5_000_000
QUANTILES = (0.5, 0.9, 0.99)


@study
def disttest(lab: Lab, *, names: Choice = None, draws: int | None = None) -> DisttestResult:
    """Test the plan's distributions, or those with these names."""
    known = lab.plan.distributions
    if not known:
        raise BalanceLabError(
            "the plan has no [distribution.NAME] to test",
            file=lab.plan.files[0] if lab.plan.files else None,
            hint='The smallest one is:\n[distribution.chest]\nroll = "loot.gd::roll"\n'
            'weights = "loot.gd::WEIGHTS"',
        )
    if draws is not None:
        check_count("draws", draws, MAX_DRAWS)
    chosen = [known[name] for name in choose("distribution", names or known, known)]
    declared = [Declared(lab.data, one) for one in chosen]
    # Holm's method gives the smallest p-value this share of alpha.
    alpha = ALPHA / sum(1 + (one.hit is not None or one.law == "chance") for one in chosen)
    results = []
    for one, law in zip(chosen, declared, strict=True):
        shares = law.shares
        needed = draws_to_catch(shares, WEIGHT_ERROR, alpha) if len(shares) > 1 else 1
        count = draws or one.draws or _usual_draws(lab, one, needed)
        with lab.monitor.task(f"Drawing {one.name}", count) as advance:
            results.append(_test(one, law, draw(lab, one, count, advance)))
        if one.source != "pulls":
            results[-1]["draws_needed"] = needed
    _judge(results)
    return {
        **lab.play_header("disttest", sum(one["draws"] for one in results)),
        "passed": all(one["verdict"] == "MATCHES" for one in results),
        "alpha": ALPHA,
        "distributions": results,
    }


def _usual_draws(lab: Lab, one: Distribution, needed: int) -> int:
    if one.source != "roll" and lab.runner_name == "engine":
        return BOT_RUNS
    if one.source == "pulls":
        return PULLS_RUNS
    least, most = USUAL_DRAWS
    return min(max(math.ceil(needed / 1000) * 1000, least), most)


def _test(one: Distribution, declared: Declared, draws: Sequence[Draw]) -> DistributionResult:
    found = declared.sort([] if one.source == "pulls" else draws)
    result = DistributionResult(
        name=one.name,
        source=one.roll if one.source == "roll" else f"{one.source} {getattr(one, one.source)}",
        declared=declared.kind,
        read_from=declared.addresses,
        draws=len(draws),
        verdict="MATCHES",
        tests=[],
    )
    if found.counts and one.source != "pulls":
        result["tests"].append(fit(found.counts, "outcomes"))
    if found.law:
        waits, unended = _counted(one, draws) if one.source == "pulls" else _waits(found.is_hit)
        test = fit(count_pulls(waits, unended, found.law), "pulls")
        # Without pity the shares already say all that is declared, so a few hits are no fault.
        if test["verdict"] != "TOO_FEW_DRAWS" or found.law.has_pity or not result["tests"]:
            result["tests"].append(test)
        result["pulls"] = _pulls(waits, unended, found.law)
    return result


def _counted(one: Distribution, draws: Sequence[Draw]) -> tuple[list[int], int]:
    waits = [int(value) for value in draws if isinstance(value, float) and value.is_integer()]
    if len(waits) < len(draws):
        raise one.place("pulls").error("every run must report its pulls, as a whole number")
    return waits, 0


def _waits(is_hit: Sequence[bool]) -> tuple[list[int], int]:
    """The pulls that each hit took, and the misses after the last."""
    waits = np.diff(np.flatnonzero(is_hit), prepend=-1).tolist()
    return waits, len(is_hit) - sum(waits)


def _pulls(waits: Sequence[int], unended: int, law: PullLaw) -> Pulls:
    ranks = Ranks.of(waits)
    return Pulls(
        hits=len(waits),
        declared_mean=law.mean,
        observed_mean=sum(waits) / len(waits) if waits else None,
        certain_at=law.most,
        longest=max([unended, *waits]),
        quantiles=[_quantile(ranks, law, q) for q in QUANTILES],
    )


def _quantile(waits: Ranks, law: PullLaw, q: float) -> PullQuantile:
    declared, (seen, low, high) = law.quantile(q), map(finite, quantile_interval(waits, q))
    return PullQuantile(quantile=q, declared=declared, observed=seen, ci_low=low, ci_high=high)


def _judge(results: Sequence[DistributionResult]) -> None:
    tests = [test for one in results for test in one["tests"] if "p_value" in test]
    for test, adjusted in zip(tests, holm([test["p_value"] for test in tests]), strict=True):
        test["p_adjusted"] = adjusted
        if adjusted <= ALPHA:
            test["verdict"] = "DIFFERS"
    worst_first: list[FitVerdict] = ["DIFFERS", "TOO_FEW_DRAWS", "MATCHES"]
    for one in results:
        one["verdict"] = min((test["verdict"] for test in one["tests"]), key=worst_first.index)
