"""Telling whether two sets of runs ended alike, which shows an input that a game ignores."""

import hashlib
import math

import numpy as np

from balance_lab.runners.base import Outcomes, Status


def endings_digest(outcomes: Outcomes) -> bytes:
    """Equal for two sets of outcomes only if every run ended the same in both."""
    digest = hashlib.sha256(outcomes.status.tobytes())
    finished = outcomes.status == Status.FINISHED
    numbers = {" won": outcomes.won, " grade": outcomes.grade, " time": outcomes.time}
    for name, column in sorted({**numbers, **outcomes.metrics}.items()):
        # Whether a batch has a column that these runs left empty depends on its other runs.
        if column is not None and not np.isnan(values := column[finished].astype(float)).all():
            digest.update(name.encode() + np.nan_to_num(values, nan=math.inf).tobytes())
    for name, tags in sorted(outcomes.tags.items()):
        if any(texts := tags[finished].tolist()):
            digest.update(repr((name, texts)).encode())
    return digest.digest()
