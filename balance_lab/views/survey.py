"""The first look at a game: its tables, constants and formulas, cut to a few screens."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from balance_lab.editing.inspect import CatalogRow, InspectedValue, InspectResult
from balance_lab.gamedata.relevance import is_play
from balance_lab.views.console import plain, table
from balance_lab.views.values import shown
from balance_lab.views.wording import count

MAX_TABLES = 8
MAX_ROWS = 10  # of a table that is not alone
MAX_CONSTANTS = 24
MAX_FORMULAS = 12
MAX_SHARED = 5
_CELL_WIDTH = 18
_LABEL_WIDTH = 42
_GAP = 3

Values = Mapping[str, InspectedValue]


def show_survey(result: InspectResult, values: Values, console: Console) -> None:
    tables, formulas = result["catalogs"], result["formulas"]
    rows = [row for rows in tables.values() for row in rows.values()]
    tabled = {address for row in rows for address in row["fields"].values()}
    constants = [value for address, value in values.items() if address not in tabled]
    if not values and not formulas:
        console.print("Found no game numbers here. `inspect FILE` lists all that one file holds.")
        return
    counts = zip(
        (len(tables), len(constants), len(formulas)), ("table", "constant", "formula"), strict=True
    )
    console.print(f"Found {', '.join(count(*pair) for pair in counts)}.")
    names = list(tables)
    for name in names[:MAX_TABLES]:
        _table(name, tables[name], values, console, MAX_ROWS if len(tables) > 1 else None)
    if rest := names[MAX_TABLES:]:
        listed = ", ".join(f"{name} ({len(tables[name])})" for name in rest[:20])
        console.print(
            plain("\nMore tables: ", "bold") + plain(listed + (", ..." if rest[20:] else ""))
        )
    lines = [(value["address"], _cell(value)) for value in constants]
    _list("Constants and variables", lines, MAX_CONSTANTS, console)
    _list(
        "Formulas",
        [(one["address"], plain(_cut(one["text"], 80))) for one in formulas],
        MAX_FORMULAS,
        console,
    )
    lines = [(one["resource"], plain(count(len(one["users"]), "user"))) for one in result["shared"]]
    _list("Shared resources: an edit changes all their users", lines, MAX_SHARED, console)
    console.print(
        plain(
            "\n* is a default or inherited, ? is unknown, ! may change at start-up.\n"
            "To narrow this: inspect FOLDER, inspect TABLE or inspect FILE.",
            "dim",
        )
    )


def _table(
    name: str, rows: Mapping[str, CatalogRow], values: Values, console: Console, limit: int | None
) -> None:
    visible = dict(list(rows.items())[:limit])
    fields = list(dict.fromkeys(field for row in rows.values() for field in row["fields"]))
    labels = [_label(key) for key in visible]
    room = console.width - max(map(cell_len, labels))
    columns: dict[str, list[Text]] = {}
    for field in sorted(fields, key=lambda field: _dullness(field, visible, values))[:60]:
        addresses = [row["fields"].get(field) for row in visible.values()]
        cells = [_cell(values[address]) if address else plain("") for address in addresses]
        width = _GAP + max(cell_len(field), *(cell.cell_len for cell in cells))
        if any(addresses) and (width <= room or not columns):
            columns[field], room = cells, room - width
    order = [field for field in fields if field in columns]
    console.print(
        plain(f"\n{name}", "bold") + plain(f"  {count(len(rows), 'row')}", "dim"), soft_wrap=True
    )
    grid = table("", *order, right=tuple(order))
    for index, label in enumerate(labels):
        grid.add_row(plain(label), *(columns[field][index] for field in order))
    console.print(grid)
    hidden = [
        count(size, f"more {noun}")
        for size, noun in ((len(rows) - len(visible), "row"), (len(fields) - len(order), "field"))
        if size
    ]
    addresses = [row["fields"].get(field) for field in columns for row in visible.values()]
    example = f"e.g. {next(filter(None, addresses), '')}"
    console.print(plain("; ".join([*hidden, example]), "dim"), soft_wrap=True)


def _dullness(field: str, rows: Mapping[str, CatalogRow], values: Values) -> tuple[int, ...]:
    """Numbers about play that most rows have, and that differ, get the first columns."""
    held = [values[row["fields"][field]] for row in rows.values() if field in row["fields"]]
    has_number = any(type(one["value"]) in (int, float) for one in held)
    is_rare, is_flat = len(held) * 2 < len(rows), len({one["value"] for one in held}) < 2
    return not has_number, is_rare + is_flat - is_play(field), field.count("[")


def _cell(value: InspectedValue) -> Text:
    held = value["value"]
    if held is None:
        return plain("?", "yellow")
    text = shown(held)
    if isinstance(held, str) or "label" in value:
        text = _cut(value.get("label", str(held)), _CELL_WIDTH)
    elif len(text) > (9 if isinstance(held, float) else _CELL_WIDTH):
        text = f"{held:.6g}"
    if "warning" in value:
        return plain(f"{text}!", "yellow")
    return plain(text) if value["origin"] == "file" else plain(f"{text}*", "dim")


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."


def _label(name: str) -> str:
    """A long node path loses its middle, as its file and its end say most."""
    file, _, node = name.partition("::")
    if cell_len(name) > _LABEL_WIDTH and "/" in node:
        name = f"{file}::.../{node.rpartition('/')[2]}"
    return _cut(name, _LABEL_WIDTH)


def _list(title: str, lines: Sequence[tuple[str, Text]], limit: int, console: Console) -> None:
    if not lines:
        return
    console.print(plain(f"\n{title}", "bold"))
    width = min(max(cell_len(address) for address, _ in lines[:limit]), console.width * 2 // 3)
    for address, text in lines[:limit]:
        padded = address + " " * (width - cell_len(address))
        console.print(plain(f"  {padded}  ", "cyan") + text, soft_wrap=True)
    if rest := lines[limit:]:
        files = Counter(address.partition("::")[0].removeprefix("res://") for address, _ in rest)
        most = ", ".join(f"{file} ({size})" for file, size in files.most_common(3))
        where = f", most in {most}" if len(files) < len(rest) else ""
        console.print(plain(f"  and {len(rest):,} more{where}", "dim"), soft_wrap=True)
