from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import argument, option, switch

Seed = Annotated[str | None, argument("[SEED]", "Text or a number. Default: that of --seed.")]
Kind = Annotated[str | None, option("--kind", "NAME", "Which dungeon, where the plan has several.")]
Name = Annotated[str | None, option("--name", "FILE", "The new file's name.")]
Write = Annotated[bool, switch("--write", "Save the dungeon, if it is confirmed.")]


@command("gen-dungeon", exit_code=lambda result: exit_code(passed=result["confirmed"]))
def gen_dungeon(
    context: Context, world: Seed = None, kind: Kind = None, name: Name = None, write: Write = False
) -> Mapping[str, Any]:
    """Lay out and fill a dungeon, and confirm it by playing the way to its exit."""
    from balance_lab.studies.gen_dungeon.study import generate_dungeon

    return generate_dungeon(context.lab, world, kind=kind, name=name, write=write)
