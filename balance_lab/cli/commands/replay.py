from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import a_run_broke, exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import CELLS, Names, option, switch
from balance_lab.errors import BalanceLabError


def _exit_code(result: Mapping[str, Any]) -> int:
    return exit_code(broke=result["status"] == "broken" or a_run_broke(result))


def _one(flag: str, given: list[str] | None) -> str | None:
    if given and len(set(given)) > 1:
        raise BalanceLabError(f"replay tells one run, so it takes one {flag}")
    return given[0] if given else None


@command("replay", exit_code=_exit_code)
def replay(
    context: Context,
    run: Annotated[
        str, option("--run", "WHICH", "worst, median, best or a run's number.")
    ] = "median",
    watch: Annotated[
        bool, switch("--watch", "Show the run in a window. Needs --runner engine.")
    ] = False,
    levels: Annotated[Names, option("--level", "ID", "Its level.", CELLS)] = None,
    styles: Annotated[Names, option("--style", "NAME", "Its play style.", CELLS)] = None,
    inputs: Annotated[Names, option("--input", "NAME", "Its input model.", CELLS)] = None,
    loadouts: Annotated[
        Names, option("--loadout", "NAME", "Its loadout, if not the level's own.", CELLS)
    ] = None,
    runs: Annotated[
        int | None, option("--runs", "N", "Runs to find the worst, median or best among.", CELLS)
    ] = None,
    mode: Annotated[str, option("--mode", "KEY", "Its mode.", CELLS)] = "campaign",
    phase: Annotated[
        str, option("--phase", "NAME", "Whose seeds: signoff, search or confirm.")
    ] = "signoff",
    reaction_scale: Annotated[
        float,
        option("--reaction-scale", "X", "Multiply reaction times, as simulate --robustness does."),
    ] = 1.0,
) -> Mapping[str, Any]:
    """Tell one run of one cell as a timeline."""
    from balance_lab.studies.replay.study import replay

    return replay(
        context.lab,
        run,
        level=_one("--level", levels),
        style=_one("--style", styles),
        input=_one("--input", inputs),
        loadout=_one("--loadout", loadouts),
        mode=mode,
        runs=runs,
        phase=phase,
        reaction_scale=reaction_scale,
        watch=watch,
    )
