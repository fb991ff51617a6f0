"""What a client asks for: a command, its arguments, and the options that all commands have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.jobs.command import Parameter
from balance_lab.jobs.table import COMMANDS

_common = partial(Parameter, heading="Common options (before or after the command)")

# Each is a field of Request.
COMMON_OPTIONS = (
    _common("project", "--project DIR", "The folder with the plan or project.godot.", Path),
    _common("json", "--json", "Print one JSON document.", bool, False),
    _common("seed", "--seed N", "The seed of all runs. Default: 42.", int),
    _common("jobs", "--jobs N", "Cores to use. Default: all.", int),
    _common(
        "overrides",
        "--set ADDRESS=VALUE",
        "A what-if, which changes no file. Repeatable.",
        list[str],
    ),
    _common(
        "runner",
        "--runner kernel|engine",
        "Play the model, or the game in Godot. Default: the model, if there is one.",
        Literal["kernel", "engine"],
    ),
    _common(
        "godot", "--godot PATH", "The Godot 4 program. Default: the plan's, then GODOT, then PATH."
    ),
    _common("scheduler", "--scheduler ADDRESS", "Play on this dask cluster."),
    _common("out", "--out DIR", "Also save the result there.", Path),
    _common("save_runs", "--save-runs", "With --out, also save each run as Parquet.", bool, False),
)


@dataclass(frozen=True)
class Request:
    """One use of a command. None stands for "not given"."""

    command: str
    arguments: Mapping[str, Any] = field(default_factory=dict)  # by the parameters' names
    project: Path | None = None
    json: bool = False  # only the command line prints
    seed: int | None = None
    jobs: int | None = None
    overrides: Sequence[str] | None = None  # ADDRESS=VALUE
    runner: str | None = None
    godot: str | None = None
    scheduler: str | None = None
    out: Path | None = None
    save_runs: bool = False
    in_history: bool = True  # False for a client's own steps towards a result
    typed: Sequence[str] = ()  # the command line that it was read from, if any

    def checked(self) -> "Request":
        """With every argument present, and every value in its parameter's type."""
        if self.command not in COMMANDS:
            hint = suggest(self.command, COMMANDS)
            raise BalanceLabError(f"unknown command '{self.command}'", hint=hint)
        own = {one.name: one for one in COMMANDS[self.command].parameters}
        for name in (name for name in self.arguments if name not in own):
            raise BalanceLabError(f"{self.command} takes no '{name}'", hint=suggest(name, own))
        arguments = {name: one.checked(self.arguments.get(name)) for name, one in own.items()}
        options = {one.name: one.checked(getattr(self, one.name)) for one in COMMON_OPTIONS}
        return replace(self, arguments=arguments, **options)

    def words(self) -> Sequence[str]:
        """The command line that does the same as this checked request."""
        given = [(one, self.arguments[one.name]) for one in COMMANDS[self.command].parameters]
        given += [(one, getattr(self, one.name)) for one in COMMON_OPTIONS]
        words = (word for one, value in given for word in one.words(value))
        return self.typed or [*self.command.split(), *words]
