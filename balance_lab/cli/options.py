"""How options are declared, those that every command has, and those that choose cells."""

from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

CELLS = "Choosing cells"
# What a command ignores if it plays nothing, and if it opens no game.
PLAY_OPTIONS = ("--seed", "--jobs", "--runner", "--godot", "--scheduler", "--save-runs")
GAME_OPTIONS = ("--project", "--set", *PLAY_OPTIONS)


def option(
    flag: str, metavar: str | None, text: str, heading: str | None = None, **more: Any
) -> Any:
    """`--help` adds the parameter's default, unless it is None."""
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=heading, **more)


def switch(flag: str, text: str, **more: Any) -> Any:
    return typer.Option(flag, help=text, **more)


def argument(metavar: str, text: str) -> Any:
    """The metavar is shown as it is: `DIR`, `[SEED]`, `[TARGET]...`."""
    return typer.Argument(metavar=metavar, help=text)


def _common(flag: str, metavar: str | None, text: str) -> Any:
    return option(flag, metavar, text, "Common options (before or after the command)")


class RunnerName(StrEnum):
    KERNEL = "kernel"
    ENGINE = "engine"


@dataclass
class CommonOptions:
    """The frame adds each field to every command. None stands for "not given"."""

    project: Annotated[
        Path | None,
        _common("--project", "DIR", "The folder with the plan or project.godot."),
    ] = None
    json: Annotated[bool, _common("--json", None, "Print one JSON document.")] = False
    seed: Annotated[int | None, _common("--seed", "N", "The seed of all runs. Default: 42.")] = None
    jobs: Annotated[int | None, _common("--jobs", "N", "Cores to use. Default: all.")] = None
    assignments: Annotated[
        list[str] | None,
        _common("--set", "ADDRESS=VALUE", "A what-if. Repeatable. Changes no file."),
    ] = None
    runner: Annotated[
        RunnerName | None,
        _common("--runner", "kernel|engine", "Play the model, or the game in Godot."),
    ] = None
    godot: Annotated[str | None, _common("--godot", "PATH", "The Godot 4 program.")] = None
    scheduler: Annotated[
        str | None, _common("--scheduler", "ADDRESS", "Play on this dask cluster.")
    ] = None
    out: Annotated[Path | None, _common("--out", "DIR", "Also save the result there.")] = None
    save_runs: Annotated[
        bool, _common("--save-runs", None, "With --out, also save each run as Parquet.")
    ] = False

    def has(self, field: str) -> bool:
        return getattr(self, field) is not getattr(CommonOptions, field)


def common_flags() -> dict[str, str]:
    """The field of CommonOptions for each flag."""
    # In `Annotated`, typer keeps the first flag where a default would be.
    return {get_args(field.type)[1].default: field.name for field in fields(CommonOptions)}


Names = list[str] | None
Levels = Annotated[Names, option("--level", "ID", "Only this level. Repeatable.", CELLS)]
Styles = Annotated[Names, option("--style", "NAME", "Only this play style. Repeatable.", CELLS)]
Inputs = Annotated[Names, option("--input", "NAME", "Only this input model. Repeatable.", CELLS)]
Loadouts = Annotated[
    Names, option("--loadout", "NAME", "This loadout, not each level's own. Repeatable.", CELLS)
]
Runs = Annotated[
    int | None,
    option("--runs", "N", "Runs for each cell. Default: the plan's.", CELLS, min=1, max=10_000_000),
]
SavedFolder = Annotated[Path, argument("DIR", "A folder that --out saved to.")]
