"""The first look at a game: its tables, constants and formulas, cut to a few screens."""

from collections import Counter
from collections.abc import Mapping, Sequence

from balance_lab.editing.inspect import CatalogRow, InspectedValue, InspectResult
from balance_lab.format import counted, listed
from balance_lab.gamedata.relevance import is_play
from balance_lab.views.blocks import Heading, Inline, Prose, Styled, Table, View
from balance_lab.views.present.common import note, value_text

MAX_TABLES = 8
MAX_ROWS = 10  # of a table that is not alone
MAX_COLUMNS = 60
MAX_CONSTANTS = 24
MAX_FORMULAS = 12
MAX_SHARED = 5
CELL_WIDTH = 18
LABEL_WIDTH = 42

Values = Mapping[str, InspectedValue]

_LEGEND = """\
* is a default or inherited, ? is unknown, ! the game may replace.
To narrow this: inspect FOLDER, inspect TABLE or inspect FILE."""


def add_survey(view: View, result: InspectResult, values: Values) -> None:
    tables = result["catalogs"]
    rows = [row for rows in tables.values() for row in rows.values()]
    tabled = {address for row in rows for address in row["fields"].values()}
    constants = [(address, _cell(one)) for address, one in values.items() if address not in tabled]
    formulas = [(one["address"], _cut(one["text"], 80)) for one in result["formulas"]]
    if not values and not formulas:
        view.add(Prose("Found no game numbers here. `inspect FILE` lists all that one file holds."))
        return
    sizes = {"table": len(tables), "constant": len(constants), "formula": len(formulas)}
    view.add(Prose(f"Found {', '.join(counted(size, noun) for noun, size in sizes.items())}."))
    names = list(tables)
    for name in names[:MAX_TABLES]:
        _add_table(view, name, tables[name], values, MAX_ROWS if len(tables) > 1 else None)
    if rest := [f"{name} ({len(tables[name])})" for name in names[MAX_TABLES:]]:
        view.add(Heading("More tables"), Prose(listed(rest, 20)))
    _add_list(view, "Constants and variables", constants, MAX_CONSTANTS)
    _add_list(view, "Formulas", formulas, MAX_FORMULAS)
    shared = [(one["resource"], counted(len(one["users"]), "user")) for one in result["shared"]]
    _add_list(view, "Shared resources: an edit changes all their users", shared, MAX_SHARED)
    view.conclusion.append(note(_LEGEND))


def _add_table(
    view: View, name: str, rows: Mapping[str, CatalogRow], values: Values, most: int | None
) -> None:
    visible = {key: rows[key]["fields"] for key in list(rows)[:most]}
    every = list(dict.fromkeys(field for row in rows.values() for field in row["fields"]))
    held = {field: [row[field] for row in visible.values() if field in row] for field in every}
    ranked = [field for field in every if held[field]]
    ranked.sort(
        key=lambda field: _dullness(field, [values[one] for one in held[field]], len(visible))
    )
    ranked = ranked[:MAX_COLUMNS]
    fields = [field for field in every if field in ranked]
    cells = [
        [_label(key), *(_cell(values[row[field]]) if field in row else "" for field in fields)]
        for key, row in visible.items()
    ]
    priority = [1 + fields.index(field) for field in ranked]
    size = f"  {counted(len(rows), 'row')} of {counted(len(every), 'field')}"
    more = f"{counted(len(rows) - len(visible), 'more row')}; " if len(rows) > len(visible) else ""
    example: Inline = [more, "e.g. ", Styled(held[ranked[0]][0] if ranked else "", "code")]
    table = Table(["", *fields], cells, fields, priority=priority)
    view.add(Heading([name, Styled(size, "note")]), table, note(example))


def _dullness(field: str, held: Sequence[InspectedValue], rows: int) -> tuple[int, ...]:
    """Numbers about play that most rows have, and that differ, get the first columns."""
    has_number = any(type(one["value"]) in (int, float) for one in held)
    is_rare, is_flat = len(held) * 2 < rows, len({one["value"] for one in held}) < 2
    return not has_number, is_rare + is_flat - is_play(field), field.count("[")


def _cell(value: InspectedValue) -> Inline:
    held = value["value"]
    if held is None:
        return Styled("?", "warning")
    text = value_text(held)
    if isinstance(held, str) or "label" in value:
        text = _cut(value.get("label", str(held)), CELL_WIDTH)
    elif len(text) > (9 if isinstance(held, float) else CELL_WIDTH):
        text = f"{held:.6g}"
    if "warning" in value:
        return Styled(f"{text}!", "warning")
    return text if value["origin"] == "file" else Styled(f"{text}*", "note")


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."


def _label(name: str) -> str:
    """A long node path loses its middle, as its file and its end say most."""
    file, _, node = name.partition("::")
    if len(name) > LABEL_WIDTH and "/" in node:
        name = f"{file}::.../{node.rpartition('/')[2]}"
    return _cut(name, LABEL_WIDTH)


def _add_list(view: View, title: str, lines: Sequence[tuple[str, Inline]], most: int) -> None:
    if rows := [(Styled(address, "code"), text) for address, text in lines[:most]]:
        view.add(Heading(title), Table((), rows, overflow="verbatim"))
    if rest := lines[most:]:
        files = Counter(address.partition("::")[0].removeprefix("res://") for address, _ in rest)
        commonest = ", ".join(f"{file} ({size})" for file, size in files.most_common(3))
        where = f", most in {commonest}" if len(files) < len(rest) else ""
        view.add(note(f"and {len(rest):,} more{where}"))
