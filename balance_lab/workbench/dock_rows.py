"""A presenter's blocks as the rows that the dock draws: text in parts, and strips."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from balance_lab.errors import BalanceLabError
from balance_lab.format import Fields, capitalized
from balance_lab.jobs.failures import error_document
from balance_lab.views.blocks import (
    Block,
    Code,
    Either,
    Fold,
    Heading,
    Inline,
    Listing,
    Prose,
    Section,
    Style,
    Styled,
    Table,
    View,
    capped,
    parts_of,
)
from balance_lab.views.charts import Strip, Strips, VerdictTable
from balance_lab.views.present import common, present
from balance_lab.views.present.caveats import located
from balance_lab.views.present.fix import add_confirmation
from balance_lab.views.render.html import CODE_SPAN

MAX_DIFF_LINES = 400

Row: TypeAlias = dict[str, Any]

_DIFF_STYLES: dict[str, Style] = {"+": "good", "-": "bad", "@": "note"}


def line(text: Inline, style: Style = "body", font: str = "main") -> Row:
    return {"parts": _parts(text, style), "font": font}


def error_rows(error: BalanceLabError | Fields) -> list[Row]:
    told = error_document(error)["error"] if isinstance(error, BalanceLabError) else error
    first = located(told) if told.get("file") else capitalized(told["message"])
    return [line(first, "bad"), *([line(_with_code(told["hint"]))] if told.get("hint") else [])]


def of_verdicts(result: Fields) -> list[Row]:
    """The answer, then what puts it in doubt, then each cell."""
    view = present(result)
    answer, *advice = view.conclusion
    blocks = [*view.caveats, *view.sections[Section.MATRIX], *advice]
    blocks.sort(key=lambda block: block not in view.caveats and not isinstance(block, VerdictTable))
    return [line(answer.text, answer.style, "bold"), *_rows(blocks), *_origin(view)]


def of_fix(result: Fields, diff: str) -> list[Row]:
    view, confirmation = present(result), View()
    add_confirmation(confirmation, result)
    rest = [block for block in view.proposal if not isinstance(block, Code | Heading)]
    if not result["confirmed"]:
        rest = view.proposal
    blocks = [*view.conclusion, *view.caveats, *rest, Code(diff, is_diff=True)]
    return [*_rows([*blocks, *confirmation.sections.get(None, ())]), *_origin(view)[:1]]


def _origin(view: View) -> list[Row]:
    return [line(f"{view.title}: {view.provenance}.", "note"), line(view.limits, "note")]


def _rows(blocks: Iterable[Block]) -> Iterator[Row]:
    """Charts are left to the workbench."""
    for block in blocks:
        match block:
            case Either(full=[Fold(), *_]):  # nothing folds in the dock
                yield from _rows(block.brief)
            case Either():
                yield from _rows(block.full)
            case VerdictTable():
                yield from _rows(inner for level in block.levels for inner in level.blocks)
            case Fold():
                yield from _rows([Heading(block.title), *block.blocks])
            case Heading():
                yield line(block.text, font="bold")
            case Prose():
                yield line(_with_code(block.text), block.style)
            case Listing():
                yield from map(line, capped(block.lines, block.most))
            case Table():
                yield from (line([[cell, "  "] for cell in row]) for row in block.rows)
            case Code(text=text) if text:
                yield _code(block)
            case Strips(rows=[first, *_]):
                value, interval, *_ = first.figures
                yield line(f"{capitalized(block.title or value)}, with the {interval}", "note")
                yield from map(_strip, block.rows)


def _with_code(prose: Inline) -> Inline:
    if not isinstance(prose, str):
        return prose
    parts = CODE_SPAN.split(prose)
    return [Styled(part, "code") if at % 2 else part for at, part in enumerate(parts)]


def _code(block: Code) -> Row:
    lines = block.text.splitlines()
    styles = _DIFF_STYLES if block.is_diff else {}
    parts = [[f"{one}\n", styles.get(one[:1], "body")] for one in lines[:MAX_DIFF_LINES]]
    if more := len(lines[MAX_DIFF_LINES:]):
        parts.append([f"and {more:,} more lines", "warning"])
    parts[-1][0] = parts[-1][0].removesuffix("\n")
    return {"parts": parts, "font": "source"}


def _strip(strip: Strip) -> Row:
    scale, badge = strip.scale, strip.badge or common.badge(None)
    value, interval, band = list(strip.figures.values())[:3]
    runs = [", in ", strip.figures["runs"], " runs"] if "runs" in strip.figures else ""
    beside: Inline = [" (", interval, ")", [", band ", band] if band else "", runs]
    return {
        **line(strip.name),
        "verdict": _parts(f"{badge.mark} {badge.text}", badge.style),
        "tone": badge.style,
        "figures": [
            *_parts(value, "body"),
            *_parts(beside, "note"),
            *_parts(strip.note and f"\n{strip.note}", "warning"),
        ],
        "strip": {
            "band": strip.band and scale.across(strip.band),
            "interval": strip.interval and scale.across(strip.interval),
            "value": None if strip.value is None else scale.at(strip.value),
            "before": None if strip.before is None else scale.at(strip.before),
        },
    }


def _parts(text: Inline, style: Style) -> list[list[str]]:
    found = (one for one in parts_of(text) if one.text)
    return [[one.text, style if one.style == "body" else one.style] for one in found]
