"""Exit codes that several commands share."""

from collections.abc import Mapping
from typing import Any

from balance_lab.errors import RunError


def exit_if_a_run_broke(result: Mapping[str, Any]) -> int:
    broke = any(entry["status"] == "broken" for entry in result["unfinished"])
    return RunError.exit_code if broke else 0
