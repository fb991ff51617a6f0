"""The result of `population`: some days for everyone, then the last day by cohort."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table

from balance_lab.plan.population import EVERYONE
from balance_lab.studies.career.resampling import Figure
from balance_lab.studies.population.study import DayResult, PopulationResult
from balance_lab.views.console import plain, symbol, table
from balance_lab.views.framing import show_heading, show_limits
from balance_lab.views.long_game import show_lost_runs, show_targets
from balance_lab.views.wording import count, number, percent

DAYS_SHOWN = (1, 2, 3, 7, 14, 21, 30, 60, 90, 180, 365)
_LEGEND = """
{sign} is the 95% interval in points. --json has every day, cohort and interval.
Income and spending are of an active player, and sink is spent over earned.
Power is that of the median player, and of those at the top 10% and 1%."""


def show(result: PopulationResult, console: Console) -> None:
    last, daily = result["days"], result["daily"]
    size = f"{count(result['players'], 'player')} for {count(last, 'day')}"
    show_heading(size, result, console)
    for one in result["cohorts"]:
        who = f"{one['style']} on {one['input_model']}"
        plays = f"{one['plays']:g} {'run' if one['plays'] == 1 else 'runs'} a day"
        console.print(f"  {one['cohort']}: {percent(one['share'])}, {plays}, {who}")
    shown = [
        row for row in daily if row["cohort"] == EVERYONE and row["day"] in (*DAYS_SHOWN, last)
    ]
    by_cohort = [row for row in daily if row["cohort"] != EVERYONE and row["day"] == last]
    sign = symbol(console, "±", "+-")
    console.print()
    console.print(_table("Day", ((str(row["day"]), row) for row in shown), sign))
    console.print()
    console.print(_table(f"Day {last}", ((row["cohort"], row) for row in by_cohort), sign))
    console.print(plain(_LEGEND.format(sign=sign), "dim"))
    show_targets([(row["cohort"], row) for row in result["targets"]], console)
    show_lost_runs(result["unfinished"], console)
    console.print()
    if hard := [row["verdict"] for row in result["targets"] if row["hard"]]:
        answer = f"{hard.count('OK')} of {count(len(hard), 'hard target')} OK."
        console.print(plain(answer, "bold green" if result["passed"] else "bold red"))
    show_limits(result["defaults_used"], console)


def _table(title: str, rows: Iterable[tuple[str, DayResult]], sign: str) -> Table:
    heads = (
        "retention",
        "churn",
        "wins",
        "power\nP50/90/99",
        "income",
        "spent",
        "sink",
        "inflation",
    )
    shown = table(title, *heads, right=heads)
    for name, row in rows:
        powers = (row["power_p50"], row["power_p90"], row["power_p99"])
        shown.add_row(
            name,
            _points(row["retention"], sign),
            percent(row["churn"]["value"], 1),
            percent(row["win_rate"]["value"]),
            "/".join(number(one["value"]) for one in powers),
            number(row["income"]["value"]),
            number(row["spending"]["value"]),
            percent(row["sink_ratio"]["value"]),
            _points(row["inflation"], sign),
        )
    return shown


def _points(figure: Figure, sign: str) -> str:
    value, low, high = figure["value"], figure["ci_low"], figure["ci_high"]
    if value is None or low is None or high is None:
        return percent(value, 1)
    return f"{percent(value, 1)} {sign}{max(value - low, high - value) * 100:.1f}"
