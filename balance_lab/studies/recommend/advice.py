"""What a saved sweep says of each knob, with the others at today's values."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, cast

from balance_lab.sampling.documents import Reading, Series
from balance_lab.stats.holm import holm
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import SEARCH_MIN_RUNS
from balance_lab.studies.knobs.knob import Knob, Number
from balance_lab.studies.recommend.documents import Advice, Elasticity, Slope, Stretch
from balance_lab.studies.sweep.documents import Probe, Shift, SweepResult

KINK_SHARE = 0.25  # of the steeper slope

Curve = Sequence[tuple[Number, Sequence[Reading]]]  # by rising value of the knob
Span = tuple[float, float]


def advise(sweep: SweepResult) -> list[Advice]:
    return [_advice(sweep, axis) for axis in range(len(sweep["knobs"]))]


def curve_of(sweep: SweepResult, axis: int) -> Curve:
    """The points at which no other knob has moved."""
    today = sweep["today"]["values"]
    others = today[:axis] + today[axis + 1 :]
    found = {
        point["values"][axis]: point["readings"]
        for point in (sweep["today"], *sweep["points"], *sweep["axis_points"])
        if point["values"][:axis] + point["values"][axis + 1 :] == others
    }
    return sorted(found.items())


def is_partial(series: Series, reading: Reading, runs: int) -> bool:
    """Whether some runs of a cell did not finish, or did not report the measure."""
    return "session_id" in series and reading["n"] < runs


def _advice(sweep: SweepResult, axis: int) -> Advice:
    knob, probe, curve = Knob.of(sweep["knobs"][axis]), sweep["probes"][axis], curve_of(sweep, axis)
    hard = [index for index, series in enumerate(sweep["series"]) if series.get("hard")]
    spans = {index: _passing(sweep, curve, index) for index in hard}
    nearest = {
        index: min(found, key=lambda span: _distance(span, knob.today))
        for index, found in spans.items()
        if found
    }
    least, most = curve[0][0], curve[-1][0]
    limited_by = [index for index in hard if index not in nearest]
    found: Span | None = None
    confidence: Literal["High", "Medium", "Low"] = "Low"
    if not hard:
        reason = "no hard target was played"
    elif limited_by:
        reason = "a hard target passes at no value of this knob"
        if sweep["runs"] < SEARCH_MIN_RUNS:
            reason = f"nothing can pass with under {SEARCH_MIN_RUNS} runs"
        elif any(
            row[at]["verdict"] == "INCONCLUSIVE"
            and is_partial(sweep["series"][at], row[at], sweep["runs"])
            for _, row in curve
            for at in limited_by
        ):
            reason += ", but is undecided where runs did not finish or did not report it"
    else:
        floor = max(hard, key=lambda index: nearest[index][0])
        ceiling = min(hard, key=lambda index: nearest[index][1])
        low, high = nearest[floor][0], nearest[ceiling][1]
        limited_by = list(dict.fromkeys([floor] * (low > least) + [ceiling] * (high < most)))
        if low > high:
            reason = "two hard targets pass at values that do not overlap"
        else:
            found, confidence = (low, high), "Medium"
            if low == least or high == most:
                reason = "the range reaches the end of what was swept"
            elif not _has_effect(curve, probe, hard):
                reason = "the knob's effect is within noise"
            elif not any(low <= value <= high for value, _ in curve):
                reason = "no value inside the range was played"
            else:
                confidence, reason = "High", "values on both sides of the range fail"
    advice = {
        **sweep["knobs"][axis],
        "dead": probe["dead"],
        "range": found and list(found),
        "suggested": found and _suggested(knob, found),
        "confidence": confidence,
        "reason": reason,
        "limited_by": limited_by,
        "stretches": [_stretch(index, nearest.get(index), curve) for index in hard],
        "elasticities": [_elasticity(sweep, knob, probe, i) for i in range(len(sweep["series"]))],
    }
    return cast(Advice, advice)


def _stretch(index: int, span: Span | None, curve: Curve) -> Stretch:
    low, high = span or (None, None)
    below, above = (span[0] > curve[0][0], span[1] < curve[-1][0]) if span else (False, False)
    return Stretch(series=index, low=low, high=high, low_bracketed=below, high_bracketed=above)


def _passing(sweep: SweepResult, curve: Curve, index: int) -> list[Span]:
    """Every stretch where the target passes, taking its bounds as straight between points."""
    low, high = sweep["series"][index]["band"]
    is_signoff = sweep["verdict_rule"] != "search"

    def rooms(reading: Reading) -> list[float] | None:
        """How far each bound is on the passing side of its edge. None if that does not decide."""
        bottom, top = reading["ci_low"], reading["ci_high"]
        if bottom is None or top is None:
            return None
        over, under = (bottom, top) if is_signoff else (top, bottom)
        room = [1.0 if low is None else over - low, 1.0 if high is None else high - under]
        # Unfinished runs, or too few, hold back a verdict that the bounds would give.
        return room if (min(room) >= 0) == (reading["verdict"] == "OK") else None

    pieces: list[Span] = [(x, x) for x, readings in curve if readings[index]["verdict"] == "OK"]
    for (left, before), (right, after) in pairwise(curve):
        starts, ends = rooms(before[index]), rooms(after[index])
        if starts is None or ends is None:
            if before[index]["verdict"] == after[index]["verdict"] == "OK":
                pieces.append((left, right))
            continue
        start, end = float(left), float(right)
        for first, second in zip(starts, ends, strict=True):
            if first < 0 and second < 0:
                start = math.inf
            elif first < 0:
                start = max(start, left + (right - left) * first / (first - second))
            elif second < 0:
                end = min(end, left + (right - left) * first / (first - second))
        if start <= end and sweep["runs"] >= SEARCH_MIN_RUNS:
            pieces.append((start, end))
    spans: list[Span] = []
    for start, end in sorted(pieces):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _distance(span: Span, value: float) -> float:
    return max(span[0] - value, value - span[1], 0)


def _has_effect(curve: Curve, probe: Probe, hard: Sequence[int]) -> bool:
    """Near today's value, or, where that is on a plateau, between any two points."""
    if min(holm([probe["shifts"][index]["p_value"] for index in hard])) <= ALPHA:
        return True
    for index in hard:
        lows = [low for _, row in curve if (low := row[index]["ci_low"]) is not None]
        highs = [high for _, row in curve if (high := row[index]["ci_high"]) is not None]
        if lows and highs and max(lows) > min(highs):
            return True
    return False


