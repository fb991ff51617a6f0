"""The markers that say what a field is for: an input, an outcome, a pool's size, a formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

Result_co = TypeVar("Result_co", covariant=True)

NO_DEFAULT: Any = object()


class ModelError(Exception):
    """A model broke a rule of the kit. The runner finds the line."""


@dataclass(frozen=True)
class Declaration:
    role: Literal["plain", "given", "carried", "metric", "tag", "formula"] = "plain"
    default: Any = NO_DEFAULT
    capacity: int | None = None
    arguments: Mapping[str, type] = field(default_factory=dict)


class Formula(Protocol[Result_co]):
    """One of the game's own formulas. Call it with the arguments that `formula` declares."""

    def __call__(self, *arguments: Any, **named: Any) -> Result_co: ...


def formula(fallback: Callable[..., Any] | None = None, /, **arguments: type) -> Any:
    """Declare a formula's arguments: int, float, bool, and a Stream if it rolls dice.

    `fallback` is a `@kernel` function of those arguments, for a game that has no such formula.
    """
    return Declaration("formula", fallback, arguments=arguments)


def optional() -> Any:
    """A Table that is empty where the game has none."""
    return Declaration(default=())


def capacity(size: int) -> Any:
    """The most items that a Pool can hold."""
    return Declaration(capacity=size)


def given(default: Any = NO_DEFAULT, *, capacity: int | None = None) -> Any:
    """An input of the run: `level`, `mode`, or one of the loadout's inputs."""
    return Declaration("given", default, capacity)


def carried(default: Any = NO_DEFAULT, *, capacity: int | None = None) -> Any:
    """A number, or a Pool of them, that is an input of this run and, as it ends, of the next."""
    return Declaration("carried", default, capacity)


def metric() -> Any:
    """A number that the run reports."""
    return Declaration("metric")


def tag() -> Any:
    """A name that the run reports: an enum's member, a piece of game data, or an int."""
    return Declaration("tag")
