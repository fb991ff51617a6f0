from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import (
    GAME_OPTIONS,
    Inputs,
    Levels,
    Loadouts,
    Runs,
    Styles,
    option,
    switch,
)
from balance_lab.cli.tuning_options import Knobs, On, Write, fix_exit_code
from balance_lab.errors import BalanceLabError


@command("compare", exit_code=exit_if_a_run_broke)
def compare(
    context: Context,
    revision: Annotated[
        str | None,
        typer.Argument(metavar="[REVISION]", help="A git revision to compare today's game with."),
    ] = None,
    on: On = None,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
) -> Mapping[str, Any]:
    """Show what --set values, or the changes since a git revision, do to the game."""
    from balance_lab.studies.compare.study import compare

    return compare(
        context.lab,
        revision,
        on=on,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        runs=runs,
    )


@command("sweep", exit_code=exit_if_a_run_broke)
def sweep(
    context: Context,
    knobs: Knobs = None,
    method: Annotated[
        str | None,
        option("--method", "grid|random|lhs", "Default: grid, or lhs with over 3 knobs."),
    ] = None,
    points: Annotated[
        int | None,
        option(
            "--points",
            "N",
            "For each knob in a grid, and otherwise in all. Default: 21, 7 or 4; or 40.",
        ),
    ] = None,
    metrics: Annotated[
        list[str] | None, option("--metric", "NAME", "Also record this mean. Repeatable.")
    ] = None,
    on: On = None,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
) -> Mapping[str, Any]:
    """Play many values of some knobs, and judge each."""
    from balance_lab.studies.sweep.study import sweep

    return sweep(
        context.lab,
        knobs,
        method=method,
        points=points,
        metrics=metrics,
        on=on,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        runs=runs,
    )


@command("recommend", ignores=GAME_OPTIONS)
def recommend(
    context: Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where sweep --out saved.")],
    surrogate: Annotated[
        bool, switch("--surrogate", "Rank the knobs with a random forest.")
    ] = False,
    predict: Annotated[
        list[str] | None,
        option("--predict", "KNOB=VALUE,...", "Ask the forest about these values. Repeatable."),
    ] = None,
) -> Mapping[str, Any]:
    """Give each knob's effect and recommended range, from a saved sweep."""
    from balance_lab.results.recommend import recommend

    return recommend(folder, surrogate=surrogate, predict=[_values(one) for one in predict or ()])


def _values(text: str) -> dict[str, float]:
    try:
        pairs = (part.rpartition("=") for part in text.split(","))
        return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        hint = "Write KNOB=VALUE, with commas between knobs: enemy_hp=1.2,barricade=130"
        raise BalanceLabError(f"cannot read '{text}'", hint=hint) from None


@command("bruteforce", exit_code=fix_exit_code)
def bruteforce(
    context: Context,
    knobs: Knobs = None,
    write: Write = False,
    on: On = None,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
) -> Mapping[str, Any]:
    """Search a grid of 1 to 3 knobs for a fix, and confirm it."""
    from balance_lab.studies.bruteforce.study import bruteforce

    return bruteforce(
        context.lab,
        knobs,
        on=on,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        write=write,
        out=context.options.out,
    )


@command("tune", exit_code=fix_exit_code)
def tune(
    context: Context,
    knobs: Knobs = None,
    write: Write = False,
    budget: Annotated[
        int | None, option("--budget", "RUNS", "Search for so many runs. Default: no limit.")
    ] = None,
    minutes: Annotated[
        float | None, option("--minutes", "N", "Search for so long. Default: no limit.")
    ] = None,
    resume: Annotated[bool, switch("--resume", "Go on from the search saved in --out.")] = False,
    objectives: Annotated[
        list[str] | None,
        option("--objective", "min|max:METRIC", "What else to want. Repeat for a Pareto front."),
    ] = None,
    pick: Annotated[int | None, option("--pick", "N", "Confirm this one of the front.")] = None,
    on: On = None,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
) -> Mapping[str, Any]:
    """Find the smallest change that brings the game into its bands, and confirm it."""
    from balance_lab.studies.tune.study import tune

    return tune(
        context.lab,
        knobs,
        objectives=objectives,
        pick=pick,
        budget=budget,
        minutes=minutes,
        on=on,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        write=write,
        out=context.options.out,
        resume=resume,
    )
