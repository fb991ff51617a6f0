"""What a plan asks to have read from a game, with the line of the plan that asks for each part."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.value import Scalar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Place:
    """A line of the plan."""

    file: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def error(self, message: str, hint: str = "") -> BalanceLabError:
        return BalanceLabError(message, file=self.file, line=self.line, hint=hint)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Make an error inside name this line, beside any place in the game that it names."""
        try:
            yield
        except BalanceLabError as error:
            if error.file is None:
                error.file, error.line = self.file, self.line
            elif error.file != self.file:
                error.hint = f"{error.hint}\nThe plan reads it at {self}.".lstrip("\n")
            raise


@dataclass(frozen=True)
class Placed(Generic[Item]):
    """A value of the plan, with its line."""

    value: Item
    place: Place


@dataclass(frozen=True)
class CatalogSource:
    """A plan's `[catalog.NAME]`."""

    sources: Sequence[Placed[str]]  # globs of files, or addresses of tables
    id_field: Placed[str | bool | None]  # None: `id` if the rows have it. False: never a field
    fields: Mapping[str, Placed[str]]  # the model's dotted name -> the game's
    fallbacks: Mapping[str, Placed[Scalar]]  # by the model's dotted name


@dataclass(frozen=True)
class ParamSource:
    """A plan's `[params]`."""

    sources: Sequence[Placed[str]] = ()  # files or tables whose members all become parameters
    addresses: Mapping[str, Placed[str]] = field(default_factory=dict)
    fallbacks: Mapping[str, Placed[Scalar]] = field(default_factory=dict)


@dataclass(frozen=True)
class FormulaSource:
    """A plan's `[formula.NAME]`."""

    at: str
    shape: str | None
    args: Mapping[str, str] | None
    place: Place


@dataclass(frozen=True)
class Extraction:
    """All that a plan asks to have read."""

    catalogs: Mapping[str, CatalogSource] = field(default_factory=dict)
    params: ParamSource = ParamSource()
    formulas: Mapping[str, FormulaSource] = field(default_factory=dict)
