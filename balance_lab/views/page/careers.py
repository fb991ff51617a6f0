"""`career` and `population`: progress, the flow of money, and who keeps playing."""

from collections.abc import Sequence
from typing import Any, cast

from balance_lab.plan.population import EVERYONE
from balance_lab.sampling.cell_result import TargetResult
from balance_lab.studies.career.figures import PlayerKey, PlayerResult
from balance_lab.studies.career.flags import Flag
from balance_lab.studies.career.resampling import Figure
from balance_lab.studies.career.study import CareerResult
from balance_lab.studies.population.study import PopulationResult
from balance_lab.views.long_game import with_interval
from balance_lab.views.page import common
from balance_lab.views.page.blocks import (
    Bars,
    Block,
    Cards,
    Content,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    Table,
    tone_of,
)
from balance_lab.views.page.charts import Chart, Line, Point, Strips
from balance_lab.views.wording import count, number, percent

_BRACKETS = "Ranges in brackets are 95% intervals."
_FLAGS = {
    "UNREACHABLE_SHOP": "Players never afford part of the shop.",
    "ZERO_GRIND": "Players own the whole shop after one pass.",
    "GRIND_WALL": "Players hit a grind wall between two purchases.",
    "DOMINANT_FARM": "Farming pays better than moving on.",
    "SESSION_OVERFLOW": "A run outlasts a sitting.",
    "DEAD_SESSION": "Too many sittings end with no reward.",
    "REWARD_DROUGHT": "The wait between rewards is too long.",
    "UNSPENT_CASH": "Cash earned in a run goes unspent.",
    "GRADE_FLAT": "Nearly every win gets the same grade.",
    "INTEREST_CURVE": "Difficulty does not build evenly from level to level.",
}
_DAILY = (
    ("retention", "Retention", True),
    ("churn", "Churn a day", True),
    ("win_rate", "Wins", True),
    ("power_p50", "Median power", False),
    ("income", "Income of an active player", False),
    ("spending", "Spending of an active player", False),
    ("sink_ratio", "Sink ratio: spent over earned", True),
    ("inflation", "Inflation a day", True),
)


def career(result: CareerResult) -> Content:
    content, section = Content(), Section.CAREERS
    size = (
        f"{count(result['careers'], 'career')} of each of {count(len(result['players']), 'player')}"
    )
    content.add(section, Prose(f"{size}, up to {result['minutes']:,g} minutes each. {_BRACKETS}"))
    for code, flags in common.grouped(result["flags"], lambda flag: flag["code"]).items():
        lines, text = [_flag_line(flag) for flag in flags], _FLAGS.get(code, code)
        content.add(section, Prose(f"{text} ({code})", "warning"), Listing(lines))
        content.find("bad" if any(f["certain"] for f in flags) else "unsure", text, section, lines)
    _add_targets(content, section, result, [(_name(row), row) for row in result["targets"]])
    unchecked = [
        f"{code} was not checked, as {why}." for code, why in result["not_checked"].items()
    ]
    if result["passed"]:
        content.find("good", "Careers raise no flag.", section, unchecked)
    content.add(section, Heading("Progress"), _progress(result["players"]), Cards(_levels(result)))
    content.add(section, *_purchases(result), *(Prose(line, "note") for line in unchecked))
    content.add(Section.ECONOMY, *_economy(result))
    common.add_unfinished(content, section, result["unfinished"])
    return content


def _name(row: PlayerKey) -> str:
    return f"{row['style']}, {row['input_model']}"


def _point(x: float, figure: Figure) -> Point:
    return Point(x, figure["value"], figure["ci_low"], figure["ci_high"])


def _flag_line(flag: Flag) -> str:
    who = f"{flag['style']}, {flag['input_model']}: " if "style" in flag else ""
    return f"{who}{flag['message']}{'' if flag['certain'] else ' (within the noise)'}"


def _add_targets(
    content: Content,
    section: Section,
    result: common.Fields,
    rows: Sequence[tuple[str, TargetResult]],
) -> None:
    if not rows:
        return
    strips = [common.strip(f"{who}: {common.measure_name(one)}", one, one) for who, one in rows]
    content.add(section, Heading("Targets"), common.STRIP_KEY, Strips(strips))
    kind = result["command"]
    hard = [row for row in rows if row[1]["hard"]]
    for tone, state in (("bad", "out of band"), ("unsure", "undecided")):
        if some := [row for row in hard if tone_of(row[1]["verdict"]) == tone]:
            text = f"{count(len(some), f'{kind} target is', f'{kind} targets are')} {state}."
            lines = (common.target_line(*row) for row in some)
            content.find(tone_of(some[0][1]["verdict"]), text, section, lines)
    if hard and all(one["verdict"] == "OK" for _, one in hard):
        content.find(
            "good", f"Every hard {kind} target is in band.", section, common.caveat(result)
        )


def _progress(players: Sequence[PlayerResult]) -> Table:
    heads = (
        "player",
        "finish",
        "median minutes to finish",
        "own all",
        "dead sittings",
        "P90 wait, min",
    )
    rows = [
        [
            _name(one),
            percent(one["finished_share"]["value"]),
            with_interval(one["minutes_to_finish"]),
            percent(
                one["owns_all_share"]["value"]
                if one["spends"] and "owns_all_share" in one
                else None
            ),
            percent(one["dead_sitting_share"]["value"]),
            number(one["reward_wait_p90"]["value"]),
        ]
        for one in players
    ]
    return Table(heads, rows, heads[1:])


