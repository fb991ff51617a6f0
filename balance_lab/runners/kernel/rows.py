"""Turns a batch into the words that each run starts from, and finished words into outcomes."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError, RunError, suggest
from balance_lab.model import Data, Player, Pool, Run, Stream
from balance_lab.model.declare import NO_DEFAULT
from balance_lab.model.layout import Field, declaration_error, layout_of, number_in
from balance_lab.model.memory import WORD, Inline, Kind, Number, View
from balance_lab.plan.cells import CAMPAIGN
from balance_lab.runners.base import Batch, Column, Failure, Outcomes, Setup, Status
from balance_lab.runners.kernel.packing import PackedGame
from balance_lab.runners.kernel.scalars import to_number
from balance_lab.runners.seeds import name_key

Words = NDArray[np.int64]

KEPT_PLAYERS = 4096


@dataclass(frozen=True)
class Rows:
    """A batch as the driver takes it. Every array holds raw 8-byte words."""

    templates: Words  # a whole starting state for each setup
    template_of_row: Words
    seeds: Words
    streams: Words  # offset and purpose key
    input_offsets: Words
    inputs: Words  # by column, then row
    output_offsets: Words
    outputs: Words  # by column, then row
    status: NDArray[np.int8]


class RowCodec:
    """The mapping between a model's Run class and the columns of batches and outcomes."""

    def __init__(self, run_class: type[Run]) -> None:
        self._class = run_class
        self._fields = fields = layout_of(run_class).fields
        self._inputs = {
            n: f for n, f in fields.items() if f.declaration.role in ("given", "carried")
        }
        spans = {
            name: range(field.offset, field.offset + field.kind.words)
            for name, field in fields.items()
            if name in ("_won", "_chose", "_ended_interrupted", "time", "grade")
            or field.declaration.role in ("metric", "tag", "carried")
        }
        player = fields["player"]
        begun = player.offset + layout_of(Player).fields["_begun"].offset
        self._outputs = spans | {"_interruptions": range(begun, begun + 1)}
        firsts = accumulate(map(len, self._outputs.values()), initial=0)
        self._firsts = dict(zip(self._outputs, firsts, strict=False))  # among the output columns
        assert isinstance(player.kind, Inline)
        self._player_class = player.kind.target
        self._player_span = slice(player.offset, player.offset + player.kind.words)
        self._players: dict[Hashable, Words] = {}
        streams = [(offset, name_key(purpose)) for offset, purpose in _streams(run_class, 0, "")]
        self._streams = np.array(streams, np.int64).reshape(-1, 2)
        purposes = (purpose for _, purpose in _streams(run_class, 0, ""))
        self.has_own_streams = any(not one.startswith("player.") for one in purposes)

    def encode(self, game: PackedGame, batch: Batch) -> Rows:
        templates = np.zeros((len(batch.setups), layout_of(self._class).words), np.int64)
        first, size = templates.ctypes.data, WORD * templates.shape[1]
        for index, setup in enumerate(batch.setups):
            templates[index, self._player_span] = self._player_words(game, setup)
            self._set_up(first + index * size, game, setup, batch.columns)
        inputs: dict[int, Words] = {}
        for name, column in batch.columns.items():
            words = self._column_words(name, np.asarray(column))
            inputs |= dict(enumerate(words, start=self._inputs[name].offset))
        output_offsets = [offset for span in self._outputs.values() for offset in span]
        return Rows(
            templates,
            np.array(batch.setup_of_row, np.int64),
            np.array(batch.seeds, np.int64),
            self._streams,
            np.array(list(inputs), np.int64),
            np.array(list(inputs.values()), np.int64).reshape(len(inputs), len(batch)),
            np.array(output_offsets, np.int64),
            np.zeros((len(output_offsets), len(batch)), np.int64),
            np.full(len(batch), Status.BROKEN, np.int8),
        )

    def decode(self, rows: Rows, failures: Mapping[int, Failure]) -> Outcomes:
        words: dict[str, Words] = {name: rows.outputs[at] for name, at in self._firsts.items()}

        def column(name: str) -> Column:
            field, raw = self._fields[name], words[name]
            if isinstance(field.kind, Inline):
                lengths = set(raw[rows.status == Status.FINISHED].tolist())
                if len(lengths) > 1:
                    raise RunError(f"every run must carry {field.label} at one length")
                raw = rows.outputs[self._firsts[name] + 1 :][: max(lengths, default=0)].T
            kind = getattr(number_in(field.kind), "type", int)
            return raw.view(np.float64) if kind is float else raw != 0 if kind is bool else raw

        def named(role: str) -> list[str]:
            return [name for name, f in self._fields.items() if f.declaration.role == role]

        metrics = {name: column(name).astype(np.float64) for name in named("metric")}
        if "time" in words:
            metrics["interruptions"] = words["_interruptions"].astype(np.float64)
            metrics["ended_interrupted"] = words["_ended_interrupted"].astype(np.float64)
        return Outcomes(
            status=rows.status,
            won=column("_won"),
            grade=column("grade") if "grade" in words else None,
            time=column("time") if "time" in words else None,
            metrics=metrics,
            tags={name: _names(self._fields[name].kind, words[name]) for name in named("tag")},
            carry={name: column(name) for name in named("carried")},
            failures=failures,
            chose=column("_chose"),
        )

    def _input(self, name: str) -> Field:
        if name not in self._inputs:
            raise BalanceLabError(
                f"the input '{name}' is not one that the model's {self._class.__name__} declares",
                hint=f"{suggest(name, self._inputs)} Declare an input with `= given()`.".strip(),
            )
        return self._inputs[name]

    def _column_words(self, name: str, column: Column) -> list[Words]:
        """One array for each of the field's words that the column fills."""
        field = self._input(name)
        kind, is_pool = number_in(field.kind), isinstance(field.kind, Inline)
        shaped = (
            column.ndim == 2 and column.shape[1] < field.kind.words if is_pool else column.ndim == 1
        )
        if shaped and kind == Number(float) and not np.isnan(column).any():
            words = column.astype(np.float64).view(np.int64)
        elif shaped and kind and (column == np.floor(column)).all():
            words = (column != 0 if kind == Number(bool) else column).astype(np.int64)
        else:
            raise BalanceLabError(f"the column '{name}' holds values that {field.label} cannot")
        return [np.full(len(words), words.shape[1]), *words.T] if is_pool else [words]

    def _player_words(self, game: PackedGame, setup: Setup) -> Words:
        """Kept, as many small batches bring the same few players."""
        key = tuple(setup.player.items())
        if key not in self._players:
            cls = self._player_class
            words = np.zeros(layout_of(cls).words, np.int64)
            for name, field in layout_of(cls).fields.items():
                if not name.startswith("_") and isinstance(field.kind, Number):
                    if name not in setup.player:
                        hint = f"Give it under [style.{setup.style}]. {suggest(name, setup.player)}"
                        raise declaration_error(cls, name, "has no figure in the plan", hint)
                    self._give(game, field, words.ctypes.data, setup.player[name])
            if len(self._players) >= KEPT_PLAYERS:
                self._players = {}
            self._players[key] = words
            return words
        return self._players[key]

    def _set_up(self, run: int, game: PackedGame, setup: Setup, columns: Mapping[str, Any]) -> None:
        """`run` is the address of its starting state."""
        for name in setup.inputs:
            self._input(name)
        values = {"level": setup.level, "mode": setup.mode, **setup.inputs}
        for name, field in self._inputs.items():
            value = values.get(name, field.declaration.default)
            if name == "level" and field.kind == Number(int) and setup.level.isdecimal():
                value = int(setup.level)
            if value is not NO_DEFAULT:
                self._give(game, field, run, value)
            elif name not in columns:
                hint = f"Give it among the inputs of [loadout.{setup.loadout_id}] in the plan."
                raise declaration_error(self._class, name, "is an input that nothing gives", hint)

    def _give(self, game: PackedGame, field: Field, record: int, value: Any) -> None:
        try:
            _write(game, field, field.kind, record + WORD * field.offset, value)
        except BalanceLabError as error:
            message = f"the input '{field.name}' {error.message}"
            raise BalanceLabError(message, hint=error.hint) from None


