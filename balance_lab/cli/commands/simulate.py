from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Runs, Styles, option, switch


@command("simulate", exit_code=exit_if_a_run_broke)
def simulate(
    context: Context,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
    robustness: Annotated[
        bool,
        switch(
            "--robustness",
            "Also play with reactions 20% faster and slower, and list the verdicts that flip.",
        ),
    ] = False,
    group_by: Annotated[
        str | None,
        option(
            "--group-by",
            "TAG",
            "Give a win rate for each value of this tag, such as a world's seed.",
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Play every level with every kind of player, and judge each against its band."""
    from balance_lab.studies.simulate.study import simulate

    return simulate(
        context.lab,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        runs=runs,
        robustness=robustness,
        group_by=group_by,
    )
