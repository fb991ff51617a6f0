"""The first look at a game: its tables, constants and formulas, cut to a page or two."""

from collections import Counter
from collections.abc import Container, Sequence

from balance_lab.editing.inspect import CatalogRow, InspectResult
from balance_lab.format import counted
from balance_lab.gamedata.survey import is_left_out
from balance_lab.views.blocks import Heading, Inline, Prose, Styled, Table, View
from balance_lab.views.present.common import note
from balance_lab.views.present.left_out import left_out_notes
from balance_lab.views.present.row_tables import MARKS, Tables, Values, add_tables, cell, cut

TABLE_LINES = 90
MAX_CONSTANTS = 14  # and more, where the tables leave room
MAX_FORMULAS = 5
MAX_SHARED = 2

_THE_REST = "To see the rest: inspect TABLE, inspect FOLDER, inspect FILE or inspect --all."


def add_survey(view: View, result: InspectResult, values: Values) -> None:
    in_full = result.get("in_full", False)
    hidden = {} if in_full else result.get("left_out", {})
    tables = result["catalogs"] if in_full else _without(result["catalogs"], values, hidden)
    rows = [row for rows in result["catalogs"].values() for row in rows.values()]
    tabled = {address for row in rows for address in row["fields"].values()}
    constants = [
        (address, cell(one))
        for address, one in values.items()
        if address not in tabled and not is_left_out(address, hidden)
    ]
    formulas = [
        (one["address"], cut(one["text"], 80))
        for one in result["formulas"]
        if not is_left_out(one["address"], hidden)
    ]
    notes = [] if in_full else left_out_notes(result)
    if not tables and not constants and not formulas:
        view.add(Prose("Found no game numbers here. `inspect FILE` lists all that one file holds."))
        view.add(*notes)
        return
    sizes = {"table": len(tables), "constant": len(constants), "formula": len(formulas)}
    view.add(Prose(f"Found {', '.join(counted(size, noun) for noun, size in sizes.items())}."))
    add_tables(view, tables, values, None if in_full else TABLE_LINES)
    spare = max(TABLE_LINES - sum(len(rows) + 6 for rows in tables.values()), 0) // 2
    shared = [(one["resource"], counted(len(one["users"]), "user")) for one in result["shared"]]
    for title, lines, most in (
        ("Constants and variables", constants, MAX_CONSTANTS + spare),
        ("Formulas", formulas, MAX_FORMULAS + spare // 4),
        ("Shared resources: an edit changes all their users", shared, MAX_SHARED),
    ):
        _add_list(view, title, lines, len(lines) if in_full else most)
    view.conclusion += [*notes, note(MARKS if in_full else f"{MARKS}\n{_THE_REST}")]


def _without(tables: Tables, values: Values, hidden: Container[str]) -> Tables:
    """Nor a row that only repeats numbers of another, as a copy of a resource does."""
    kept: dict[str, dict[str, CatalogRow]] = {}
    homes = {row["address"] for rows in tables.values() for row in rows.values()}
    for name, rows in tables.items():
        for key, row in rows.items():
            fields = {one: at for one, at in row["fields"].items() if not is_left_out(at, hidden)}
            files = {values[at]["file"] for at in fields.values()}
            if row["address"] in files or any(file not in homes for file in files):
                kept.setdefault(name, {})[key] = {**row, "fields": fields}
    return kept


def _add_list(view: View, title: str, lines: Sequence[tuple[str, Inline]], most: int) -> None:
    if rows := [(Styled(address, "code"), text) for address, text in lines[:most]]:
        view.add(Heading(title), Table((), rows, overflow="verbatim"))
    if rest := lines[most:]:
        files = Counter(address.partition("::")[0].rpartition("/")[2] for address, _ in rest)
        commonest = ", ".join(f"{file} ({size})" for file, size in files.most_common(3))
        where = f", most in {commonest}" if len(files) < len(rest) else ""
        view.add(note(f"and {len(rest):,} more{where}"))