def _write(game: PackedGame, field: Field, kind: Kind, address: int, value: Any) -> None:
    if isinstance(kind, Number):
        kind.write(address, field.label, to_number(kind, field, value))
    elif not isinstance(kind, Inline):
        # Every game has a campaign, but few have a mode resource for it.
        usual = (field.name, value) == ("mode", CAMPAIGN) and not game.has_row(kind.target, value)
        absent = kind.optional and (value in (None, "") or usual)
        kind.write(address, field.label, None if absent else game.row(kind.target, value))
    elif issubclass(kind.target, Pool):
        pool = kind.target._at(address)
        if not isinstance(value, list | tuple) or len(value) > pool._capacity:
            raise BalanceLabError(f"must be a list of at most {pool._capacity} items")
        for item in value:
            _write(game, field, pool._item, pool._item_address(pool._grow()), item)
    else:
        fields = layout_of(kind.target).fields
        if not isinstance(value, Mapping):
            raise BalanceLabError(f"must be a table of {', '.join(fields)}")
        for name, item in value.items():
            if name not in fields:
                raise BalanceLabError(f"has an unknown key '{name}'", hint=suggest(name, fields))
            inner = fields[name]
            _write(game, inner, inner.kind, address + WORD * inner.offset, item)


def _streams(cls: type[View], start: int, prefix: str) -> Iterator[tuple[int, str]]:
    for name, field in layout_of(cls).fields.items():
        if isinstance(field.kind, Inline):
            purpose = prefix + name.lstrip("_")
            if field.kind.target is Stream:
                yield start + field.offset, purpose
            else:
                yield from _streams(field.kind.target, start + field.offset, f"{purpose}.")


def _names(kind: Kind, words: Words) -> NDArray[np.object_]:
    def name(word: int) -> str:
        if not isinstance(kind, Number):
            return str(Data._at(word)) if word else ""
        if issubclass(kind.type, IntEnum):
            return next((member.name.lower() for member in kind.type if member == word), "")
        return str(kind.type(word)).lower()

    distinct, positions = np.unique(words, return_inverse=True)
    return np.array([name(word) for word in distinct.tolist()], object)[positions]
