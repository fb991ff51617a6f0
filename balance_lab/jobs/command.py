"""What a command and its parameters are: data, from which each client makes its own interface."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args, get_origin

from balance_lab.errors import BalanceLabError

Result: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Parameter:
    """An option or an argument of a command."""

    name: str  # in a request, and in the command's function
    usage: str  # `--runs N` or `--write`; for an argument `DIR`, or `[SEED]` if it is optional
    help: str
    type: Any = str  # str, int, float, bool, Path, a list of one of them, or a Literal
    default: Any = None  # None leaves it to the function
    limits: tuple[int, int] | None = None
    heading: str = "Options"
    convert: Callable[[Any], Any] | None = None  # to what the function takes

    @property
    def flag(self) -> str | None:
        return self.usage.split()[0] if self.usage.startswith("--") else None

    @property
    def required(self) -> bool:
        return not self.usage.startswith(("--", "["))

    @property
    def repeats(self) -> bool:
        return get_origin(self.type) is list

    def checked(self, value: Any) -> Any:
        """The value in this parameter's type. A client may have had it from JSON."""
        if value is None or (self.repeats and value in ([], ())):
            if self.required:
                raise BalanceLabError(f"missing argument '{self.usage}'")
            return self.default
        if self.repeats:
            items = value if isinstance(value, list | tuple) else [value]
            return [self._checked_item(item, *get_args(self.type)) for item in items]
        return self._checked_item(value, self.type)

    def _checked_item(self, value: Any, kind: Any) -> Any:
        if get_origin(kind) is Literal:
            fits, wanted, kind = value in get_args(kind), " or ".join(get_args(kind)), str
        else:
            accepted, wanted = _TYPES[kind]
            fits = isinstance(value, accepted) and isinstance(value, bool) == (kind is bool)
        if self.limits:
            low, high = self.limits
            fits, wanted = fits and low <= value <= high, f"{wanted} from {low:,} to {high:,}"
        if not fits:
            raise BalanceLabError(f"{self.name} must be {wanted}, not {value!r}")
        return kind(value)

    def words(self, value: Any) -> list[str]:
        """A checked value, as it would be typed."""
        if value == self.default:
            return []
        if self.type is bool:
            return [self.usage]
        flag = [self.flag] if self.flag else []
        return [
            word for item in (value if self.repeats else [value]) for word in (*flag, str(item))
        ]


_TYPES: dict[type, tuple[Any, str]] = {
    str: (str | int | float | Path, "text"),
    int: (int, "a whole number"),
    float: (int | float, "a number"),
    bool: (bool, "true or false"),
    Path: (str | Path, "a path"),
}


@dataclass(frozen=True)
class Command:
    """A row of the table of commands.

    Its function is called with the parameters by name. It also gets the request's `lab`, `out`,
    project `path` and `at_seed`, where it has a parameter of that name.
    """

    name: str  # two words for a sub-command: "params export"
    group: str
    help: str  # its first paragraph is the summary
    parameters: Sequence[Parameter]
    function: str = ""  # MODULE:NAME, imported on use. Default: the public function of this name
    ignores: Collection[str] = ()  # the flags of the common options that mean nothing to it
    exit_code: Callable[[Result], int] = lambda result: 0
    files: Callable[[Result], Mapping[str, bytes]] = lambda result: {}  # more for --out, by name
    writes: bool = False  # whether it may change the game or its plan
