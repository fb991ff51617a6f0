"""The check that loot and dice fall as the game declares."""

from collections.abc import Iterator
from dataclasses import replace

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.format import counted
from balance_lab.godot import locate_godot
from balance_lab.lab.lab import Lab
from balance_lab.runners.seeds import mix
from balance_lab.studies.disttest.documents import DistributionResult, DisttestResult
from balance_lab.studies.disttest.drawing import NeedsEngineError
from balance_lab.studies.disttest.study import MAX_DRAWS, disttest
from balance_lab.studies.gate.result import GateResult, Ruling

RETEST_FACTOR = 4  # times the draws, so that a real fault is not missed the second time


def check_distributions(lab: Lab, result: GateResult) -> tuple[Ruling, RunError | None]:
    """A draw that breaks ends the test. Its error is given too, for the check of errors."""
    try:
        if not lab.plan.distributions:
            return Ruling("skipped", "the plan has no [distribution]"), None
        result["disttest"] = drawn = _test_twice(lab)
    except BalanceLabError as error:
        advice = "Mend it until `balance_lab disttest` runs."
        ruling = Ruling("failed", "they could not be drawn", [str(error)], advice)
        return ruling, error if isinstance(error, RunError) else None
    tested = counted(len(drawn["distributions"]), "distribution")
    if drawn["passed"]:
        return Ruling("passed", f"{tested}, as the game declares"), None
    misses = [one for one in drawn["distributions"] if one["verdict"] != "MATCHES"]
    advice = "`balance_lab disttest` shows each outcome."
    if any(one["verdict"] == "TOO_FEW_DRAWS" for one in misses):
        advice += " More `draws` in its section of the plan decide one with too few."
    findings = [f"{one['name']}: {', '.join(_causes(one))}" for one in misses]
    return Ruling("failed", f"not matched in {len(misses)} of {tested}", findings, advice), None


def _test_twice(lab: Lab) -> DisttestResult:
    """One test fails a sound game on 1 seed in 100. What differs must do so on fresh draws too."""
    drawn = _test(lab)
    again = replace(lab, seed=mix(lab.seed, 1) % 2**63, asked_runner=drawn["runner"])
    for at, first in enumerate(drawn["distributions"]):
        if first["verdict"] == "DIFFERS" and not any(test["impossible"] for test in first["tests"]):
            draws = min(MAX_DRAWS, RETEST_FACTOR * first["draws"])
            second = disttest(again, names=first["name"], draws=draws)
            (drawn["distributions"][at],) = second["distributions"]
            drawn["total_runs"] += second["total_runs"]
    drawn["passed"] = all(one["verdict"] == "MATCHES" for one in drawn["distributions"])
    return drawn


def _test(lab: Lab) -> DisttestResult:
    """Godot makes the rolls that the interpreter cannot."""
    try:
        return disttest(lab)
    except NeedsEngineError:
        if not locate_godot(lab.workspace.godot):
            raise
    return disttest(replace(lab, asked_runner="engine"))


def _causes(one: DistributionResult) -> Iterator[str]:
    yield one["verdict"]
    for test in (test for test in one["tests"] if test["verdict"] == "DIFFERS"):
        yield from (f"{odd['outcome']} should never come up" for odd in test["impossible"][:1])
        if test["buckets"] and not test["impossible"]:
            worst = max(test["buckets"], key=lambda bucket: abs(bucket["residual"]))
            what = worst["outcomes"][0] + (" and others" if len(worst["outcomes"]) > 1 else "")
            what += " pulls" if test["of"] == "pulls" else ""
            drawn = worst["observed"] / test["n"]
            yield f"{what} came up {drawn:.1%} of the time, for a declared {worst['share']:.1%}"
