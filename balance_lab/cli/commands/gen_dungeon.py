"""The `gen-dungeon` command."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command

Seed = Annotated[
    str | None,
    typer.Argument(metavar="[SEED]", help="Text or a number. Default: that of --seed."),
]
Kind = Annotated[
    str | None,
    typer.Option("--kind", metavar="NAME", help="Which dungeon, where the plan has several."),
]
Name = Annotated[str | None, typer.Option("--name", metavar="FILE", help="The new file's name.")]
Write = Annotated[bool, typer.Option("--write", help="Save the dungeon, if it is confirmed.")]


@command("gen-dungeon", Group.TUNE, order=90, exit_code=lambda result: int(not result["confirmed"]))
def gen_dungeon(
    context: Context, world: Seed = None, kind: Kind = None, name: Name = None, write: Write = False
) -> Mapping[str, Any]:
    """Lay out and fill a dungeon, and confirm it by playing the way to its exit."""
    from balance_lab.studies.gen_dungeon import generate_dungeon

    return generate_dungeon(context.lab, world, kind=kind, name=name, write=write)
