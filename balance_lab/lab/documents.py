"""The fields that result documents share. A study's result extends one of these."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Literal, NotRequired, TypedDict

from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Scalar, in_json
from balance_lab.notices import Notice

_NUMBER = re.compile(r"(?<![\w.])[0-9][0-9_]*\.?[0-9]*(?:e[-+]?[0-9]+)?")


class Header(TypedDict):
    """The first fields of every result."""

    schema_version: Literal[1]
    command: str
    notices: NotRequired[list[Notice]]  # always there, but for results of the first release


class GameHeader(Header):
    """The first fields of a command that reads a game."""

    game_data_hash: str
    overrides: NotRequired[dict[str, Scalar]]  # the what-if, by address
    override_notes: NotRequired[dict[str, list[str]]]  # who else each changes, and who it does not


class PlayersUsed(TypedDict):
    """The saved players that made the choices."""

    count: int
    training_runs: int
    hash: str
    adapted: bool  # whether they trained on in each game that the result is of


class PlayHeader(GameHeader):
    """The first fields of a command that plays it."""

    seed: int
    runner: str
    total_runs: int
    # Of the code that played: the model's, or with a bot the whole game's. Older results lack it.
    fingerprint: NotRequired[str]
    trained_players: NotRequired[PlayersUsed]  # absent where the bot has a strategy of its own


class ValueChange(TypedDict):
    """A value before and after. A null is one that is unknown, or not there."""

    address: str
    old: Scalar | None
    new: Scalar | None


class MadeEdit(TypedDict):
    """A changed value, with its place in the game's files."""

    address: str
    old: Scalar | None  # null where it was unknown
    new: Scalar
    file: str
    line: int
    notes: list[str]


def values_read(data: GameData) -> dict[str, Scalar]:
    """By address, to be kept and compared. A formula's is its shape, with # for each number."""
    values = {one.address: in_json(one.value) for one in data.values() if one.value is not None}
    return values | {one.address: _NUMBER.sub("#", one.shape) for one in data.formulas.values()}


def value_changes(
    before: Mapping[str, Scalar | None], after: Mapping[str, Scalar | None], data: GameData
) -> Iterator[tuple[ValueChange, list[str]]]:
    """Each value that differs, once, with all of its addresses in `data`, the game after.

    A shared resource's value has an address by each route to it. The shortest stands for all.
    """
    routes: dict[tuple[Hashable, Scalar | None, Scalar | None], list[str]] = {}
    for address in {**before, **after}:
        old, new = before.get(address), after.get(address)
        if old != new:
            place = address if old is None or new is None else data.place(address)
            routes.setdefault((place, old, new), []).append(address)
    for (_, old, new), addresses in routes.items():
        yield ValueChange(address=min(addresses, key=len), old=old, new=new), addresses
