from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Runs, Styles
from balance_lab.errors import BalanceLabError, RunError


def _exit_code(result: Mapping[str, Any]) -> int:
    from balance_lab.studies.matrix.unfinished import any_broke

    broke = result["status"] == "broken" or any_broke(result["unfinished"])
    return RunError.exit_code if broke else 0


def _one(flag: str, given: list[str] | None) -> str | None:
    if given and len(set(given)) > 1:
        raise BalanceLabError(f"replay tells one run, so it takes one {flag}")
    return given[0] if given else None


@command("replay", Group.PLAY, order=30, exit_code=_exit_code)
def replay(
    context: Context,
    run: Annotated[
        str, typer.Option("--run", metavar="WHICH", help="worst, median, best or a run's number.")
    ] = "median",
    watch: Annotated[
        bool, typer.Option("--watch", help="Show the run in a window. Needs --runner engine.")
    ] = False,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
    mode: Annotated[str, typer.Option("--mode", metavar="KEY", help="The mode.")] = "campaign",
    phase: Annotated[
        str,
        typer.Option("--phase", metavar="NAME", help="Whose seeds: signoff, search or confirm."),
    ] = "signoff",
    reaction_scale: Annotated[
        float,
        typer.Option(
            "--reaction-scale",
            metavar="X",
            help="Multiply reaction times, as simulate --robustness does.",
        ),
    ] = 1.0,
) -> Mapping[str, Any]:
    """Tell one run of one cell as a timeline."""
    from balance_lab.studies.replay import replay

    return replay(
        context.lab,
        run,
        level=_one("--level", levels),
        style=_one("--style", styles),
        input_model=_one("--input", inputs),
        loadout=_one("--loadout", loadouts),
        mode=mode,
        runs=runs,
        phase=phase,
        reaction_scale=reaction_scale,
        watch=watch,
    )
