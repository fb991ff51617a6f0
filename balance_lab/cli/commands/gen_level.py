from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import Inputs, Styles, option, switch


@command("gen-level", exit_code=lambda result: exit_code(passed=result["confirmed"]))
def gen_level(
    context: Context,
    catalog: Annotated[
        str | None, option("--catalog", "NAME", "Add to this catalog, and not to the levels.")
    ] = None,
    after: Annotated[
        str | None, option("--after", "ID", "Between this row and the next. Default: the last.")
    ] = None,
    by: Annotated[str | None, option("--by", "FIELD", "Order the rows by this number.")] = None,
    new_id: Annotated[
        str | None, option("--id", "ID", "The new row's id. Default: the next number.")
    ] = None,
    name: Annotated[str | None, option("--name", "FILE", "The new file's name.")] = None,
    fields: Annotated[
        list[str] | None, option("--field", "FIELD=VALUE", "Fix a field. Repeatable.")
    ] = None,
    knobs: Annotated[
        list[str] | None, option("--knob", "FIELD[=LOW:HIGH]", "Tune only these. Repeatable.")
    ] = None,
    attempts: Annotated[int, option("--attempts", "N", "Searches before giving up.")] = 3,
    budget: Annotated[int | None, option("--budget", "RUNS", "Runs for each search.")] = None,
    styles: Styles = None,
    inputs: Inputs = None,
    write: Annotated[bool, switch("--write", "Save it, if it is confirmed.")] = False,
) -> Mapping[str, Any]:
    """Propose a level, enemy or weapon from the existing ones, and tune it into its bands."""
    from balance_lab.studies.gen_level.study import generate_level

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
