"""`recommend`: what a sweep says about each knob. Nothing is played."""

import math
from collections.abc import Iterable, Mapping

from balance_lab.errors import BalanceLabError
from balance_lab.plan.cells import choose
from balance_lab.studies.knobs.knob import KnobInfo, Point
from balance_lab.studies.recommend.advice import advise
from balance_lab.studies.recommend.documents import RecommendResult
from balance_lab.studies.recommend.surrogate import fit_surrogate
from balance_lab.studies.sweep.documents import Probe, SweepResult


def recommend(
    sweep: SweepResult,
    *,
    surrogate: bool = False,
    predict: Iterable[Mapping[str, float]] = (),
) -> RecommendResult:
    """Each of `predict` gives some knobs a value, by name, and asks for the surrogate."""
    _check_shape(sweep)
    result = RecommendResult(
        schema_version=1,
        command="recommend",
        notices=sweep.get("notices", []),
        game_data_hash=sweep["game_data_hash"],
        verdict_rule=sweep["verdict_rule"],
        series=sweep["series"],
        knobs=advise(sweep),
    )
    if "overrides" in sweep:
        result["overrides"] = sweep["overrides"]
    untried = [_point(sweep["knobs"], values) for values in predict]
    if surrogate or untried:
        result["surrogate"] = fit_surrogate(sweep, untried)
    return result


def _check_shape(sweep: SweepResult) -> None:
    """What a schema cannot say: that the lists of a saved sweep fit each other."""
    knobs, series, probes = sweep["knobs"], sweep["series"], sweep["probes"]
    points = [sweep["today"], *sweep["points"], *sweep["axis_points"]]
    if not (
        all((len(p["values"]), len(p["readings"])) == (len(knobs), len(series)) for p in points)
        and len(probes) == len(knobs)
        and all(_lengths(p) == {len(series)} and p["low"] < p["high"] for p in probes)
        and all(knob["step"] > 0 and knob["low"] < knob["high"] for knob in knobs)
        and all(len(one.get("band", ())) == 2 for one in series if one.get("hard"))
    ):
        raise BalanceLabError("the parts of this sweep do not fit together", hint="Sweep again.")


def _lengths(probe: Probe) -> set[int]:
    return {
        len(one)
        for one in (probe["shifts"], probe.get("shifts_up"), probe.get("shifts_down"))
        if one is not None
    }


def _point(knobs: list[KnobInfo], values: Mapping[str, float]) -> Point:
    by_name = {knob["name"]: knob for knob in knobs}
    stems = [name.partition("@")[0] for name in by_name]
    short = {s: name for s, name in zip(stems, by_name, strict=True) if stems.count(s) == 1}
    point = {name: knob["today"] for name, knob in by_name.items()}
    for asked, value in values.items():
        knob = by_name[choose("knob", short.get(asked, asked), by_name)[0]]
        if not (math.isfinite(value) and knob["low"] <= value <= knob["high"]):
            raise BalanceLabError(
                f"{knob['name']} was swept from {knob['low']} to {knob['high']}, and a forest "
                f"cannot predict beyond that, at {value}"
            )
        point[knob["name"]] = value
    return tuple(point.values())
