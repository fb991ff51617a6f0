"""The options and exit codes that the tuning commands share."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.errors import RunError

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
        help="What to measure: matrix (the default), career or population. Repeatable.",
        show_default=False,
    ),
]
Write = Annotated[bool, typer.Option("--write", help="Apply the fix, if it is confirmed.")]


def played_exit_code(result: Mapping[str, Any]) -> int:
    broke = any(trouble["status"] == "broken" for trouble in result["unfinished"])
    return RunError.exit_code if broke else 0


def fix_exit_code(result: Mapping[str, Any]) -> int:
    return played_exit_code(result) or (0 if result["confirmed"] else 1)
