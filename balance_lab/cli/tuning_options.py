"""The options and exit codes that the tuning commands share."""

from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import a_run_broke, exit_code
from balance_lab.cli.options import option, switch

_KNOB = 'A knob of the plan, or an address, perhaps with a range: "NAME=LOW:HIGH:STEP". Repeatable.'
_ON = "What to measure: matrix, modes, career or population. Default: matrix. Repeatable."

Knobs = Annotated[list[str] | None, option("--knob", "KNOB", _KNOB)]
On = Annotated[list[str] | None, option("--on", "SUBJECT", _ON)]
Write = Annotated[bool, switch("--write", "Apply the fix, if it is confirmed.")]


def fix_exit_code(result: Mapping[str, Any]) -> int:
    return exit_code(broke=a_run_broke(result), passed=result["confirmed"])
