"""The program: runs one command, prints its result, and turns every failure into an exit code."""

import gc
import importlib
import io
import os
import signal
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from functools import partial
from typing import Any, NoReturn

import typer

from balance_lab.cli.app import build_app, find_commands
from balance_lab.cli.failures import INTERRUPTED, report
from balance_lab.cli.frame import Command, Context
from balance_lab.cli.options import CommonOptions
from balance_lab.cli.replay_commands import with_whole_commands
from balance_lab.errors import BalanceLabError
from balance_lab.results import saving, strict_json


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Start-up makes many objects and little garbage: collecting less saves a tenth of it.
    gc.set_threshold(100_000)
    # A polite kill then ends the runners' processes as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # or Python walks all of numba's objects on its way out
    sys.exit(code)


def run(arguments: Sequence[str], commands: Iterable[Command] | None = None) -> int:
    """Run the program in this process, and return its exit code."""
    options = CommonOptions()
    # A usage error can stop the parser before it gets to --json.
    wants_json = "--json" in arguments
    try:
        execute = partial(_execute, options, arguments)
        app = build_app(find_commands() if commands is None else commands, options, execute)
        code = typer.main.get_command(app).main(
            list(arguments) or ["--help"], prog_name="balance_lab", standalone_mode=False
        )
    except (Exception, KeyboardInterrupt) as error:
        return report(error, wants_json, options)
    # Typer catches Ctrl-C itself, and returns this code.
    return report(KeyboardInterrupt(), wants_json) if code == INTERRUPTED else int(code)


def _execute(
    options: CommonOptions, arguments: Sequence[str], command: Command, given: dict[str, Any]
) -> int:
    started = time.time()
    if options.out:
        saving.prepare(options.out)
    elif options.save_runs:
        raise BalanceLabError("--save-runs needs a folder to save in", hint="Add --out DIR.")
    with ExitStack() as cleanup:
        if options.json:
            # A model that prints must not spoil the document.
            cleanup.enter_context(redirect_stdout(sys.stderr))
        context = Context(options, cleanup)
        result = command.function(context, **given)
        if options.out:
            saving.save(options.out, result, arguments, started, context.run_log)
    with suppress(BrokenPipeError):
        if options.json:
            strict_json.print_document(result)
        else:
            from balance_lab.views.console import make_console

            view = importlib.import_module(f"balance_lab.views.{command.view}")
            view.show(with_whole_commands(result, options), make_console())
    return command.exit_code(result)
