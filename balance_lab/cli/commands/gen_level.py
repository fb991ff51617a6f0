"""The `gen-level` command."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command
from balance_lab.cli.options import Inputs, Styles


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text)


@command("gen-level", Group.TUNE, order=80, exit_code=lambda result: int(not result["confirmed"]))
def gen_level(
    context: Context,
    catalog: Annotated[
        str | None, _option("--catalog", "NAME", "Add to this catalog, and not to the levels.")
    ] = None,
    after: Annotated[
        str | None, _option("--after", "ID", "Between this row and the next. Default: the last.")
    ] = None,
    by: Annotated[str | None, _option("--by", "FIELD", "Order the rows by this number.")] = None,
    new_id: Annotated[str | None, _option("--id", "ID", "Default: the next number.")] = None,
    name: Annotated[str | None, _option("--name", "FILE", "The new file's name.")] = None,
    fields: Annotated[
        list[str] | None, _option("--field", "FIELD=VALUE", "Fix a field. Repeatable.")
    ] = None,
    knobs: Annotated[
        list[str] | None, _option("--knob", "FIELD[=LOW:HIGH]", "Tune only these. Repeatable.")
    ] = None,
    attempts: Annotated[int, _option("--attempts", "N", "Searches before giving up.")] = 3,
    budget: Annotated[int | None, _option("--budget", "RUNS", "For each search.")] = None,
    styles: Styles = None,
    inputs: Inputs = None,
    write: Annotated[bool, typer.Option("--write", help="Save it, if it is confirmed.")] = False,
) -> Mapping[str, Any]:
    """Propose a level, enemy or weapon from the existing ones, and tune it into its bands."""
    from balance_lab.studies.gen_level import generate_level

    return generate_level(
        context.lab,
        catalog=catalog,
        after=after,
        by=by,
        id=new_id,
        name=name,
        fields=fields,
        knobs=knobs,
        attempts=attempts,
        budget=budget,
        styles=styles,
        inputs=inputs,
        write=write,
    )
