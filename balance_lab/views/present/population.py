"""`population`: the cohorts, and who keeps playing day by day."""

from collections.abc import Iterable, Mapping, Sequence

from balance_lab.format import Fields, counted, number, percent, player_name
from balance_lab.plan.population import EVERYONE
from balance_lab.studies.population.study import PopulationResult
from balance_lab.views.blocks import Block, Either, Heading, Section, Table, View
from balance_lab.views.charts import Cards, Chart, Line, Point
from balance_lab.views.present.career import add_targets, with_interval
from balance_lab.views.present.common import grouped, note

DAYS_SHOWN = (1, 2, 3, 7, 14, 21, 30, 60, 90, 180, 365)

_CHARTS = (
    ("retention", "Retention", True),
    ("churn", "Churn a day", True),
    ("win_rate", "Wins", True),
    ("power_p50", "Median power", False),
    ("income", "Income of an active player", False),
    ("spending", "Spending of an active player", False),
    ("sink_ratio", "Sink ratio: spent over earned", True),
    ("inflation", "Inflation a day", True),
)
_HEADS = ("retention", "churn", "wins", "power\nP50/90/99", "income", "spent", "sink", "inflation")
_LEGEND = """\
± is the 95% interval in points. --json has every day, cohort and interval.
Income and spending are of an active player, and sink is spent over earned.
Power is that of the median player, and of those at the top 10% and 1%."""


def population(result: PopulationResult) -> View:
    last = result["days"]
    view = View(
        Section.COHORTS, f"{counted(result['players'], 'player')} for {counted(last, 'day')}"
    )
    days = grouped(result["daily"], lambda row: row["cohort"])
    heads = ("cohort", "plays as", "share", "runs a day", f"active on day {last} (95%)")
    rows = [
        [
            one["cohort"],
            player_name(one),
            percent(one["share"]),
            f"{one['plays']:g}",
            with_interval(days[one["cohort"]][-1]["retention"], lambda share: percent(share, 1)),
        ]
        for one in result["cohorts"]
    ]
    view.add(Table(heads, rows, heads[2:]))
    kept = percent(days[EVERYONE][-1]["retention"]["value"])
    text = f"{kept} of the modelled players are active on day {last}."
    add_targets(view, result, lambda target: f"{target['cohort']}, day {target['day']}", text)
    view.find("note", text)
    some_days = (
        (str(row["day"]), row) for row in days[EVERYONE] if row["day"] in (*DAYS_SHOWN, last)
    )
    last_days = ((cohort, own[-1]) for cohort, own in days.items() if cohort != EVERYONE)
    tables = [_table("Day", some_days), _table(f"Day {last}", last_days), note(_LEGEND)]
    view.add(Either(_charts(days), tables))
    return view


def _charts(days: Mapping[str, Sequence[Fields]]) -> list[Block]:
    charts = []
    for field, title, rates in _CHARTS:
        lines = [
            Line(cohort, [Point.of(row["day"], row[field]) for row in own])
            for cohort, own in days.items()
        ]
        if any(point.y is not None for line in lines for point in line.points):
            charts.append(Chart(title, "day", lines, rates=rates))
    return [Heading("Day by day"), note("Shading and whiskers are 95% intervals."), Cards(charts)]


def _table(title: str, days: Iterable[tuple[str, Fields]]) -> Table:
    rows = [
        [
            name,
            _with_margin(day["retention"]),
            percent(day["churn"]["value"], 1),
            percent(day["win_rate"]["value"]),
            "/".join(number(day[f"power_p{quantile}"]["value"]) for quantile in (50, 90, 99)),
            number(day["income"]["value"]),
            number(day["spending"]["value"]),
            percent(day["sink_ratio"]["value"]),
            _with_margin(day["inflation"]),
        ]
        for name, day in days
    ]
    return Table((title, *_HEADS), rows, _HEADS)


def _with_margin(figure: Fields) -> str:
    value, low, high = figure["value"], figure["ci_low"], figure["ci_high"]
    if None in (value, low, high):
        return percent(value, 1)
    return f"{percent(value, 1)} ±{max(value - low, high - value) * 100:.1f}"
