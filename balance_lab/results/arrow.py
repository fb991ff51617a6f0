"""Any table of a result, or of a folder of saved ones, as Arrow."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance_lab.errors import BalanceLabError, missing_extra, suggest
from balance_lab.results.database import identifier, storable
from balance_lab.results.query import opened
from balance_lab.results.schema import document_name, has_schema
from balance_lab.results.tables import tables_of

if TYPE_CHECKING:
    import pyarrow

_TYPES = {"boolean": "bool", "integer": "int64", "number": "double", "string": "string"}


def arrow_table(source: str | Path | Mapping[str, Any], name: str) -> "pyarrow.Table":
    """The table that `query` knows by this name. `source` is an `--out` folder, or a result."""
    try:
        import pyarrow as pa
    except ImportError:
        raise missing_extra("arrow_table", "data") from None
    if not isinstance(source, Mapping):
        with opened(Path(source), "arrow_table") as database:
            return database.sql(f"FROM {identifier(name)}").to_arrow_table()
    if not has_schema(command := str(source.get("command"))):
        raise BalanceLabError("this is not a result of balance_lab, or the path of a folder")
    tables = {one.name: one for one in tables_of(source, document_name(command))}
    if name not in tables:
        hint = suggest(name, tables)
        if name.endswith(("_runs", "_players")):
            hint = "Save it with --out DIR --save-runs, and give that folder."
        raise BalanceLabError(f"a result of {command} has no table '{name}'", hint=hint)
    rows, columns = tables[name].rows, {}
    for at, (column, kind) in enumerate(tables[name].columns.items()):
        values = [storable(one) if isinstance(one := row[at], str) else one for row in rows]
        columns[column] = pa.array(values, pa.type_for_alias(_TYPES[kind]))
    return pa.table(columns)
