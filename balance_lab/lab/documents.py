"""The fields that result documents share. A study's result extends one of these."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.gamedata.value import Scalar
from balance_lab.notices import Notice


class Header(TypedDict):
    schema_version: Literal[1]
    command: str
    notices: NotRequired[list[Notice]]  # always there, but for results of the first release


class GameHeader(Header):
    """Of a command that reads a game."""

    game_data_hash: str
    overrides: NotRequired[dict[str, Scalar]]  # the what-if, by address


class PlayHeader(GameHeader):
    """Of a command that plays it."""

    seed: int
    runner: str
    total_runs: int
    # Of the code that played: the model's, or with a bot the whole game's. Older results lack it.
    fingerprint: NotRequired[str]


class ValueChange(TypedDict):
    address: str
    old: Scalar | None
    new: Scalar | None


class MadeEdit(TypedDict):
    address: str
    old: Scalar | None  # null where it was unknown
    new: Scalar
    file: str
    line: int
    notes: list[str]
