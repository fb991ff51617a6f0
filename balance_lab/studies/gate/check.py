"""One named check of the gate."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

Status: TypeAlias = Literal["passed", "failed", "skipped", "not_run"]

NAMED_IN_DETAIL = 3


class Check(TypedDict):
    """`skipped` does not apply to this plan, and passes. `not_run` was stopped by another check."""

    name: str
    passed: bool
    status: Status
    detail: str  # of a failure: the summary and its first few findings
    summary: str
    findings: list[str]
    advice: str  # what to do about a failure


def passed(name: str, summary: str, findings: Sequence[str] = ()) -> Check:
    return _check(name, "passed", summary, findings)


def failed(name: str, summary: str, findings: Sequence[str], advice: str) -> Check:
    return _check(name, "failed", summary, findings, advice)


def skipped(name: str, reason: str) -> Check:
    return _check(name, "skipped", reason)


def not_run(name: str, blocker: Check) -> Check:
    return _check(name, "not_run", f"it waits for the {blocker['name']} check")


def _check(
    name: str, status: Status, summary: str, findings: Sequence[str] = (), advice: str = ""
) -> Check:
    detail = summary
    if status == "failed" and findings:
        more = len(findings) - NAMED_IN_DETAIL
        named = [*findings[:NAMED_IN_DETAIL], *([f"and {more:,} more"] if more > 0 else [])]
        detail = f"{summary}: {'; '.join(named)}"
    return Check(
        name=name,
        passed=status in ("passed", "skipped"),
        status=status,
        detail=detail,
        summary=summary,
        findings=list(findings),
        advice=advice,
    )
