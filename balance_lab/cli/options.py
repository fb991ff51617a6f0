"""The options that every command has, and those that choose cells."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


def _common(flag: str, metavar: str | None, text: str) -> Any:
    panel = "Common options (before or after the command)"
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def _cells(flag: str, text: str, metavar: str = "NAME", **limits: Any) -> Any:
    panel = "Choosing cells"
    return typer.Option(
        flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False, **limits
    )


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
    seed: Annotated[int | None, _common("--seed", "N", "The seed of all runs. Default 42.")] = None
    jobs: Annotated[int | None, _common("--jobs", "N", "Cores to use. Default all.")] = None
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
        str | None, _common("--scheduler", "ADDRESS", "Play on a dask cluster.")
    ] = None
    out: Annotated[Path | None, _common("--out", "DIR", "Also save the result there.")] = None
    save_runs: Annotated[
        bool, _common("--save-runs", None, "With --out, also save each run as Parquet.")
    ] = False


Levels = Annotated[list[str] | None, _cells("--level", "Only this level. Repeatable.", "ID")]
Styles = Annotated[list[str] | None, _cells("--style", "Only this play style. Repeatable.")]
Inputs = Annotated[list[str] | None, _cells("--input", "Only this input model. Repeatable.")]
Loadouts = Annotated[
    list[str] | None, _cells("--loadout", "This loadout, not each level's own. Repeatable.")
]
Runs = Annotated[int | None, _cells("--runs", "Runs for each cell.", "N", min=1, max=10_000_000)]
