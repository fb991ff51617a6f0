"""Tells the user why a command stopped, on stderr and as JSON, never as a traceback."""

import os
import sys
import traceback
from pathlib import Path

import typer

from balance_lab.cli import interrupts
from balance_lab.cli.options import CommonOptions
from balance_lab.cli.replay_commands import with_whole_commands
from balance_lab.errors import BalanceLabError, RunError
from balance_lab.results import strict_json
from balance_lab.results.documents import ErrorDetail, ErrorResult

DEBUG_VARIABLE = "BALANCE_LAB_DEBUG"


def report(raised: BaseException, as_json: bool, options: CommonOptions) -> int:
    """Print the failure and return the exit code."""
    from balance_lab.views.console import printable

    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(raised)
    error = _explain(raised)
    code = interrupts.EXIT_CODE if isinstance(raised, KeyboardInterrupt) else error.exit_code
    shown = with_whole_commands(f"error: {error}", options)
    print(printable(shown), file=sys.stderr)
    if as_json:
        detail = ErrorDetail(message=error.message, exit_code=code)
        if error.file:
            detail["file"] = error.file
        if error.line:
            detail["line"] = error.line
        if error.hint:
            detail["hint"] = error.hint
        strict_json.print_document(ErrorResult(schema_version=1, command="error", error=detail))
    return code


def _explain(raised: BaseException) -> BalanceLabError:
    if isinstance(raised, BalanceLabError):
        return raised
    if isinstance(raised, KeyboardInterrupt):
        return BalanceLabError("interrupted")
    if isinstance(raised, typer.TyperException):
        path = getattr(getattr(raised, "ctx", None), "command_path", "balance_lab")
        said = raised.format_message().removesuffix(".")
        return BalanceLabError(said[:1].lower() + said[1:], hint=f"See '{path} --help'.")
    if isinstance(raised, OSError) and raised.strerror:  # such as a full disk or a locked file
        file = raised.filename2 or raised.filename
        may_be_open = sys.platform == "win32" and isinstance(raised, PermissionError)
        hint = "If another program has it open, close it there." if may_be_open else ""
        return BalanceLabError(raised.strerror, file=str(file) if file else None, hint=hint)
    if isinstance(raised, MemoryError):
        return RunError("out of memory", hint="Ask for fewer runs or cells.")
    last = traceback.extract_tb(raised.__traceback__)[-1]
    return RunError(
        f"unexpected {type(raised).__name__} at {Path(last.filename).name}:{last.lineno}: {raised}",
        hint=f"This is a fault in balance_lab. Set {DEBUG_VARIABLE}=1 to see the traceback.",
    )
