"""Telling whether two sets of runs ended alike, which shows an input that a game ignores."""

import hashlib
import math

import numpy as np

from balance_lab.runners.base import Outcomes, Status


def outcome_digest(outcomes: Outcomes, earlier: bytes = b"") -> bytes:
    """Equal for two sets of outcomes only if every run ended the same in both."""
    digest = hashlib.sha256(earlier + outcomes.status.tobytes())
    finished = outcomes.status == Status.FINISHED
    for name, column in sorted(outcomes.numbers.items()):
        values = column[finished].astype(float)
        gaps = np.isnan(values)
        # Whether a batch has a column that these runs left empty depends on its other runs.
        if np.count_nonzero(gaps) < len(values):
            values[gaps] = math.nan  # which has many spellings
            digest.update(name.encode() + values.tobytes())
    for name, tags in sorted(outcomes.tags.items()):
        if any(texts := tags[finished].tolist()):
            digest.update(repr((name, texts)).encode())
    return digest.digest()
