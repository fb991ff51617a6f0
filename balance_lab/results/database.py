"""DuckDB, which comes with the `data` extra."""

from typing import TYPE_CHECKING

from balance_lab.errors import missing_extra

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_OFFLINE = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def connect(needed_by: str) -> "DuckDBPyConnection":
    try:
        import duckdb
    except ImportError:
        raise missing_extra(needed_by, "data") from None
    connection = duckdb.connect(config=dict(_OFFLINE))
    connection.execute("SET enable_progress_bar = false")
    return connection


def identifier(name: str) -> str:
    return '"' + storable(name).replace("\0", "\\x00").replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def storable(text: str) -> str:
    """JSON can hold half a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()