def _levels(result: CareerResult) -> list[Chart]:
    levels = list(dict.fromkeys(row["session_id"] for row in result["levels"]))
    place = {level: at for at, level in enumerate(levels)}
    charts = []
    for input_model, rows in common.grouped(
        result["levels"], lambda row: row["input_model"]
    ).items():
        lines = [
            Line(style, [Point(place[row["session_id"]], row["minute_median"]) for row in own])
            for style, own in common.grouped(rows, lambda row: row["style"]).items()
        ]
        title = f"Median minute of each first clear, on {input_model}"
        charts.append(Chart(title, "level", lines, names=levels))
    if curve := result["interest_curve"]:
        line = Line("", [_point(at, one["win_rate"]) for at, one in enumerate(curve)])
        names = [one["session_id"] for one in curve]
        title = "Interest curve: wins at the frontier"
        charts.append(Chart(title, "level", [line], rates=True, full_scale=True, names=names))
    return charts


def _pair(median: float | None, p90: float | None, never: float) -> str:
    text = (
        "never"
        if median is None
        else f"{number(median)} / {'never' if p90 is None else number(p90)}"
    )
    return text + (f" ({percent(never)} never)" if 0 < never < 1 else "")


def _across(cells: Sequence[tuple[str, PlayerKey, str]]) -> list[Block]:
    """A row for each level or item and a column for each style, one table for each input."""
    tables: list[Block] = []
    for input_model, own in common.grouped(cells, lambda cell: cell[1]["input_model"]).items():
        styles = list(dict.fromkeys(player["style"] for _, player, _ in own))
        rows = []
        for name, row in common.grouped(own, lambda cell: cell[0]).items():
            texts = {player["style"]: text for _, player, text in row}
            rows.append([name, *(texts.get(style, "-") for style in styles)])
        tables.append(Table([f"on {input_model}", *styles], rows, styles))
    return tables


def _purchases(result: CareerResult) -> list[Block]:
    attempts = [
        (
            f"Level {row['session_id']}",
            row,
            _pair(row["attempts_median"], row["attempts_p90"], row["never_share"])
            if row["reached_share"]
            else "not reached",
        )
        for row in result["levels"]
    ]
    bought = [
        (
            f"{row['item_id']}, for {number(row['price'])}",
            row,
            _pair(row["minute_median"], row["minute_p90"], row["never_share"]),
        )
        for row in sorted(result["purchases"], key=lambda row: row["price"])
    ]
    folds: list[Block] = [Fold("Attempts to clear: median / P90", _across(attempts))]
    if bought:
        folds.append(Fold("Minute of each purchase: median / P90", _across(bought), open=True))
    return folds


def _economy(result: CareerResult) -> list[Block]:
    text = "Where the money of a mean career comes from, and where it goes."
    if (ratio := result["replay_vs_frontier_ratio"]) is not None:
        text += f" A minute of replays and modes pays {ratio:.2f} times one at the frontier."
    blocks: list[Block] = [Prose(text)]
    first_spender = next((one for one in result["players"] if one["spends"]), None)
    for one in result["players"]:
        income, spending = one["income"], one["spending"]
        comes = [
            ("starting money", income["start"]),
            ("the frontier level", income["frontier"]),
            ("first clears", income["first_clear"]),
            ("replays", income["replay"]),
            *((f"{mode} mode", amount) for mode, amount in income["modes"].items()),
        ]
        goes = [
            ("shop", spending["shop"]),
            ("upkeep", spending["upkeep"]),
            ("kept", spending["left"]),
        ]
        total = sum(amount for _, amount in comes)
        flows = [
            Bars(title, [(name, amount / (total or 1), number(amount)) for name, amount in parts])
            for title, parts in (("Comes from", comes), ("Goes to", goes))
        ]
        points = [Point(at["minute"], at["median"], at["p10"], at["p90"]) for at in one["balance"]]
        balance = Chart("Balance: median, P10 to P90", "minute", [Line("", points)])
        title = f"{_name(one)}: {number(total)} in, {number(total - spending['left'])} out"
        blocks.append(
            Fold(title, [Cards([*flows, balance], small=True)], open=one is first_spender)
        )
    return blocks


def population(result: PopulationResult) -> Content:
    content, section, last = Content(), Section.COHORTS, result["days"]
    days = common.grouped(result["daily"], lambda row: row["cohort"])
    ends = {cohort: rows[-1] for cohort, rows in days.items()}
    size = f"{count(result['players'], 'player')} for {count(last, 'day')}"
    kept = percent(ends[EVERYONE]["retention"]["value"])
    text = f"{kept} of the modelled players are active on day {last}."
    heads = ("cohort", "plays as", "share", "plays a day", f"active on day {last}")
    rows = [
        [
            one["cohort"],
            f"{one['style']}, {one['input_model']}",
            percent(one["share"]),
            f"{one['plays']:g}",
            with_interval(ends[one["cohort"]]["retention"], lambda share: percent(share, 1)),
        ]
        for one in result["cohorts"]
    ]
    content.add(section, Prose(f"{size}. {text} {_BRACKETS}"), Table(heads, rows, heads[2:]))
    targets = [(f"{row['cohort']}, day {row['day']}", row) for row in result["targets"]]
    _add_targets(content, section, result, targets)
    content.find("note", text, section)
    charts = []
    for field, title, rates in _DAILY:
        lines = [
            Line(cohort, [_point(row["day"], cast(Any, row)[field]) for row in own])
            for cohort, own in days.items()
        ]
        if any(point.y is not None for line in lines for point in line.points):
            charts.append(Chart(title, "day", lines, rates=rates))
    note = Prose("Shading and whiskers are 95% intervals.", "note")
    content.add(section, Heading("Day by day"), note, Cards(charts))
    common.add_unfinished(content, section, result["unfinished"])
    return content
