from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import PLAY_OPTIONS, argument, switch


@command("params export", ignores=PLAY_OPTIONS)
def export_params(
    context: Context,
    file: Annotated[Path, argument("FILE", "The CSV file to write.")],
    targets: Annotated[
        list[str] | None, argument("[TARGET]...", "Only these, as in inspect.")
    ] = None,
) -> Mapping[str, Any]:
    """Write the game's numbers as an address,value sheet."""
    from balance_lab.editing.params import export_params

    return export_params(context.lab, file, *targets or ())


@command("params import", ignores=("--set", *PLAY_OPTIONS))
def import_params(
    context: Context,
    file: Annotated[Path, argument("FILE", "The CSV file to read.")],
    write: Annotated[bool, switch("--write", "Save the changes.")] = False,
) -> Mapping[str, Any]:
    """Show what a sheet would change in the game, and with --write change it."""
    from balance_lab.editing.params import import_params

    return import_params(context.lab, file, write=write)
