"""Numbers, bands and cells in words, the same in every result and every view."""

from collections.abc import Mapping, Sequence
from typing import Any

from balance_lab.plan.cells import CAMPAIGN, DEFAULT


def player_name(cell: Mapping[str, Any]) -> str:
    parts = [cell["style"], cell["input_model"]]
    if cell["loadout_id"] != DEFAULT:
        parts.append(f"loadout {cell['loadout_id']}")
    if cell["mode"] != CAMPAIGN:
        parts.append(f"{cell['mode']} mode")
    return ", ".join(parts)


def cell_name(cell: Mapping[str, Any]) -> str:
    return f"level {cell['session_id']}, {player_name(cell)}"


def figure(value: float, statistic: str) -> str:
    if statistic == "rate":
        return f"{value:.1%}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def band_text(band: Sequence[float | None], statistic: str) -> str:
    low, high = (None if end is None else figure(end, statistic) for end in band)
    text = f"{low} to {high}" if low and high else f"{low} or more" if low else f"{high} or less"
    return text.replace(".0%", "%")


def target_name(target: Mapping[str, Any]) -> str:
    if "quantile" in target:
        return f"P{target['quantile'] * 100:g} {target['metric']}"
    return f"mean {target['metric']}" if target["statistic"] == "mean" else target["metric"]
