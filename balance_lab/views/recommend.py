"""The terminal view of `recommend`: each knob's range and elasticities, then the surrogate."""

import math
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from balance_lab.sampling.documents import Series
from balance_lab.studies.recommend.documents import Advice, RecommendResult, Surrogate
from balance_lab.views import tuning_words as words
from balance_lab.views.console import plain, table
from balance_lab.views.wording import LIMITS_LINE, percent

_STYLES = {"High": "green", "Medium": "yellow", "Low": "red"}


def show(result: RecommendResult, console: Console) -> None:
    for address, value in result.get("overrides", {}).items():
        console.print(plain(f"What if {address} = {value}", "cyan"), soft_wrap=True)
    for advice in result["knobs"]:
        show_range(advice, result["series"], console)
        if not advice["dead"]:
            console.print(_effects(advice, result["series"]))
        console.print()
    console.print("An elasticity is the change in percent for 1% more of the knob, near today.")
    show_rule(result["verdict_rule"], console)
    if "surrogate" in result:
        _show_surrogate(result, result["surrogate"], console)
    console.print(plain(f"\n{LIMITS_LINE}", "dim"))


def show_range(advice: Advice, series: Sequence[Series], console: Console) -> None:
    name = f"{advice['name']} (today {advice['today']})"
    if advice["dead"]:
        console.print(plain(f"{name} is dead: no value of it changed any run.", "bold yellow"))
        return
    found = "no range fits"
    if advice["range"]:
        found = "recommended " + _stretch(*advice["range"])
        if advice["suggested"] is None:
            found += ", which holds none of its steps"
        elif advice["suggested"] != advice["today"]:
            found += f"; try {advice['suggested']}"
    console.print(plain(f"{name}: {found}", "bold"))
    confidence = advice["confidence"]
    console.print(plain(f"  {confidence} confidence: {advice['reason']}", _STYLES[confidence]))
    if limits := [words.series_name(series[index]) for index in advice["limited_by"]]:
        console.print(plain(f"  Limited by {words.some(limits)}"))


def show_rule(rule: str, console: Console) -> None:
    if rule == "search":
        console.print(
            "The search rule passes an interval that touches its band, so a range's ends may fail "
            "sign-off. Sweep with --runs 1000 or more for ends that are inside."
        )


def _stretch(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "nowhere"
    # Enough digits to tell the ends apart, however narrow the stretch is beside its size.
    size = max(abs(low), abs(high))
    digits = max(4, 2 + math.ceil(math.log10(size / (high - low)))) if high > low else 10
    return " to ".join(f"{float(f'{end:.{digits}g}'):.15g}" for end in (low, high))


def _effects(advice: Advice, series: Sequence[Series]) -> Table:
    made = table("", "passes", "elasticity", "95% interval", right=("elasticity",))
    stretches = {one["series"]: _stretch(one["low"], one["high"]) for one in advice["stretches"]}
    for one in advice["elasticities"]:
        measure = series[one["series"]]
        value, low, high = one["value"], one["ci_low"], one["ci_high"]
        if not one["significant"]:
            figures = ["-", "not significant"]
        elif value is None or low is None or high is None:
            figures = ["-", f"{words.signed(measure, one['slope'])} for each unit"]
        else:
            figures = [f"{value:+.2f}", f"{low:+.2f} to {high:+.2f}"]
        made.add_row(plain(words.series_name(measure)), stretches.get(one["series"], ""), *figures)
    return made


def _show_surrogate(result: RecommendResult, surrogate: Surrogate, console: Console) -> None:
    names = [knob["name"] for knob in result["knobs"]]
    ranked = sorted(zip(surrogate["importances"], names, strict=True), reverse=True)
    console.print(plain(f"\nA random forest over {surrogate['points']} points", "bold"))
    console.print("Importance: " + ", ".join(f"{name} {percent(share)}" for share, name in ranked))
    asked = [
        "\n".join(f"{name}={value:.15g}" for name, value in zip(names, one["values"], strict=True))
        for one in surrogate["predictions"]
    ]
    figures = ("held-out error", "of a constant", *asked)
    made = table("", *figures, right=figures)
    for at, fit in enumerate(surrogate["fits"]):
        measure = result["series"][fit["series"]]
        values = [one["predicted"][at] for one in surrogate["predictions"]]
        values = [fit["held_out_error"], fit["baseline_error"], *values]
        made.add_row(words.series_name(measure), *(words.amount(measure, v) for v in values))
    console.print(made)
