"""How views of played cells write their numbers, names and verdicts."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from rich.text import Text

from balance_lab.views.console import plain

if TYPE_CHECKING:
    from balance_lab.lab.documents import PlayHeader
    from balance_lab.sampling.cell_result import CellKey

GAP = 3  # between two columns of a table
LIMITS_LINE = "Results compare designs under assumed players. They do not predict real players."

_VERDICT_STYLES = {"OK": "green", "INCONCLUSIVE": "yellow", None: "dim"}


def verdict_style(verdict: str | None) -> str:
    return _VERDICT_STYLES.get(verdict, "red")


def verdict_text(verdict: str | None) -> Text:
    return plain(verdict or "no target", verdict_style(verdict))


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def number(value: float | None) -> str:
    """About three significant digits, and every digit of a whole part that is not huge."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e7 else f"{value:.3g}"


def percent(share: float | None, decimals: int = 0) -> str:
    """Only never is 0%, and only always is 100%."""
    if share is None:
        return "-"
    step = 10.0**-decimals
    if 0 < share * 100 <= step / 2:
        return f"<{step:g}%"
    if 0 < (1 - share) * 100 <= step / 2:
        return f">{100 - step:g}%"
    return f"{share * 100:.{decimals}f}%"


def clock(seconds: float, decimals: int = 0) -> str:
    minutes, rest = divmod(round(abs(seconds), decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    start = f"{hours}:{minutes:02}" if hours else str(minutes)
    width = 3 + decimals if decimals else 2
    return f"{'-' if seconds < 0 else ''}{start}:{rest:0{width}.{decimals}f}"


def player_namer(cells: Iterable["CellKey"]) -> Callable[["CellKey"], str]:
    """Names a cell within its level. The loadout is given only where it tells cells apart."""
    loadouts = {(cell["session_id"], cell["loadout_id"]) for cell in cells}
    several = len(loadouts) > len({level for level, _ in loadouts})

    def name(cell: "CellKey") -> str:
        player = f"{cell['style']}, {cell['input_model']}"
        return f"{player}, {cell['loadout_id']}" if several else player

    return name


def provenance(result: "PlayHeader") -> str:
    played = f"seed {result['seed']}, {result['runner']} runner"
    # The hash is of what the plan reads, and Godot plays much that it does not.
    is_whole = result["runner"] != "engine"
    return f"{played}, game {result['game_data_hash'][:8]}" if is_whole else played


def what_if_lines(result: "PlayHeader") -> list[Text]:
    overrides = result.get("overrides", {})
    return [plain(f"What if {address} = {value}", "cyan") for address, value in overrides.items()]
