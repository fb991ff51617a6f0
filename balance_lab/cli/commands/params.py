"""Take the game's numbers to a spreadsheet, and back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("params export", Group.READ, order=40)
def export_params(
    context: Context,
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")],
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...", help="Only these, as in inspect.", show_default=False
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Write the game's numbers as an address,value sheet."""
    from balance_lab.studies.params import export_params

    return export_params(context.lab, file, *targets or ())


@command("params import", Group.READ, order=41, view="edits")
def import_params(
    context: Context,
    file: Annotated[Path, typer.Argument(help="The CSV file to read.")],
    write: Annotated[bool, typer.Option("--write", help="Save the changes.")] = False,
) -> Mapping[str, Any]:
    """Show what a sheet would change in the game, and with --write change it."""
    from balance_lab.studies.params import import_params

    return import_params(context.lab, file, write=write)
