"""Joins the outcomes of a batch's chunks, as one runner would have given them."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from balance_lab.errors import RunError
from balance_lab.runners.base import Column, Outcomes, Status


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    """A model declares its columns, so every part has the same ones."""

    def whole(columns: Iterable[Any]) -> Any:
        pieces = list(columns)
        return None if pieces[0] is None else np.concatenate(pieces)

    first, starts = parts[0], np.cumsum([0, *map(len, parts)]).tolist()
    return Outcomes(
        status=whole(part.status for part in parts),
        won=whole(part.won for part in parts),
        grade=whole(part.grade for part in parts),
        time=whole(part.time for part in parts),
        metrics={name: whole(part.metrics[name] for part in parts) for name in first.metrics},
        tags={name: whole(part.tags[name] for part in parts) for name in first.tags},
        carry={name: _carried(name, parts) for name in first.carry},
        failures={
            start + row: failure
            for start, part in zip(starts, parts, strict=False)
            for row, failure in part.failures.items()
        },
        chose=whole(part.chose for part in parts),
        choices={
            start + row: log
            for start, part in zip(starts, parts, strict=False)
            for row, log in part.choices.items()
        },
    )


def _carried(name: str, parts: Sequence[Outcomes]) -> Column:
    """A part in which no run finished cannot know how long a carried list is."""
    knowing = [(part.status == Status.FINISHED).any() for part in parts]
    pieces = [part.carry[name] for part in parts]
    shapes = {piece.shape[1:] for piece in compress(pieces, knowing)} or {pieces[0].shape[1:]}
    if len(shapes) > 1:
        raise RunError(f"every run must carry '{name}' at one length")
    (shape,) = shapes
    return np.concatenate(
        [
            piece if piece.shape[1:] == shape else np.zeros((len(piece), *shape), piece.dtype)
            for piece in pieces
        ]
    )
