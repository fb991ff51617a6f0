"""The fields that result documents share. A study's result extends one of these."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.gamedata.value import Scalar


class Header(TypedDict):
    schema_version: Literal[1]
    command: str


class GameHeader(Header):
    """Of a command that reads a game."""

    game_data_hash: str
    overrides: NotRequired[dict[str, Scalar]]  # the what-if, by address


class PlayHeader(GameHeader):
    """Of a command that plays it."""

    seed: int
    runner: str
    total_runs: int
