"""A game's tables on one page: a line for each row, and the columns that say most."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from balance_lab.editing.inspect import CatalogRow, InspectedValue
from balance_lab.editing.selection import short_title
from balance_lab.format import counted, listed
from balance_lab.gamedata.relevance import is_noise, is_only_looks, is_play
from balance_lab.views.blocks import Heading, Inline, Prose, Styled, Table, View, plain_text
from balance_lab.views.present.common import note, value_text

LINES_AROUND = 6  # a table's heading, its heads and its notes
FEWEST_ROWS = 10  # that a long table is cut to
MAX_COLUMNS = 60
CELL_WIDTH, FOLDED_WIDTH = 18, 28
LABEL_WIDTH = 42

Values = Mapping[str, InspectedValue]
Tables = Mapping[str, Mapping[str, CatalogRow]]

MARKS = "* is a default or inherited, ? is unknown, ! the game may replace."
_LAST_STEP = re.compile(r"(.+)(?:\.([^.\[\]]+)|\[[0-9]+\])")


class _Cell(NamedTuple):
    """What is shown of one field of one row."""

    text: Inline
    is_number: bool


def add_tables(view: View, tables: Tables, values: Values, lines: int | None) -> None:
    """The first tables, in about this many lines. The rest are named."""
    names, most = list(tables), max(map(len, tables.values()), default=0)

    def length(shown: Sequence[str], rows: int) -> int:
        return sum(LINES_AROUND + min(len(tables[name]), rows) for name in shown)

    if lines is not None:
        names = names[: lines // (LINES_AROUND + 1)]
        while length(names, FEWEST_ROWS) > lines:
            names.pop()
        most = min(most, lines)
        while length(names, most) > lines:
            most -= 1
    for name in names:
        _add_table(view, name, tables[name], values, most, lines is None)
    if rest := [
        f"{short_title(name)} ({len(tables[name])})" for name in list(tables)[len(names) :]
    ]:
        view.add(Heading("More tables"), Prose(listed(rest, 10)))


def _add_table(
    view: View, name: str, rows: Mapping[str, CatalogRow], values: Values, most: int, whole: bool
) -> None:
    own = {key: _own_fields(row) for key, row in rows.items()}
    counts = Counter(field for fields in own.values() for field in fields)
    sparse = set() if whole else _sparse_parents(counts, len(rows))
    shown = {key: _cells(rows[key], own[key], values, sparse) for key in list(rows)[:most]}
    labels = _labels(list(shown))
    columns: dict[str, list[_Cell]] = {}
    for cells in shown.values():
        for field, cell in cells.items():
            columns.setdefault(field, []).append(cell)
    names = {cut(label, CELL_WIDTH) for label in labels}
    # A column of ids says again what the row is called.
    if not whole and sum(plain_text(one.text) in names for one in columns.get("id", ())) * 2 > len(
        shown
    ):
        del columns["id"]
    fields = [field for field in columns if whole or not is_only_looks(field)]
    ranked = sorted(fields, key=lambda field: _dullness(field, columns[field], len(shown)))
    if not whole:
        ranked = ranked[:MAX_COLUMNS]
        fields = [field for field in fields if field in ranked]
    lines = [
        [label, *(cells[field].text if field in cells else "" for field in fields)]
        for label, cells in zip(labels, shown.values(), strict=True)
    ]
    priority = () if whole else [1 + fields.index(field) for field in ranked]
    size = f"  {counted(len(rows), 'row')} of {counted(len(counts), 'field')}"
    more = f"{counted(len(rows) - len(shown), 'more row')}; " if len(rows) > len(shown) else ""
    first = own[next(iter(rows))] if rows else {}
    example = next((first[field] for field in (*ranked, *first) if field in first), "")
    table = Table(["", *fields], lines, fields, "split" if whole else "fold", priority=priority)
    view.add(Heading([name, Styled(size, "note")]), table)
    if more or example:
        view.add(note([more, "e.g. " * bool(example), Styled(example, "code")]))


def _own_fields(row: CatalogRow) -> dict[str, str]:
    """What a row reaches in another file is that file's."""
    inside = tuple(f"{field}." for field in row.get("references", ()))
    return {field: at for field, at in row["fields"].items() if not field.startswith(inside)}


def _sparse_parents(counts: Counter[str], rows: int) -> set[str]:
    """Dictionaries whose keys differ from row to row, as in a recipe."""
    parents: dict[str, list[int]] = {}
    for field, count in counts.items():
        if (found := _LAST_STEP.fullmatch(field)) and found[2]:
            parents.setdefault(found[1], []).append(count)
    return {name for name, own in parents.items() if own[3:] and sum(own) * 3 < len(own) * rows}


def _cells(
    row: CatalogRow, fields: Mapping[str, str], values: Values, sparse: set[str]
) -> dict[str, _Cell]:
    cells, folded = {}, dict[str, list[str]]()
    for field, address in fields.items():
        text, found = cell(values[address]), _LAST_STEP.fullmatch(field)
        if found and found[1] in sparse:
            folded.setdefault(found[1], []).append(f"{found[2]} {plain_text(text)}")
        else:
            cells[field] = _Cell(text, type(values[address]["value"]) in (int, float))
    numeric = set(folded)
    for field, file in row.get("references", {}).items():
        folded.setdefault(re.sub(r"\[[0-9]+\]\Z", "", field), []).append(_short(file))
    return cells | {
        field: _Cell(cut(", ".join(parts), FOLDED_WIDTH), field in numeric)
        for field, parts in folded.items()
    }


def _dullness(field: str, cells: Sequence[_Cell], rows: int) -> tuple[int, ...]:
    """Numbers about play that most rows have, and that differ, get the first columns."""
    is_rare, is_flat = len(cells) * 2 < rows, len({plain_text(one.text) for one in cells}) < 2
    is_wordy = not any(one.is_number for one in cells)
    return is_noise(field), is_wordy, is_rare + is_flat - is_play(field), field.count("[")


def cell(value: InspectedValue) -> Inline:
    held = value["value"]
    if held is None:
        return Styled("?", "warning")
    text = value_text(held)
    if isinstance(held, str) or "label" in value:
        text = cut(_short(value.get("label", str(held))), CELL_WIDTH)
    elif len(text) > (9 if isinstance(held, float) else CELL_WIDTH):
        text = f"{held:.6g}"
    if "warning" in value:
        return Styled(f"{text}!", "warning")
    return text if value["origin"] == "file" else Styled(f"{text}*", "note")


def cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."


def _short(name: str) -> str:
    """A file goes by its name alone."""
    if not name.startswith("res://") and not re.search(r"\.(tres|tscn)\b", name):
        return name
    file, marker, rest = name.partition("::")
    return re.sub(r"\.(tres|tscn)\Z", "", file.rpartition("/")[2]) + marker + rest


def _labels(names: Sequence[str]) -> list[str]:
    """As short as still tells the rows apart. A long node path loses its middle."""

    def label(name: str) -> str:
        file, _, node = name.partition("::")
        if len(name) > LABEL_WIDTH and "/" in node:
            name = f"{file}::.../{node.rpartition('/')[2]}"
        return cut(name, LABEL_WIDTH)

    short = [label(_short(name)) for name in names]
    uses = Counter(short)
    return [
        one
        if uses[one] == 1
        else name
        if len(name) <= LABEL_WIDTH
        else f"...{name[3 - LABEL_WIDTH :]}"
        for one, name in zip(short, names, strict=True)
    ]
