"""`--save-runs`: every run that a command plays, and a population's players, saved as Parquet.

Rows go to disk as they come, so memory does not grow with them.
"""

import glob
import json
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np

from balance_lab.errors import missing_extra
from balance_lab.gamedata.data import GameData
from balance_lab.results.database import connect, identifier, literal, storable
from balance_lab.results.tables import unique_name
from balance_lab.runners.base import Batch, Column, Outcomes, Setup, Status
from balance_lab.runners.seeds import Phase

try:
    import pyarrow as pa

    from balance_lab.results.spool import Spool
except ImportError:
    raise missing_extra("--save-runs", "data") from None

PHASES: tuple[Phase, ...] = get_args(Phase)

_OF_GAME = ("runner", "game_data_hash", "overrides")
_OF_SETUP = ("session_id", "style", "input_model", "loadout_id", "mode", "player", "inputs")
_FIXED = (*_OF_GAME, *_OF_SETUP, "phase", "run", "seed", "status", "won", "grade", "time")
_MEMORY_LIMIT = "96MB"  # past which DuckDB works on disk


class RunLog:
    """The rows that a command has given, in a scratch folder."""

    def __init__(self) -> None:
        self._database = connect("--save-runs")
        self._scratch = tempfile.TemporaryDirectory()
        self._lock = threading.Lock()
        self._added: dict[str, str] = {}  # a metric's, tag's or input's column, by its exact name
        self._runs = Spool(Path(self._scratch.name, "runs"))
        self._players = Spool(Path(self._scratch.name, "players"))

    @property
    def count(self) -> int:
        return self._runs.count

    def close(self) -> None:
        self._database.close()
        self._scratch.cleanup()

    def add(self, runner: str, data: GameData, batch: Batch, outcomes: Outcomes) -> None:
        if not len(batch):
            return
        with self._lock:
            columns = {"played": pa.array(self.count + np.arange(len(batch)))}
            columns |= dict(self._inputs(runner, data, batch))
            self._runs.add(pa.table(columns | dict(self._outcomes(outcomes))))

    def add_players(self, columns: Mapping[str, Column]) -> None:
        self._players.add(pa.table(dict(columns)))

    def export(self) -> Path | None:
        """As a scratch Parquet file. A run played twice, as to trace a fault, is in it once."""
        if not self.count:
            return None
        added = [self._added[name] for name in sorted(self._added)]
        return self._runs.export(self._distinct_runs(), [*_FIXED, *added])

    def export_players(self) -> Path | None:
        players = self._players
        return players.export(players.parts(), players.fields) if players.count else None

    def _distinct_runs(self) -> Iterator[pa.Table]:
        self._runs.flush()
        database, spill = self._database, Path(self._scratch.name, "spill")
        database.execute(f"SET temp_directory = {literal(str(spill))}")
        database.execute(f"SET threads = 1; SET memory_limit = '{_MEMORY_LIMIT}'")
        columns = ", ".join(identifier(name) for name in self._runs.fields if name != "played")
        database.execute(
            "CREATE TEMP TABLE firsts AS SELECT min(played) AS played "
            "FROM read_parquet(?, union_by_name = true, hive_partitioning = false) "
            f"GROUP BY seed, hash({columns}) ORDER BY played",
            [glob.escape(str(self._runs.folder)) + "/*.parquet"],
        )
        for part in self._runs.parts():
            first = part["played"][0].as_py()
            within = "SELECT played FROM firsts WHERE played >= ? AND played < ? ORDER BY played"
            kept = database.execute(within, [first, first + len(part)]).fetchnumpy()["played"]
            yield part if len(kept) == len(part) else part.take(kept - first)

    def _inputs(self, runner: str, data: GameData, batch: Batch) -> Iterator[tuple[str, pa.Array]]:
        game = (runner, data.hash, _json(data.overrides))
        texts = [(*game, *_texts(setup)) for setup in batch.setups]
        for name, by_setup in zip(_OF_GAME + _OF_SETUP, zip(*texts, strict=True), strict=True):
            yield name, _text(by_setup, batch.setup_of_row)
        code = PHASES.index(batch.phase) if batch.phase else -1
        yield "phase", _text(PHASES, np.full(len(batch), code))
        yield "run", _number(batch.runs, np.int64, np.ones(len(batch), np.bool_))
        yield "seed", pa.array(batch.seeds)
        for name, column in batch.columns.items():
            if column.ndim == 1:
                yield self._column(f"given_{name}"), pa.array(column.astype(np.float64))

    def _outcomes(self, outcomes: Outcomes) -> Iterator[tuple[str, pa.Array]]:
        finished = outcomes.status == Status.FINISHED
        yield "status", _text([status.name.lower() for status in Status], outcomes.status)
        yield "won", _number(outcomes.won, np.bool_, finished)
        yield "grade", _number(outcomes.grade, np.int64, finished)
        yield "time", _number(outcomes.time, np.float64, finished)
        for name, values in outcomes.metrics.items():
            yield self._column(f"metric_{name}"), _number(values, np.float64, finished)
        for name, tags in outcomes.tags.items():
            words: dict[str, int] = {}
            codes = np.array([words.setdefault(tag, len(words)) if tag else -1 for tag in tags])
            yield self._column(f"tag_{name}"), _text(list(words), np.where(finished, codes, -1))

    def _column(self, name: str) -> str:
        if name not in self._added:
            plain = storable(name).replace("\0", "\\x00")
            self._added[name] = unique_name(plain, self._added.values())
        return self._added[name]


def _number(values: Column | None, kind: type, known: Column) -> pa.Array:
    """Null where there are no values, where one is not known, and for NaN."""
    if values is None:
        return pa.nulls(len(known), pa.from_numpy_dtype(kind))
    return pa.array(values.astype(kind), mask=~known | np.isnan(values))


def _text(words: Sequence[str], codes: Column) -> pa.Array:
    """Each word is held once. A code of -1 is a null."""
    distinct = pa.array([storable(word) for word in words], pa.string()).dictionary_encode()
    return distinct.take(pa.array(codes, mask=codes < 0))


def _texts(setup: Setup) -> tuple[str, ...]:
    key = setup.level, setup.style, setup.input_model, setup.loadout_id, setup.mode
    return *key, _json(setup.player), _json(setup.inputs)


def _json(table: Mapping[str, Any]) -> str:
    def plain(value: Any) -> Any:
        return dict(value) if isinstance(value, Mapping) else value.tolist()

    return json.dumps(dict(table), ensure_ascii=False, default=plain)
