"""Says why a command stopped, in words and as a document, and never as a traceback."""

import os
import traceback
from collections.abc import Sequence
from pathlib import Path

from balance_lab.errors import BalanceLabError, RunError, may_be_open
from balance_lab.notices import Notice
from balance_lab.results.documents import ErrorDetail, ErrorResult

DEBUG_VARIABLE = "BALANCE_LAB_DEBUG"


class StoppedError(BalanceLabError):
    """The user stopped the command: by Ctrl-C, or by cancelling its job."""

    exit_code = 130


def explain(raised: BaseException) -> BalanceLabError:
    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(raised)
    if isinstance(raised, BalanceLabError):
        return raised
    if isinstance(raised, KeyboardInterrupt):
        return StoppedError("interrupted")
    if isinstance(raised, OSError) and raised.strerror:  # such as a full disk or a locked file
        file = raised.filename2 or raised.filename
        hint = may_be_open(raised)
        return BalanceLabError(raised.strerror, file=str(file) if file else None, hint=hint)
    if isinstance(raised, MemoryError):
        return RunError("out of memory", hint="Ask for fewer runs or cells.")
    last = traceback.extract_tb(raised.__traceback__)[-1]
    return RunError(
        f"unexpected {type(raised).__name__} at {Path(last.filename).name}:{last.lineno}: {raised}",
        hint=f"This is a fault in balance_lab. Set {DEBUG_VARIABLE}=1 to see the traceback.",
    )


def error_document(error: BalanceLabError, notices: Sequence[Notice] = ()) -> ErrorResult:
    """What stands in place of the result, with the notices that had come by then."""
    detail = ErrorDetail(message=error.message, exit_code=error.exit_code)
    if error.file:
        detail["file"] = error.file
    if error.line:
        detail["line"] = error.line
    if error.hint:
        detail["hint"] = error.hint
    return ErrorResult(schema_version=1, command="error", notices=list(notices), error=detail)
