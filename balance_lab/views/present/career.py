"""`career`: progress, purchases and the flow of money, then the flags."""

from collections.abc import Callable, Iterator, Sequence

from balance_lab.format import (
    Fields,
    amount,
    counted,
    interval_text,
    listed,
    measure_name,
    number,
    percent,
    player_name,
)
from balance_lab.studies.career.economy import Economy
from balance_lab.studies.career.figures import PlayerResult
from balance_lab.studies.career.flags import Flag
from balance_lab.studies.career.study import CareerResult
from balance_lab.views.blocks import (
    Block,
    Either,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    Table,
    View,
)
from balance_lab.views.charts import Bars, Cards, Chart, Line, Point, Strips
from balance_lab.views.present import common
from balance_lab.views.present.common import grouped, tone_of

FLAGS_OF_A_KIND = 4

_FLAGS = {
    "UNREACHABLE_SHOP": "Players never afford part of the shop.",
    "UNREACHABLE_RESET": "Players never make a prestige reset.",
    "ZERO_GRIND": "Players own the whole shop after one pass.",
    "GRIND_WALL": "Players hit a grind wall between two purchases.",
    "DOMINANT_FARM": "Farming pays better than moving on.",
    "DOMINANT_ORDER": "One order of purchases is far quicker than the obvious one.",
    "MONEY_PUMP": "An item sells for more than it costs.",
    "SESSION_OVERFLOW": "A run outlasts a sitting.",
    "DEAD_SESSION": "Too many sittings end with no reward.",
    "REWARD_DROUGHT": "The wait between rewards is too long.",
    "UNSPENT_CASH": "Cash earned in a run goes unspent.",
    "GRADE_FLAT": "Nearly every win gets the same grade.",
    "INTEREST_CURVE": "Difficulty does not build evenly from level to level.",
}
_LEGEND = (
    "P90: nine in ten take this much or less. The wait is for a reward, and a dead sitting has "
    "none. The frontier is the level that a player means to clear next."
)


def career(result: CareerResult) -> View:
    size = f"{counted(result['careers'], 'career')} of up to {result['minutes']:,g} minutes"
    kinds = len(result["players"])
    view = View(Section.CAREERS, size + f" for each of {kinds:,} kinds of player" * (kinds > 1))
    flags = grouped(result["flags"], lambda flag: flag["code"])
    for code, alike in flags.items():
        lines, text = list(map(_flag_line, alike)), _FLAGS.get(code, code)
        view.proposal += [Prose(f"{code}: {text}", "warning"), Listing(lines, FLAGS_OF_A_KIND)]
        view.find("bad" if any(one["certain"] for one in alike) else "unsure", text, lines)
    answer = f"Flagged: {', '.join(flags)}." if flags else "No flag."
    add_targets(view, result, player_name, answer)
    unchecked = [
        f"Not checked, as {why}: {', '.join(codes)}."
        for why, codes in grouped(result["not_checked"], result["not_checked"].__getitem__).items()
    ]
    view.conclusion += map(Prose, unchecked)
    if result["passed"]:
        view.find("good", "Careers raise no flag.", unchecked)
    progress = Table.of(list(map(_progress, result["players"])))
    view.add(Heading("Progress"), progress, common.note(_LEGEND))
    view.add(*_curves(result), *_attempts_and_purchases(result))
    view.add(*_resets(result["players"]), *_shopping(result["players"]))
    view.add(*_economy(result), to=Section.ECONOMY)
    return view


def add_targets(view: View, result: Fields, name: Callable[[Fields], str], answer: str) -> None:
    """The targets of a career or a population, and the conclusion, which counts them."""
    targets, kind = result["targets"], result["command"]
    if targets:
        strips = [common.strip(f"{name(one)}: {measure_name(one)}", one, one) for one in targets]
        view.add(Heading("Targets"), common.drawing_key(), Strips(strips))
    hard = [one for one in targets if one["hard"]]
    by_tone = grouped(hard, lambda one: tone_of(one["verdict"]))
    for tone, state in (("bad", "out of band"), ("unsure", "undecided")):
        if some := by_tone.get(tone):
            text = f"{counted(len(some), f'{kind} target is', f'{kind} targets are')} {state}."
            lines = (common.target_line(name(one), one) for one in some)
            view.find(tone_of(some[0]["verdict"]), text, lines)
    if list(by_tone) == ["good"]:
        view.find("good", f"Every hard {kind} target is in band.", common.search_caveat(result))
    if hard:
        answer += f" {len(by_tone.get('good', []))} of {counted(len(hard), 'hard target')} OK."
    view.conclude("good" if result["passed"] else "bad", answer)
    if result["unfinished"]:
        text = "An unfinished run counts as neither a win nor a loss, so the figures may be biased."
        view.conclusion.append(Prose(text))


