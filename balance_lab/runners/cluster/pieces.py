"""Cuts a batch into chunks, and joins their outcomes as one runner would have given them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance_lab.runners.base import Batch, Column, Outcomes


def rows_of(batch: Batch, rows: slice | NDArray[np.intp]) -> Batch:
    used, setup_of_row = np.unique(batch.setup_of_row[rows], return_inverse=True)
    columns = {name: column[rows] for name, column in batch.columns.items()}
    return Batch([batch.setups[index] for index in used], setup_of_row, batch.seeds[rows], columns)


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    """A bot may report a name in some runs only, so a chunk may lack a column."""

    def column(pieces: Sequence[Column | None], absent: object) -> Any:
        sample = next((piece for piece in pieces if piece is not None), None)
        if sample is None:
            return None
        return np.concatenate(
            [
                np.full((len(part), *sample.shape[1:]), absent, sample.dtype)
                if piece is None
                else piece
                for part, piece in zip(parts, pieces, strict=True)
            ]
        )

    def group(name: str, absent: object) -> dict[str, Any]:
        tables = [getattr(part, name) for part in parts]
        alike = all(list(table) == list(tables[0]) for table in tables)
        keys = tables[0] if alike else sorted({key for table in tables for key in table})
        return {key: column([table.get(key) for table in tables], absent) for key in keys}

    starts = np.cumsum([0, *map(len, parts)]).tolist()
    return Outcomes(
        status=np.concatenate([part.status for part in parts]),
        won=np.concatenate([part.won for part in parts]),
        grade=column([part.grade for part in parts], 0),
        time=column([part.time for part in parts], 0.0),
        metrics=group("metrics", np.nan),
        tags=group("tags", ""),
        carry=group("carry", 0),
        failures={
            start + row: failure
            for start, part in zip(starts, parts, strict=False)
            for row, failure in part.failures.items()
        },
    )
