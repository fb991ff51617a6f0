"""What the gate's outputs all say."""

import json

from balance_lab.gamedata.value import Scalar
from balance_lab.studies.gate.result import ChangedValue, GateResult

STATUS_WORDS = {"passed": "pass", "failed": "FAIL", "skipped": "skip", "not_run": "not run"}


def headline(result: GateResult) -> str:
    failures = [check["name"] for check in result["checks"] if check["status"] == "failed"]
    return f"Balance gate failed: {', '.join(failures)}" if failures else "Balance gate passed"


def value_text(value: Scalar | None) -> str:
    return "(none)" if value is None else json.dumps(value, ensure_ascii=False)


def change_line(change: ChangedValue) -> str:
    return f"{change['address']}: {value_text(change['old'])} -> {value_text(change['new'])}"


def capped(lines: list[str], most: int) -> list[str]:
    more = len(lines) - most
    return [*lines[:most], f"and {more:,} more in the JSON result"] if more > 1 else lines
