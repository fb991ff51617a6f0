"""The terminal view of `disttest`."""

from typing import TYPE_CHECKING

from rich.console import Console

from balance_lab.views.console import plain, table
from balance_lab.views.wording import count

if TYPE_CHECKING:
    from balance_lab.studies.disttest.documents import (
        DistributionResult,
        DisttestResult,
        FitTest,
        Pulls,
    )

MAX_ROWS = 24
STANDS_OUT = 3.0  # standard deviations
_COLOURS = {"MATCHES": "green", "DIFFERS": "red", "TOO_FEW_DRAWS": "yellow"}


def show(result: "DisttestResult", console: Console) -> None:
    for one in result["distributions"]:
        _show_distribution(one, console)
        console.print()
    failed = [one["name"] for one in result["distributions"] if one["verdict"] != "MATCHES"]
    if failed:
        console.print(plain(f"Not passed: {', '.join(failed)}.", "bold red"))
    else:
        console.print(plain("Every draw fits what the game declares.", "bold green"))
    console.print(plain("p is the chance that luck alone would be this far off.", "dim"))
    console.print(plain(f"A sound game fails on {result['alpha']:.0%} of seeds.", "dim"))


def _show_distribution(one: "DistributionResult", console: Console) -> None:
    verdict = plain(one["verdict"], _COLOURS[one["verdict"]])
    console.print(plain(f"{one['name']}: ", "bold") + verdict)
    console.print(f"{one['draws']:,} draws of {one['source']}")
    console.print(f"declared by {', '.join(one['read_from'])}")
    for test in one["tests"]:
        if test["of"] == "outcomes" or test["verdict"] != "MATCHES":
            _show_buckets(test, console)
    if "pulls" in one:
        _show_pulls(one["pulls"], console)
    console.print()
    for test in one["tests"]:
        for odd in test["impossible"]:
            times = count(odd["count"], "time")
            message = f"{odd['outcome']} should never come up, and did {times}"
            console.print(plain(message, "red"))
        if "p_value" in test:
            console.print(
                f"{test['of']}: chi-square {test['chi_square']:.1f}, df "
                f"{test['degrees_of_freedom']}, p = {test['p_value']:.2g}"
            )
    if one["verdict"] != "DIFFERS" and one.get("draws_needed", 0) > one["draws"]:
        message = (
            f"warning: one weight 10% off could go unseen. It takes --draws {one['draws_needed']}"
        )
        console.print(plain(message, "yellow"))


def _show_buckets(test: "FitTest", console: Console) -> None:
    numbers = ("declared", "drawn", "count", "off by (sd)")
    made = table("outcome" if test["of"] == "outcomes" else "pulls", *numbers, right=numbers)
    buckets = test["buckets"]
    if len(buckets) > MAX_ROWS:
        buckets = sorted(buckets, key=lambda bucket: -abs(bucket["residual"]))[:MAX_ROWS]
    for bucket in buckets:
        names, residual = bucket["outcomes"], bucket["residual"]
        made.add_row(
            ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else ""),
            f"{100 * bucket['share']:.4g}%",
            f"{100 * bucket['observed'] / max(test['n'], 1):.4g}%",
            f"{bucket['observed']:,}",
            plain(f"{residual:+.1f}", "red" if abs(residual) >= STANDS_OUT else ""),
        )
    console.print()
    console.print(made)
    if len(test["buckets"]) > MAX_ROWS:
        console.print(plain(f"These are the furthest off of {len(test['buckets']):,}.", "dim"))


def _show_pulls(pulls: "Pulls", console: Console) -> None:
    numbers = ("declared", "drawn", "95% interval")
    made = table("pulls to a hit", *numbers, right=numbers)
    made.add_row("mean", _number(pulls["declared_mean"]), _number(pulls["observed_mean"]), "")
    for row in pulls["quantiles"]:
        interval = f"{_number(row['ci_low'])} to {_number(row['ci_high'])}"
        name = f"P{100 * row['quantile']:g}"
        made.add_row(name, _number(row["declared"]), _number(row["observed"]), interval)
    made.add_row("most", _number(pulls["certain_at"]), _number(pulls["longest"]), "")
    console.print()
    console.print(made)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.2f}".removesuffix(".00")
