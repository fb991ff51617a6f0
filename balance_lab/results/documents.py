"""The documents that belong to no study."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.lab.documents import Header


class ErrorDetail(TypedDict):
    """What went wrong, where, and what to do."""

    message: str
    exit_code: int
    file: NotRequired[str]
    line: NotRequired[int]
    hint: NotRequired[str]


class ErrorResult(Header):
    """What `--json` prints when a command fails."""

    error: ErrorDetail


class Saved(TypedDict):
    """How one result was made."""

    balance_lab_version: str
    python_version: str
    system: str
    arguments: list[str]
    working_directory: str
    started: str  # ISO 8601, in UTC
    seconds: float


class MetaResult(TypedDict):
    """meta.json: what differs between two runs of one command, and so stays out of its result."""

    schema_version: Literal[1]
    command: Literal["meta"]
    results: dict[str, Saved]  # by file name
