"""The result of `career`: progress, purchases and money, then the flags and the answer."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from balance_lab.studies.career.figures import PlayerKey, PlayerResult
from balance_lab.studies.career.flags import Flag
from balance_lab.studies.career.study import CareerResult
from balance_lab.views.console import plain, symbol, table
from balance_lab.views.framing import show_heading, show_limits
from balance_lab.views.long_game import show_lost_runs, show_targets, with_interval
from balance_lab.views.wording import count, number, percent

PLAYERS_ACROSS = 4
FLAGS_OF_A_KIND = 4
_LEGEND = """
P90: nine in ten take this much or less. The wait is for a reward, and a dead
sitting has none. The frontier is the first level that is not yet cleared.
"""


def show(result: CareerResult, console: Console) -> None:
    size = f"{count(result['careers'], 'career')} of up to {result['minutes']:,g} minutes"
    show_heading(size, result, console)
    for shown in (
        _progress(result),
        *_levels(result),
        *_purchases(result),
        _money(result, console),
    ):
        console.print()
        console.print(shown)
    console.print(plain(_LEGEND, "dim"))
    if points := result["interest_curve"]:
        rates = (f"{one['session_id']}: {percent(one['win_rate']['value'])}" for one in points)
        console.print(f"Interest curve (wins at the frontier, by level): {', '.join(rates)}")
    if (ratio := result["replay_vs_frontier_ratio"]) is not None:
        console.print(f"A minute of replays and modes pays {ratio:.2f} times one at the frontier.")
    show_targets([(_name(row), row) for row in result["targets"]], console)
    _show_flags(result["flags"], console)
    show_lost_runs(result["unfinished"], console)
    console.print()
    console.print(_answer(result))
    for why in dict.fromkeys(result["not_checked"].values()):
        codes = ", ".join(code for code, one in result["not_checked"].items() if one == why)
        console.print(f"Not checked, as {why}: {codes}.")
    show_limits(result["defaults_used"], console)


def _name(row: PlayerKey) -> str:
    return f"{row['style']}, {row['input_model']}"


def _or_never(value: float | None) -> str:
    return "never" if value is None else number(value)


def _progress(result: CareerResult) -> Table:
    heads = ("finish", "median minute (95%)", "own all", "minute", "dead sittings", "P90 wait")
    shown = table("Progress", *heads, right=heads)
    for one in result["players"]:
        shops = one["spends"] and "owns_all_share" in one
        shown.add_row(
            _name(one),
            percent(one["finished_share"]["value"]),
            with_interval(one["minutes_to_finish"]),
            percent(one["owns_all_share"]["value"]) if shops else "-",
            number(one["minutes_to_own_all"]["value"]) if shops else "-",
            percent(one["dead_sitting_share"]["value"]),
            f"{number(one['reward_wait_p90']['value'])} min",
        )
    return shown


def _across(title: str, cells: Iterable[tuple[str, PlayerKey, str]]) -> list[Table]:
    """A row for each level or item and a column for each player, one table for each input."""
    by_input: dict[str, dict[str, dict[str, str]]] = {}
    for row, player, text in cells:
        by_input.setdefault(player["input_model"], {}).setdefault(player["style"], {})[row] = text
    tables: list[Table] = []
    for input_model, styles in by_input.items():
        for start in range(0, len(styles), PLAYERS_ACROSS):
            names = tuple(styles)[start : start + PLAYERS_ACROSS]
            shown = table(input_model, *names, title="" if tables else title, right=names)
            shown.min_width = len(title)
            for row in styles[names[0]]:
                shown.add_row(row, *(styles[name][row] for name in names))
            tables.append(shown)
    return tables


def _never(share: float) -> str:
    return f", {percent(share)} never" if 0 < share < 1 else ""


def _levels(result: CareerResult) -> list[Table]:
    def cell(median: float | None, p90: float | None, reached: float, never: float) -> str:
        return (
            f"{_or_never(median)} / {_or_never(p90)}{_never(never)}" if reached else "not reached"
        )

    cells = (
        (
            f"Level {row['session_id']}",
            row,
            cell(
                row["attempts_median"],
                row["attempts_p90"],
                row["reached_share"],
                row["never_share"],
            ),
        )
        for row in result["levels"]
    )
    return _across("Attempts to clear: median / P90", cells)


def _purchases(result: CareerResult) -> list[Table]:
    cells = []
    for row in sorted(result["purchases"], key=lambda row: row["price"]):
        text = "never"
        if row["minute_median"] is not None:
            text = f"{number(row['minute_median'])} / {_or_never(row['minute_p90'])}"
            text += f" [{number(row['sitting_median'])}]"
        name = f"{row['item_id']} ({number(row['price'])})"
        cells.append((name, row, text + _never(row["never_share"])))
    return _across("Minute of purchase: median / P90 [median sitting]", cells)


def _money(result: CareerResult, console: Console) -> Table:
    heads = ("frontier", "first clear", "replay", "modes", "spent", "left")
    shown = table("Money a career", *heads, "median balance", right=heads)
    for one in result["players"]:
        income, spending = one["income"], one["spending"]
        amounts = [income["frontier"], income["first_clear"], income["replay"]]
        amounts += [sum(income["modes"].values()), spending["shop"] + spending["upkeep"]]
        shown.add_row(_name(one), *map(number, [*amounts, spending["left"]]), _spark(one, console))
    return shown


def _spark(player: PlayerResult, console: Console) -> str:
    steps = symbol(console, "▁▂▃▄▅▆▇█", "_.-=+*#@")
    medians = [max(point["median"], 0) for point in player["balance"][::3]]
    return "".join(steps[round(7 * median / (max(medians) or 1))] for median in medians)


def _show_flags(flags: Sequence[Flag], console: Console) -> None:
    if not flags:
        return
    shown = Table.grid(padding=(0, 2))
    shown.add_column(no_wrap=True)
    shown.add_column(overflow="fold")
    for code in dict.fromkeys(flag["code"] for flag in flags):
        alike = [flag for flag in flags if flag["code"] == code]
        for flag in alike[:FLAGS_OF_A_KIND]:
            who = f"{flag['style']}, {flag['input_model']}: " if "style" in flag else ""
            doubt = "" if flag["certain"] else " (within the noise)"
            shown.add_row(plain(code, "yellow"), plain(f"{who}{flag['message']}{doubt}"))
        if len(alike) > FLAGS_OF_A_KIND:
            shown.add_row("", plain(f"--json lists {len(alike) - FLAGS_OF_A_KIND:,} more", "dim"))
    console.print(plain("\nFlags", "bold"))
    console.print(shown)


def _answer(result: CareerResult) -> Text:
    codes = dict.fromkeys(flag["code"] for flag in result["flags"])
    text = f"Flagged: {', '.join(codes)}." if codes else "No flag."
    if hard := [row["verdict"] for row in result["targets"] if row["hard"]]:
        text += f" {hard.count('OK')} of {count(len(hard), 'hard target')} OK."
    return plain(text, "bold green" if result["passed"] else "bold red")
