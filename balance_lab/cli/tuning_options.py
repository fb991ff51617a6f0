"""The options and exit codes that the tuning commands share."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.exits import a_run_broke, exit_code

Knobs = Annotated[
    list[str] | None,
    typer.Option(
        "--knob",
        metavar="KNOB",
        help="A knob of the plan, or an address. Add =LOW:HIGH:STEP for a range. Repeatable.",
        show_default=False,
    ),
]
On = Annotated[
    list[str] | None,
    typer.Option(
        "--on",
        metavar="SUBJECT",
        help="What to measure: matrix (the default), modes, career or population. Repeatable.",
        show_default=False,
    ),
]
Write = Annotated[bool, typer.Option("--write", help="Apply the fix, if it is confirmed.")]


def fix_exit_code(result: Mapping[str, Any]) -> int:
    return exit_code(broke=a_run_broke(result), passed=result["confirmed"])
