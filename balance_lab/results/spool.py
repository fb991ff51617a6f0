"""A table of any length, gathered on disk in parts and saved as one Parquet file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

PART_ROWS = 32_768


class Spool:
    """Rows that arrive in order. Later ones may bring columns that earlier ones lack."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder, self.count = folder, 0
        self.fields: dict[str, pa.Field] = {}
        self._parts: list[Path] = []
        self._held: list[pa.Table] = []
        self._held_rows = 0

    def add(self, rows: pa.Table) -> None:
        self.fields |= {field.name: field for field in rows.schema}
        self._held.append(rows)
        self._held_rows += len(rows)
        self.count += len(rows)
        if self._held_rows >= PART_ROWS or len(self._held) >= PART_ROWS // 64:
            self.flush()

    def flush(self) -> None:
        if self._held:
            self._parts.append(self.folder / f"{len(self._parts)}.parquet")
            with self._parts[-1].open("wb") as stream:
                pq.write_table(pa.concat_tables(self._held, promote_options="default"), stream)
            self._held, self._held_rows = [], 0

    def parts(self) -> Iterator[pa.Table]:
        """Each has every column."""
        self.flush()
        empty = pa.schema(self.fields.values()).empty_table()
        for path in self._parts:
            with path.open("rb") as stream:
                part = pq.ParquetFile(stream).read(use_threads=False)
            yield pa.concat_tables([empty, part], promote_options="default")

    def export(self, parts: Iterable[pa.Table], columns: Iterable[str]) -> Path:
        """These parts as a scratch file. Text that was held as a dictionary is plain text there."""
        schema = pa.schema([self.fields[name] for name in columns])
        made = self.folder.with_suffix(".parquet")
        with (
            made.open("wb") as stream,
            pq.ParquetWriter(stream, schema, compression="zstd", store_schema=False) as writer,
        ):
            for part in parts:
                writer.write_table(part.select(schema.names))
        return made
