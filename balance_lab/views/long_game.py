"""What the views of careers and populations share."""

from collections.abc import Callable, Sequence

from rich.console import Console

from balance_lab.errors import BalanceLabError
from balance_lab.format import target_name
from balance_lab.sampling.cell_result import TargetResult
from balance_lab.studies.career.career_player import LostRuns
from balance_lab.studies.career.resampling import Figure
from balance_lab.views.console import plain, table
from balance_lab.views.wording import count, number, verdict_text


def with_interval(figure: Figure, text: Callable[[float | None], str] = number) -> str:
    if figure["value"] is None:
        return "-"
    return f"{text(figure['value'])} ({text(figure['ci_low'])} to {text(figure['ci_high'])})"


def show_targets(rows: Sequence[tuple[str, TargetResult]], console: Console) -> None:
    if not rows:
        return
    shown = table("Targets", "", "value (95%)", "band", "verdict")
    for who, row in rows:
        low, high = row["band"]
        band = f"{number(low)} to {number(high)}"
        if None in (low, high):
            band = f"up to {number(high)}" if low is None else f"{number(low)} or more"
        name = target_name(row) + ("" if row["hard"] else " (soft)")
        shown.add_row(who, name, with_interval(row), band, verdict_text(row["verdict"]))
    console.print()
    console.print(shown)


def show_lost_runs(entries: Sequence[LostRuns], console: Console) -> None:
    for entry in entries:
        what = "broke" if entry["status"] == "broken" else "timed out"
        error = BalanceLabError(entry["message"], file=entry.get("file"), line=entry.get("line"))
        inputs = "".join(f", {name} = {value}" for name, value in entry["inputs"].items())
        console.print(plain(f"\n{count(entry['count'], 'run')} {what}. The first:", "bold red"))
        console.print(plain(f"  {error}"))
        player = f"{entry['style']}, {entry['input_model']}"
        console.print(f"  level {entry['session_id']} in {entry['mode']}, {player}{inputs}")
    if entries:
        console.print(
            "Such a run counts as neither a win nor a loss, so the figures may be biased."
        )
