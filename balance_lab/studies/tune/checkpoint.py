"""The scores that a search has found, kept on disk.

A search is a function of its seed and its scores. Resuming runs it again from the start, and plays
only what is not here, so it ends where an unbroken search would have.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from balance_lab.errors import BalanceLabError
from balance_lab.files import save
from balance_lab.lab.stored import SCHEMA_VERSION, read_json, refuse_newer
from balance_lab.studies.tune.scoring import Score

SAVE_INTERVAL = 5.0  # seconds


class Checkpoint:
    """The scores so far, by search, sample size and candidate."""

    def __init__(self, path: Path | None = None, identity: str = "") -> None:
        """`identity` covers all that a score depends on but its key."""
        self.path, self.identity = path, identity
        self.scores: dict[str, Score] = {}
        self._saved = monotonic()

    def load(self) -> None:
        """With no file yet there is nothing to load, so one command both starts and resumes."""
        if self.path is None or not self.path.exists():
            return
        hint = "Leave out --resume to start afresh."
        saved = read_json(self.path, str(self.path), hint)
        refuse_newer(saved, str(self.path))
        try:
            is_same = saved["identity"] == self.identity
            self.scores = {key: _score(*row) for key, row in saved["scores"].items()}
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            message = "this is not a saved search"
            raise BalanceLabError(message, file=str(self.path), hint=hint) from None
        if not is_same:
            message = "the game, plan, seed, runner or objectives have changed since this search"
            raise BalanceLabError(message, file=str(self.path), hint=hint)

    def add(self, key: str, score: Score) -> None:
        self.scores[key] = score
        if monotonic() - self._saved > SAVE_INTERVAL:
            self.save()

    def save(self) -> None:
        if self.path and self.scores:
            header = {"schema_version": SCHEMA_VERSION, "identity": self.identity}
            save(self.path, json.dumps({**header, "scores": self.scores}).encode())
        self._saved = monotonic()


def _score(
    margins: list[float],
    values: list[float | None],
    signed_off: bool,
    warnings: int,
    metrics: dict[str, float | None],
    counts: Sequence[int] = (),
    errors: Sequence[float | None] = (),
    digest: str = "",
) -> Score:
    pairs = list(zip(margins, values, strict=True))
    return Score(
        [float(margin) for margin, _ in pairs],
        [None if value is None else float(value) for _, value in pairs],
        bool(signed_off),
        int(warnings),
        {name: None if value is None else float(value) for name, value in metrics.items()},
        [int(count) for count in counts],
        [None if error is None else float(error) for error in errors],
        str(digest),
    )