def with_interval(figure: Fields, statistic: str = "mean") -> str:
    if figure["value"] is None:
        return "-"
    ends = interval_text((figure["ci_low"], figure["ci_high"]), statistic)
    return f"{amount(figure['value'], statistic)} ({ends})"


def _flag_line(flag: Flag) -> str:
    who = f"{player_name(flag)}: " if "style" in flag else ""
    return f"{who}{flag['message']}{'' if flag['certain'] else ' (within the noise)'}"


def _progress(player: PlayerResult) -> dict[str, str]:
    shops = player["spends"] and "owns_all_share" in player
    return {
        "player": player_name(player),
        "finish": percent(player["finished_share"]["value"]),
        "median minute (95%)": with_interval(player["minutes_to_finish"]),
        "own all": percent(player["owns_all_share"]["value"]) if shops else "-",
        "at minute": number(player["minutes_to_own_all"]["value"]) if shops else "-",
        "dead sittings": percent(player["dead_sitting_share"]["value"]),
        "P90 wait": f"{number(player['reward_wait_p90']['value'])} min",
    }


def _curves(result: CareerResult) -> list[Block]:
    levels = list(dict.fromkeys(row["session_id"] for row in result["levels"]))
    place = {level: at for at, level in enumerate(levels)}
    charts, brief = [], []
    for input_model, rows in grouped(result["levels"], lambda row: row["input_model"]).items():
        lines = [
            Line(style, [Point(place[row["session_id"]], row["minute_median"]) for row in own])
            for style, own in grouped(rows, lambda row: row["style"]).items()
        ]
        title = f"Median minute of each first clear, on {input_model}"
        charts.append(Chart(title, "level", lines, names=levels))
    if curve := {one["session_id"]: one["win_rate"] for one in result["interest_curve"]}:
        line = Line("", [Point.of(*one) for one in enumerate(curve.values())])
        title = "Interest curve: wins at the frontier"
        charts.append(Chart(title, "level", [line], rates=True, full_scale=True, names=list(curve)))
        rates = ", ".join(f"{level}: {percent(one['value'])}" for level, one in curve.items())
        brief.append(Prose(f"{title}, by level. {rates}"))
    return [Either([Cards(charts)], brief)]


def _quantiles(row: Fields, of: str) -> str:
    if not row.get("reached_share", 1):
        return "not reached"
    median, p90, never = row[f"{of}_median"], row[f"{of}_p90"], row["never_share"]
    text = f"{number(median)} / {'never' if p90 is None else number(p90)}"
    text += f" [{number(row['sitting_median'])}]" if of == "minute" else ""
    text += f" x{number(row['bought_mean'])}" if row.get("bought_mean", 1) > 1 else ""
    share = f", {percent(never)} never" if 0 < never < 1 else ""
    return ("never" if median is None else text) + share


def _by_style(rows: Sequence[Fields], of: str, name: Callable[[Fields], str]) -> list[Block]:
    """A row for each level or item and a column for each style, one table for each input."""
    tables: list[Block] = []
    for head, own in grouped(rows, lambda row: f"on {row['input_model']}").items():
        records = [
            {head: title} | {row["style"]: _quantiles(row, of) for row in styles}
            for title, styles in grouped(own, name).items()
        ]
        tables.append(Table.of(records))
    return tables


def _level_name(row: Fields) -> str:
    follows = f" (after {listed(row['follows'], 3)})" if row.get("follows") else ""
    return f"Level {row['session_id']}{follows}"


def _offer_name(row: Fields) -> str:
    price = f"{number(row['price'])} {row.get('currency', '')}"
    return f"{row['item_id']} ({price.strip()})"


def _attempts_and_purchases(result: CareerResult) -> Iterator[Fold]:
    tables = _by_style(result["levels"], "attempts", _level_name)
    yield Fold("Attempts to clear: median / P90", tables)
    bought = sorted(result["purchases"], key=lambda row: (row.get("currency", ""), row["price"]))
    if bought:
        tables = _by_style(bought, "minute", _offer_name)
        title = "Minute of each purchase (price): median / P90 [median sitting]"
        title += ", and x how often" * any(row.get("bought_mean", 1) > 1 for row in bought)
        yield Fold(title, tables, open=True)


