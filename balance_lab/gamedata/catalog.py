"""A catalog: rows by id, from one file a row or from the rows of a table."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import TypeAlias

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.numbers import DECIMAL
from balance_lab.gamedata.address import parse_steps
from balance_lab.gamedata.extraction import CatalogSource
from balance_lab.gamedata.fields import Rows, rename_fields, supply_fallbacks
from balance_lab.gamedata.folder import composed
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.row_paths import follow_path
from balance_lab.gamedata.value import Branch, Value

Found: TypeAlias = list[tuple[str, Branch]]  # each with the name that it has without an id

_ROW_SUFFIXES = (".tres", ".tscn", ".res", ".scn")
_SIDECAR_SUFFIXES = (".uid", ".import")
_ID_HINT = 'Name the field with id = "FIELD", or use file names and keys with id = false.'


def read_catalog(project: Project, name: str, source: CatalogSource) -> Rows:
    return catalog_of(project, name, source, find_rows(project, source))


def find_rows(project: Project, source: CatalogSource) -> Found:
    found: Found = []
    for pattern in source.sources:
        with pattern.place.blamed():
            found += _rows_at(project, pattern.value)
    return found


def catalog_of(project: Project, name: str, source: CatalogSource, found: Found) -> Rows:
    with source.id_field.place.blamed():
        rows = _by_id(project, found, source.id_field.value)
    rows = rename_fields(project, rows, source.fields, source.fallbacks)
    return supply_fallbacks(rows, name, source.fallbacks)


def _rows_at(project: Project, source: str) -> Iterator[tuple[str, Branch]]:
    """Each row with the name that it has without an id: its file's stem, its key or its index."""
    pattern, _, path = source.partition("::")
    if not any(mark in pattern for mark in "*?["):
        if path or not pattern.lower().endswith(_ROW_SUFFIXES):
            yield from _table_rows(project, source)
        else:
            row = _file_row(project, pattern, "")
            yield _stem(row.address.partition("::")[0]), row
        return
    files = [file for file in project.glob(pattern) if not file.endswith(_SIDECAR_SUFFIXES)]
    if not files:
        raise BalanceLabError(
            f"'{pattern}' matches no file",
            hint="Paths are relative to the folder of project.godot, and letter case counts.",
        )
    for file in files:
        yield _stem(file), _file_row(project, file, path)


def _stem(file: str) -> str:
    return composed(PurePosixPath(file).stem)


def _file_row(project: Project, file: str, path: str) -> Branch:
    path = path or (".:" if file.lower().endswith((".tscn", ".scn")) else "")
    row = project.tree(f"{file}::{path}")
    if not isinstance(row, Branch) or row.kind == "array":
        raise BalanceLabError(f"{file}::{path} has no named fields, so it cannot be a row")
    return row


def _table_rows(project: Project, address: str) -> Iterator[tuple[str, Branch]]:
    table = project.tree(address)
    if not isinstance(table, Branch) or not table.children:
        raise BalanceLabError(f"{address} is not a table with rows")
    for key, row in table.children.items():
        if not isinstance(row, Branch) or row.kind == "array":
            why = f" ({row.reason})" if isinstance(row, Value) and row.reason else ""
            raise BalanceLabError(
                f"'{key}' in {address} has no named fields{why}, so it cannot be a row",
                hint="Give the address of a list or dictionary of rows, as in data.gd::TOWERS. "
                "Bind any other table under [params].",
            )
        yield str(key), row


def _by_id(project: Project, found: Found, id_field: str | bool | None) -> Rows:
    if id_field is None:
        id_field = any("id" in row.children for _, row in found)
    field = "id" if id_field is True else id_field
    rows: Rows = {}
    uses = Counter(name for name, _ in found)
    for name, row in found:
        if uses[name] > 1 and name == _stem(file := row.address.partition("::")[0]):
            folder = PurePosixPath(file.removeprefix("res://")).parent.name
            name = composed(posixpath.join(folder, name))  # bat/stats.tres and crab/stats.tres
        row_id = id_of(project, row, field) if field else name
        if row_id in rows:
            both = " and ".join(_name(one) for one in (rows[row_id], row))
            raise BalanceLabError(f"two rows have the id '{row_id}': {both}", hint=_ID_HINT)
        rows[row_id] = row
    return rows


def id_of(project: Project, row: Branch, field: str) -> str:
    try:
        found = follow_path(project, row, parse_steps(field))
    except KeyError:
        hint = f"{suggest(field, map(str, row.children))} {_ID_HINT}".strip()
        raise BalanceLabError(f"{_name(row)} has no id field '{field}'", hint=hint) from None
    if isinstance(found, Value) and found.spelling:
        return found.spelling
    if not isinstance(found, Value) or found.value in (None, ""):
        raise BalanceLabError(f"{_name(row)} has no usable id in '{field}'", hint=_ID_HINT)
    # Godot reads every JSON number as a float.
    is_whole = isinstance(found.value, float) and found.value.is_integer()
    return f"{found.value:.0f}" if is_whole else str(found.value)


def ids_written_as(number: float, ids: Iterable[str]) -> list[str]:
    """The ids that spell this number, as `007` does 7."""
    return [one for one in ids if DECIMAL.fullmatch(one) and float(one) == number]


def _name(row: Branch) -> str:
    return row.address.removesuffix("::")
