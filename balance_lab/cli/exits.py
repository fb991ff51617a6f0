"""The exit code that a result deserves. A broken run outranks a failed check."""

from collections.abc import Mapping
from typing import Any

from balance_lab.errors import RunError

FAILED = 1


def exit_code(*, broke: bool = False, passed: bool = True) -> int:
    return RunError.exit_code if broke else 0 if passed else FAILED


def a_run_broke(result: Mapping[str, Any]) -> bool:
    return any(entry["status"] == "broken" for entry in result["unfinished"])


def exit_if_a_run_broke(result: Mapping[str, Any]) -> int:
    return exit_code(broke=a_run_broke(result))
