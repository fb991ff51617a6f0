"""One check of the gate: what it found, and how a result holds that."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, TypedDict

Status: TypeAlias = Literal["passed", "failed", "skipped", "not_run"]

NAMED_IN_DETAIL = 3


class Check(TypedDict):
    """One named check.

    `skipped` does not apply to this plan, and passes. `not_run` was stopped by another check.
    """

    name: str
    passed: bool
    status: Status
    detail: str  # of a failure: the summary and its first few findings
    summary: str
    findings: list[str]
    advice: str  # what to do about a failure


class Ruling(NamedTuple):
    """What a check found. The gate gives it the check's name."""

    status: Status
    summary: str
    findings: Sequence[str] = ()
    advice: str = ""

    @property
    def passed(self) -> bool:
        return self.status in ("passed", "skipped")

    def named(self, name: str) -> Check:
        detail = self.summary
        if self.status == "failed" and self.findings:
            detail += f": {'; '.join(self.findings[:NAMED_IN_DETAIL])}"
            if (more := len(self.findings) - NAMED_IN_DETAIL) > 0:
                detail += f"; and {more:,} more"
        return Check(
            name=name,
            passed=self.passed,
            status=self.status,
            detail=detail,
            summary=self.summary,
            findings=list(self.findings),
            advice=self.advice,
        )
