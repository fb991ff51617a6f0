"""Numbers, bands and cells in words, the same in every result and every view.

Results hold sentences made with `figure`, `band_text`, `counted` and the names, so their text stays
as it is. Tables are shorter of room, and take `amount` and what is `short`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from balance_lab.plan.cells import CAMPAIGN, DEFAULT
from balance_lab.plan.targets import WIN_RATE

Fields = Mapping[str, Any]
Ends = Sequence[float | None]  # low and high. None is an open end


def counted(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 6, separator: str = ", ") -> str:
    names = list(names)
    if len(names) > most:
        return f"{separator.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, (separator.join(names[:-1]), *names[-1:])))


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capitalized(text) + ("" if text.endswith((".", "?")) else ".")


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


def figure(value: float, statistic: str) -> str:
    if statistic == "rate":
        return f"{value:.1%}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def amount(value: float | None, statistic: str) -> str:
    return percent(value, 1) if statistic == "rate" else number(value)


def signed(difference: float | None, statistic: str) -> str:
    """A rate's is in percentage points."""
    if difference is None:
        return "?"
    if statistic == "rate":
        return f"{difference * 100:+.1f}"
    return "0" if abs(difference) < 1e-9 else "+" * (difference > 0) + number(difference)


def _between(ends: Ends, write: Callable[[float], str], short: bool) -> str:
    low, high = (None if end is None else write(end) for end in ends)
    if not (low and high):
        return f"{low} or more" if low else f"{high} or less" if high else "any"
    is_closed_up = short and low.endswith("%") and not low.startswith("-") and high[0] != ">"
    return f"{low[:-1]}-{high}" if is_closed_up else f"{low} to {high}"


def band_text(band: Ends, statistic: str, *, short: bool = False) -> str:
    """Percentages are as the plan wrote them: 70% to 99.95%, or 70-99.95% for short."""
    if statistic == "rate":
        return _between(band, lambda end: f"{end * 100:g}%", short)
    return _between(band, lambda end: figure(end, statistic), short)


def interval_text(ends: Ends, statistic: str) -> str:
    return _between(ends, lambda end: amount(end, statistic), short=True)


def signed_span(ends: Ends, statistic: str) -> str:
    return " to ".join(signed(end, statistic) for end in ends)


def player_name(cell: Fields) -> str:
    """From those fields of a cell's key that are there."""
    parts = [cell[field] for field in ("style", "input_model") if field in cell]
    if cell.get("loadout_id", DEFAULT) != DEFAULT:
        parts.append(f"loadout {cell['loadout_id']}")
    if cell.get("mode", CAMPAIGN) != CAMPAIGN:
        parts.append(f"{cell['mode']} mode")
    return ", ".join(parts)


def cell_name(cell: Fields) -> str:
    level = f"level {cell['session_id']}" if "session_id" in cell else ""
    return ", ".join(filter(None, (level, player_name(cell))))


def target_name(target: Fields) -> str:
    if "quantile" in target:
        return f"P{target['quantile'] * 100:g} {target['metric']}"
    return f"mean {target['metric']}" if target["statistic"] == "mean" else target["metric"]


def shown_name(name: str) -> str:
    """What people read for a measure's name in a plan or in JSON."""
    return "wins" if name == WIN_RATE else name


def measure_name(measure: Fields) -> str:
    name = target_name(measure) if "band" in measure or "quantile" in measure else measure["metric"]
    name = shown_name(WIN_RATE if measure["metric"] == WIN_RATE else name)
    return name if measure.get("hard", True) else f"{name} (soft)"


def game_name(result: Fields) -> str:
    """`game_data_hash` is of what the plan reads. Godot plays much that it does not."""
    if result.get("runner") == "engine":
        fingerprint = result.get("fingerprint")
        return f"game files {fingerprint[:8]}" if fingerprint else ""
    return f"game {result['game_data_hash'][:8]}" if "game_data_hash" in result else ""
