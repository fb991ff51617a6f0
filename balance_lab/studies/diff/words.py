"""Cells and their moves in words, the same in every output."""

from collections.abc import Mapping
from typing import Any

from balance_lab.format import cell_name, figure, game_name, shown_name
from balance_lab.plan.targets import WIN_RATE
from balance_lab.studies.diff.comparison import Change, Comparison, FigureMove

MAX_UNSAID_MOVE = 0.1  # the sequential rule often stops with a rate known less well than this


def side_name(side: Mapping[str, Any]) -> str:
    parts = [side["command"], f"seed {side['seed']}", game_name(side)]
    if side["runner"] == "kernel" and side["fingerprint"]:
        parts.append(f"model {side['fingerprint'][:8]}")
    return ", ".join(filter(None, parts))


def change(move: Change) -> str:
    if move["statistic"] == "rate":
        return f"{move['diff'] * 100:+.1f} points"
    return f"{move['diff'] / abs(move['old']):+.1%}" if move["old"] else f"{move['diff']:+.4g}"


def _went(move: Change) -> str:
    old, new = (figure(value, move["statistic"]) for value in (move["old"], move["new"]))
    return f"{shown_name(move['measure'])} went from {old} to {new} ({change(move)})"


def figure_name(move: FigureMove) -> str:
    return f"{move['study']}, {move['subject']}"


def moved_figures(comparison: Comparison) -> list[FigureMove]:
    return [move for move in comparison.get("figure_moves", ()) if move["regressed"]]


def move_lines(comparison: Comparison) -> list[str]:
    """The regressions: those of cells, then those of the other studies."""
    lines = [f"{cell_name(move)}: {_went(move)}" for move in comparison["regressions"]]
    return lines + [f"{figure_name(move)}: {_went(move)}" for move in moved_figures(comparison)]


def comparison_line(comparison: Comparison) -> str:
    moved = len({cell_name(move) for move in comparison["regressions"]})
    cells = "1 cell" if (n := comparison["cells_compared"]) == 1 else f"{n:,} cells"
    parts = [f"{moved} of {cells} moved by more than luck"]
    if missing := comparison["missing_cells"]:
        parts.append(f"{len(missing)} missing")
    if new := comparison["new_cells"]:
        parts.append(f"{len(new)} new")
    if others := comparison.get("figure_moves"):
        parts.append(f"and {len(moved_figures(comparison))} of {len(others):,} other figures did")
    if gone := comparison.get("missing_studies"):
        parts.append(f"{' and '.join(gone)} no longer played")
    if lost := comparison.get("missing_figures"):
        parts.append(f"{len(lost):,} of the old figures have no value now")
    if (unseen := _unseen_move(comparison)) > MAX_UNSAID_MOVE:
        parts.append(f"but so few runs could hide a move of {unseen * 100:.0f} points")
    return ", ".join(parts)


def _unseen_move(comparison: Comparison) -> float:
    """The furthest that a cell's win rate may have moved, by its interval, with no alarm."""
    quiet = (m for m in comparison["moves"] if m["measure"] == WIN_RATE and not m["regressed"])
    ends = (end for move in quiet for end in (move["diff_ci_low"], move["diff_ci_high"]))
    return max((abs(end or 0.0) for end in ends), default=0.0)