def _suggested(knob: Knob, span: Span) -> Number | None:
    low, high = span
    if low <= knob.today <= high:
        return knob.today
    centre, reach = (low + high) / 2, (high - low) / 2
    middle = knob.at(knob.index(centre))
    central = [value for value in knob.rounder(middle) if abs(value - centre) <= reach / 4]
    return next((value for value in (*central, middle) if low <= value <= high), None)


def _elasticity(sweep: SweepResult, knob: Knob, probe: Probe, index: int) -> Elasticity:
    # Outside the swept range, a slope says nothing of today.
    is_near = probe["low"] <= knob.today <= probe["high"]
    today = sweep["today"]["readings"][index]["value"] if is_near else None
    if (
        "shifts_up" in probe
        and "shifts_down" in probe
        and probe["low"] < knob.today < probe["high"]
    ):
        sides = [
            (probe["shifts_up"][index], probe["high"] - knob.today),
            (probe["shifts_down"][index], knob.today - probe["low"]),
        ]
        if _is_kink(sides):
            up, down = (_slope(shift, width, knob, today) for shift, width in sides)
            return {"series": index, **up, "downwards": down}
    across = _slope(probe["shifts"][index], probe["high"] - probe["low"], knob, today)
    return {"series": index, **across}  # type: ignore[typeddict-item]


def _is_kink(sides: Sequence[tuple[Shift, float]]) -> bool:
    """Whether their slopes differ by more than noise, and by more than a gentle curve's would."""
    ends = [(shift["ci_low"], shift["ci_high"], width) for shift, width in sides]
    slopes = sorted(
        (low / w, high / w) for low, high, w in ends if low is not None and high is not None
    )
    if len(slopes) < 2:
        return False
    lower, upper = slopes[0][1], slopes[1][0]
    return upper - lower > KINK_SHARE * max(abs(lower), abs(upper))


def _slope(shift: Shift, width: float, knob: Knob, today: float | None) -> Slope:
    difference, low, high = shift["difference"], shift["ci_low"], shift["ci_high"]
    found = Slope(
        value=None,
        ci_low=None,
        ci_high=None,
        slope=None if difference is None else difference / width,
        significant=low is not None and high is not None and not low <= 0 <= high,
    )
    if difference is not None and today and knob.today:
        scale = knob.today / width / today
        found["value"] = difference * scale
        if low is not None and high is not None:
            found["ci_low"], found["ci_high"] = sorted((low * scale, high * scale))
    return found