def _resets(players: Sequence[PlayerResult]) -> list[Block]:
    records = [
        {
            "player": player_name(player),
            "reset": str(one["reset"]),
            "get there": percent(1 - one["never_share"]),
            "median minute (95%)": with_interval(one["minute_median"]),
            "minutes since the last": number(one["minutes_taken_median"]),
            "mean gain": number(one["gain_mean"]),
        }
        for player in players
        for one in player.get("resets", ())
    ]
    return [Fold("Prestige resets", [Table.of(records)], open=True)] if records else []


def _shopping(players: Sequence[PlayerResult]) -> list[Block]:
    def minutes(mean: Fields, reached: float) -> str:
        return number(mean["value"]) + f" or more: {percent(1 - reached)} never" * (reached < 1)

    if not (learned := {player_name(one): one["shopping"] for one in players if "shopping" in one}):
        return []
    records = [
        {
            "player": name,
            "learned order": minutes(one["minutes"], one["reached_share"]),
            "cheapest first": minutes(one["cheapest_minutes"], one["cheapest_reached_share"]),
            "times as long (95%)": with_interval(one["ratio"]),
        }
        for name, one in learned.items()
    ]
    goal = "own all" if next(iter(learned.values()))["goal"] == "own_all" else "finish"
    orders = [f"{name}: {', '.join(one['order']) or 'nothing'}" for name, one in learned.items()]
    blocks = [Table.of(records), Prose("The orders that were learned:"), Listing(orders)]
    return [Fold(f"Learned shopping: mean minutes to {goal}", blocks, open=True)]


def _economy(result: CareerResult) -> list[Block]:
    players = result["players"]
    text = "Where the money of a mean career comes from, and where it goes."
    if (ratio := result["replay_vs_frontier_ratio"]) is not None:
        text += f" A minute of replays and modes pays {ratio:.2f} times one at the frontier."
    blocks = [Prose(text), _currency(players, players)]
    for own in zip(*(one.get("currencies", ()) for one in players), strict=True):
        blocks += [Heading(f"In {own[0]['currency']}"), _currency(players, own)]
    return blocks


def _currency(players: Sequence[PlayerResult], economies: Sequence[Economy]) -> Block:
    first_spender = next((one for one in players if one["spends"]), None)
    pairs = list(zip(players, economies, strict=True))
    table = Table.of([_money_row(*pair) for pair in pairs], words=["median balance"])
    return Either([_flows(one, money, one is first_spender) for one, money in pairs], [table])


def _money_row(player: PlayerResult, money: Economy) -> dict[str, str]:
    income, spending = money["income"], money["spending"]
    amounts = {
        "frontier": income["frontier"],
        "first clear": income["first_clear"],
        "replay": income["replay"],
        "modes": sum(income["modes"].values()),
        "sales": income.get("sales"),
        "resets": income["resets"] - spending["resets"] if "resets" in income else None,
        "spent": spending["shop"] + spending["upkeep"],
        "left": spending["left"],
    }
    medians = [max(point["median"], 0) for point in money["balance"][::3]]
    sparkline = "".join("▁▂▃▄▅▆▇█"[round(7 * one / (max(medians) or 1))] for one in medians)
    shown = {head: number(one) for head, one in amounts.items() if one is not None}
    return {"player": player_name(player), **shown, "median balance": sparkline}


def _flows(player: PlayerResult, money: Economy, is_open: bool) -> Fold:
    income, spending = money["income"], money["spending"]
    sources = {
        "starting money": income["start"],
        "the frontier level": income["frontier"],
        "first clears": income["first_clear"],
        "replays": income["replay"],
        **{f"{mode} mode": earned for mode, earned in income["modes"].items()},
    }
    sinks = {"shop": spending["shop"], "upkeep": spending["upkeep"], "kept": spending["left"]}
    if "sales" in income:
        sources["sales"] = income["sales"]
    if "resets" in income:
        sources["resets"], sinks["lost to resets"] = income["resets"], spending["resets"]
    total = sum(sources.values())
    flows = [
        Bars(title, [(name, one / (total or 1), number(one)) for name, one in parts.items()])
        for title, parts in (("Comes from", sources), ("Goes to", sinks))
    ]
    points = [Point(at["minute"], at["median"], at["p10"], at["p90"]) for at in money["balance"]]
    balance = Chart("Balance: median, P10 to P90", "minute", [Line("", points)])
    title = f"{player_name(player)}: {number(total)} in, {number(total - spending['left'])} out"
    return Fold(title, [Cards([*flows, balance], small=True)], open=is_open)
