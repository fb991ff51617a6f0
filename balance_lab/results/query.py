"""SQL over a folder of saved results. A query can read that folder's tables and nothing else."""

import glob
import json
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.files import holding
from balance_lab.lab.documents import Header
from balance_lab.results.database import connect, identifier, literal, storable
from balance_lab.results.folder import is_shown, read_result
from balance_lab.results.schema import has_schema
from balance_lab.results.tables import ResultTable, tables_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_ROWS = 1_000_000

_TYPES = {"boolean": "BOOLEAN", "integer": "BIGINT", "number": "DOUBLE", "string": "VARCHAR"}
_ONLY_READS = "Give one SELECT, DESCRIBE, SUMMARIZE or SHOW statement."


class QueryResult(Header):
    """The rows that `query` gives."""

    sql: str
    columns: list[str]
    rows: list[list[Any]]


def query(folder: str | Path, sql: str) -> QueryResult:
    """Run one read-only statement, in DuckDB's SQL. `SHOW TABLES` lists what there is."""
    with opened(Path(folder), "query") as database:
        statements = database.extract_statements(storable(sql))
        if [statement.type.name for statement in statements] != ["SELECT"]:
            raise BalanceLabError("a query may only read", hint=_ONLY_READS)
        cursor = database.execute(statements[0])
        rows = cursor.fetchmany(MAX_ROWS + 1)
        columns = [column[0] for column in cursor.description]
    if len(rows) > MAX_ROWS:
        raise BalanceLabError(f"it gives over {MAX_ROWS:,} rows", hint="Add a LIMIT, or aggregate.")
    return QueryResult(
        schema_version=1, command="query", notices=[], sql=sql, columns=columns, rows=_plain(rows)
    )


@contextmanager
def opened(folder: Path, needed_by: str) -> Iterator["DuckDBPyConnection"]:
    """A database of the folder's tables. What goes wrong in reading them is explained."""
    with holding(folder), connect(needed_by) as database:
        import duckdb

        tables: list[str] = []
        unreadable: dict[str, BalanceLabError] = {}
        try:
            tables, unreadable = _open_folder(database, folder)
            yield database
        except duckdb.PermissionException:
            raise BalanceLabError(
                "a query may read only the tables of the folder, by their names",
                hint="`SHOW TABLES` lists them.",
            ) from None
        except duckdb.Error as error:
            message, _, rest = str(error).partition("\n")
            if missing := message.partition("Table with name ")[2].partition(" does not")[0]:
                unknown = BalanceLabError(message, hint=suggest(missing, tables))
                raise unreadable.get(missing.lower(), unknown) from None
            raise BalanceLabError(message, hint=rest.strip()) from None


def _open_folder(
    database: "DuckDBPyConnection", folder: Path
) -> tuple[list[str], dict[str, BalanceLabError]]:
    """Make its tables, then shut the database off from files and the network, for good.

    It gives their names, and the error of each file that a query must not name.
    """
    import duckdb

    if not folder.is_dir():
        raise BalanceLabError("there is no such folder", file=str(folder))
    home = folder.resolve()
    files = [
        one for one in sorted(home.iterdir()) if is_shown(one) and one.resolve().parent == home
    ]
    unreadable = {}
    names: dict[str, str] = {}
    # The JSON has the same rows as the CSV files, with exact types and texts.
    for table in _saved_tables(files):
        names[table.name.lower()] = table.name
        _load(database, table)
    allowed = []
    for file in files:
        reader = {".csv": "read_csv", ".parquet": "read_parquet"}.get(file.suffix.lower())
        if reader and file.stem.lower() not in names:
            names[file.stem.lower()] = file.stem
            pattern = glob.escape(str(file))
            allowed += [str(file), pattern]
            source = f"{reader}({literal(pattern)}, hive_partitioning = false"
            try:
                if reader == "read_csv" and "session_id" in database.sql(f"FROM {source})").columns:
                    source += ", types = {'session_id': 'VARCHAR'}"  # the id 1.10 is no number
                database.execute(f"CREATE VIEW {identifier(file.stem)} AS FROM {source})")
            except duckdb.Error as error:
                message, _, rest = str(error).partition("\n")
                unreadable[file.stem.lower()] = BalanceLabError(message, file=str(file), hint=rest)
    if not names:
        raise BalanceLabError(
            "it holds no saved result", file=str(folder), hint="Save one there with --out."
        )
    database.execute("SET temp_directory = ''")
    database.execute(f"SET allowed_paths = [{', '.join(map(literal, allowed))}]")
    database.execute("SET enable_external_access = false")
    database.execute("SET lock_configuration = true")
    return list(names.values()), unreadable


def _saved_tables(files: list[Path]) -> Iterator[ResultTable]:
    """Each result's tables are named after its file, so a renamed copy can sit beside it."""
    taken = set()
    for file in files:
        found = read_result(file, file.name) if file.suffix.lower() == ".json" else None
        if found and found.status == "read":
            tables = tables_of(found.document, file.stem)
            yield from (table for table in tables if table.name.lower() not in taken)
            taken |= {table.name.lower() for table in tables}
        elif found and has_schema(found.command or file.stem):
            raise BalanceLabError(found.reason, file=str(file))


def _load(database: "DuckDBPyConnection", table: ResultTable) -> None:
    """By way of a file, since DuckDB takes rows from Python one at a time."""
    types = {name: _TYPES[kind] for name, kind in table.columns.items()}
    columns = ", ".join(f"{identifier(name)} {kind}" for name, kind in types.items())
    database.execute(f"CREATE TABLE {identifier(table.name)} ({columns})")
    if not table.rows:
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.json")
        with path.open("w", encoding="ascii") as stream:
            for row in table.rows:
                values = (storable(one) if isinstance(one, str) else one for one in row)
                stream.write(json.dumps(dict(zip(types, values, strict=True))) + "\n")
        database.execute(
            f"INSERT INTO {identifier(table.name)} "
            "FROM read_json(?, format = 'newline_delimited', columns = ?, "
            "hive_partitioning = false)",
            [glob.escape(str(path)), types],
        )


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
