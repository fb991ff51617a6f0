"""`population`: the cohorts, and who keeps playing day by day."""

from collections.abc import Mapping, Sequence

from balance_lab.format import Fields, amount, counted, interval_text, number, percent, player_name
from balance_lab.plan.population import EVERYONE, column_name
from balance_lab.studies.population.study import PopulationResult
from balance_lab.views.blocks import Block, Either, Heading, Section, Table, View
from balance_lab.views.charts import Cards, Chart, Headlines, Line, Point
from balance_lab.views.present.career import add_targets, with_interval
from balance_lab.views.present.common import grouped, note

DAYS_SHOWN = (1, 2, 3, 7, 14, 21, 30, 60, 90, 180, 365)

_CHARTS = (
    ("retention", "Retention", True),
    ("churn", "Churn a day", True),
    ("win_rate", "Wins", True),
    ("power_p50", "Median power", False),
    ("power_p90", "Power of the top tenth (P90)", False),
    ("income", "Income of an active player", False),
    ("spending", "Spending of an active player", False),
    ("sink_ratio", "Sink ratio: spent over earned", True),
    ("inflation", "Inflation a day", True),
)
_LEGEND = """\
± is the 95% interval in points. --json has every day, cohort and interval.
Income and spending are of an active player, and sink is spent over earned.
Power is that of the median player, and of those at the top 10% and 1%."""


def population(result: PopulationResult) -> View:
    last = result["days"]
    size = f"{counted(result['players'], 'player')} for {counted(last, 'day')}"
    view, days = View(Section.COHORTS, size), grouped(result["daily"], lambda row: row["cohort"])
    cohorts = [_cohort(one, days[one["cohort"]][-1]) for one in result["cohorts"]]
    view.add(Either(full=[_headlines(days[EVERYONE])]), Table.of(cohorts, words=["plays as"]))
    kept = percent(days[EVERYONE][-1]["retention"]["value"])
    text = f"{kept} of the modelled players are active on day {last}."
    judged = {**result, "targets": list(map(_as_daily_figure, result["targets"]))}
    add_targets(view, judged, lambda target: f"{target['cohort']}, day {target['day']}", text)
    view.find("note", text)
    shown = (*DAYS_SHOWN, last)
    by_day = [{"Day": str(one["day"])} | _day(one) for one in days[EVERYONE] if one["day"] in shown]
    by_cohort = [{f"Day {last}": name} | _day(days[name][-1]) for name in days if name != EVERYONE]
    charts = [Heading("Day by day"), note("Shading and whiskers are 95% intervals."), _charts(days)]
    view.add(Either(charts, [Table.of(by_day), Table.of(by_cohort), note(_LEGEND)]))
    for index, one in enumerate(days[EVERYONE][0].get("currencies", ())):
        own = {
            cohort: [{"day": row["day"], **row["currencies"][index]} for row in rows]
            for cohort, rows in days.items()
        }
        by_day = [
            {"Day": str(row["day"])} | _money(row) for row in own[EVERYONE] if row["day"] in shown
        ]
        view.add(Heading(f"In {one['currency']}"), Either([_charts(own)], [Table.of(by_day)]))
    return view


def _as_daily_figure(target: Fields) -> Fields:
    """It is judged as a mean over replicates, but reads as the day's figure does."""
    metric = target["metric"].replace(column_name("", target["day"]), "")
    is_share = any(rates and metric.startswith(field) for field, _, rates in _CHARTS)
    return {**target, "metric": metric, "statistic": "rate" if is_share else target["statistic"]}


def _headlines(days: Sequence[Fields]) -> Headlines:
    last = days[-1]
    shown = [("Active", day, "retention") for day in days[:-1] if day["day"] in (2, 7)]
    shown += [("Active", last, "retention"), ("Wins", last, "win_rate")]
    figures = []
    for name, day, field in [*shown, ("Spent of earned", last, "sink_ratio")]:
        value, ends = day[field]["value"], (day[field]["ci_low"], day[field]["ci_high"])
        if value is not None:
            interval = "" if None in ends else f"95% interval {interval_text(ends, 'rate')}"
            figures.append((f"{name}, day {day['day']}", amount(value, "rate"), interval))
    return Headlines(figures)


def _cohort(cohort: Fields, last_day: Fields) -> dict[str, str]:
    active = with_interval(last_day["retention"], "rate")
    return {
        "cohort": cohort["cohort"],
        "plays as": player_name(cohort),
        "share": percent(cohort["share"]),
        "runs a day": f"{cohort['plays']:g}",
        f"active on day {last_day['day']} (95%)": active,
    }


def _charts(days: Mapping[str, Sequence[Fields]]) -> Block:
    charts = []
    for field, title, rates in _CHARTS:
        lines = [
            Line(cohort, [Point.of(row["day"], row[field]) for row in own if field in row])
            for cohort, own in days.items()
        ]
        if any(point.y is not None for line in lines for point in line.points):
            charts.append(Chart(title, "day", lines, rates=rates))
    return Cards(charts)


def _day(day: Fields) -> dict[str, str]:
    return {
        "retention": _with_margin(day["retention"]),
        "churn": percent(day["churn"]["value"], 1),
        "wins": percent(day["win_rate"]["value"]),
        "power\nP50/90/99": "/".join(number(day[f"power_p{at}"]["value"]) for at in (50, 90, 99)),
        **_money(day),
    }


def _money(day: Fields) -> dict[str, str]:
    return {
        "income": number(day["income"]["value"]),
        "spent": number(day["spending"]["value"]),
        "sink": percent(day["sink_ratio"]["value"]),
        "inflation": _with_margin(day["inflation"]),
    }


def _with_margin(figure: Fields) -> str:
    value, low, high = figure["value"], figure["ci_low"], figure["ci_high"]
    if None in (value, low, high):
        return percent(value, 1)
    return f"{percent(value, 1)} ±{max(value - low, high - value) * 100:.1f}"
