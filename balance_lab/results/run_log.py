"""`--save-runs`: every run that a command plays, gathered on disk and saved as Parquet."""

import json
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.results.database import connect, identifier, literal, storable
from balance_lab.results.tables import unique_name
from balance_lab.runners.base import Batch, Column, Outcomes, Setup, Status
from balance_lab.runners.seeds import Phase

PHASES: tuple[Phase, ...] = get_args(Phase)

_OF_GAME = ("runner", "game_data_hash", "overrides")
_OF_SETUP = ("session_id", "style", "input_model", "loadout_id", "mode", "player", "inputs")
_FIXED = dict.fromkeys((*_OF_GAME, *_OF_SETUP, "phase"), "VARCHAR") | {
    "run": "BIGINT",
    "seed": "BIGINT",
    "status": "VARCHAR",
    "won": "BOOLEAN",
    "grade": "BIGINT",
    "time": "DOUBLE",
}


class RunLog:
    """The runs that a command has played, in a scratch database."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self._lock = threading.Lock()
        self._added: dict[str, str] = {}  # a metric's, tag's or input's column, by its exact name
        self.count = 0
        self._database = connect("--save-runs")
        # Not a database file, whose path DuckDB would cut at a "?".
        spill = literal(str(Path(self._scratch.name, "spill")))
        self._database.execute(f"SET temp_directory = {spill}")
        self._database.execute("SET memory_limit = '1GB'")  # past which it works on disk
        columns = ", ".join(f"{identifier(name)} {kind}" for name, kind in _FIXED.items())
        self._database.execute(f"CREATE TABLE runs (played BIGINT, {columns})")

    def close(self) -> None:
        self._database.close()
        self._scratch.cleanup()

    def add(self, runner: str, data: GameData, batch: Batch, outcomes: Outcomes) -> None:
        if not len(batch):
            return
        with self._lock:
            rows = _Rows(self._database)
            rows.number("played", self.count + np.arange(len(batch)))
            self._add_inputs(rows, runner, data, batch)
            self._add_outcomes(rows, outcomes)
            rows.insert()
            self.count += len(batch)

    def export(self) -> Path:
        """As a scratch Parquet file. A run played twice, as to trace a fault, is in it once."""
        added = [self._added[name] for name in sorted(self._added)]
        columns = ", ".join(map(identifier, [*_FIXED, *added]))
        made = Path(self._scratch.name, "runs.parquet")
        self._database.execute(
            f"COPY (SELECT {columns} FROM runs GROUP BY ALL ORDER BY min(played)) "
            f"TO {literal(str(made))} (FORMAT parquet, COMPRESSION zstd)"
        )
        return made

    def _add_inputs(self, rows: "_Rows", runner: str, data: GameData, batch: Batch) -> None:
        game = (runner, data.hash, _json(data.overrides))
        texts = [(*game, *_texts(setup)) for setup in batch.setups]
        for name, by_setup in zip(_OF_GAME + _OF_SETUP, zip(*texts, strict=True), strict=True):
            rows.text(name, by_setup, batch.setup_of_row)
        code = PHASES.index(batch.phase) if batch.phase else -1
        rows.text("phase", PHASES, np.full(len(batch), code))
        if batch.runs is not None:
            rows.number("run", batch.runs)
        rows.number("seed", batch.seeds)
        for name, column in batch.columns.items():
            if column.ndim == 1:
                rows.number(self._column(f"given_{name}", "DOUBLE"), column.astype(np.float64))

    def _add_outcomes(self, rows: "_Rows", outcomes: Outcomes) -> None:
        finished = outcomes.status == Status.FINISHED
        rows.text("status", [status.name.lower() for status in Status], outcomes.status)
        rows.number("won", outcomes.won, finished)
        if outcomes.grade is not None:
            rows.number("grade", outcomes.grade, finished)
        if outcomes.time is not None:
            rows.number("time", outcomes.time, finished & ~np.isnan(outcomes.time))
        for name, values in outcomes.metrics.items():
            column = self._column(f"metric_{name}", "DOUBLE")
            rows.number(column, values, finished & ~np.isnan(values))
        for name, tags in outcomes.tags.items():
            words: dict[str, int] = {}
            codes = np.array([words.setdefault(tag, len(words)) if tag else -1 for tag in tags])
            column = self._column(f"tag_{name}", "VARCHAR")
            rows.text(column, list(words), np.where(finished, codes, -1))

    def _column(self, name: str, kind: str) -> str:
        if name not in self._added:
            self._added[name] = unique_name(name, self._added.values())
            self._database.execute(f"ALTER TABLE runs ADD {identifier(self._added[name])} {kind}")
        return self._added[name]


class _Rows:
    """One INSERT. Only arrays of numbers are handed over, as other kinds would need pandas."""

    def __init__(self, database: Any) -> None:
        self._database = database
        self._arrays: dict[str, Column] = {}
        self._words: list[list[str]] = []
        self._expressions: dict[str, str] = {}

    def number(self, column: str, values: Column, known: Column | None = None) -> None:
        value = self._array(values)
        if known is not None:
            value = f"CASE WHEN {self._array(known)} THEN {value} END"
        self._expressions[column] = value

    def text(self, column: str, words: Sequence[str], codes: Column) -> None:
        """A code of -1 is a null, since SQL's lists start at 1."""
        self._words.append([storable(word) for word in words])
        self._expressions[column] = f"(${len(self._words)}::VARCHAR[])[{self._array(codes)} + 1]"

    def insert(self) -> None:
        self._database.register("batch", self._arrays)
        columns = ", ".join(map(identifier, self._expressions))
        values = ", ".join(self._expressions.values())
        self._database.execute(
            f"INSERT INTO runs ({columns}) SELECT {values} FROM batch", self._words
        )
        self._database.unregister("batch")

    def _array(self, values: Column) -> str:
        name = f"a{len(self._arrays)}"
        self._arrays[name] = np.ascontiguousarray(values)
        return name


def _texts(setup: Setup) -> tuple[str, ...]:
    key = setup.level, setup.style, setup.input_model, setup.loadout_id, setup.mode
    return *key, _json(setup.player), _json(setup.inputs)


def _json(table: Mapping[str, Any]) -> str:
    def plain(value: Any) -> Any:
        return dict(value) if isinstance(value, Mapping) else value.tolist()

    return json.dumps(dict(table), ensure_ascii=False, default=plain)
