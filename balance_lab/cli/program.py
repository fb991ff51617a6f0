"""Runs one command, prints its result, and turns every failure into an exit code."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from typing import Any

from balance_lab.cli import failures, interrupts
from balance_lab.cli.commands import COMMANDS
from balance_lab.cli.frame import Command, Context, Menu
from balance_lab.cli.options import CommonOptions, common_flags
from balance_lab.cli.parsing import parse
from balance_lab.cli.replay_commands import with_whole_commands
from balance_lab.errors import BalanceLabError
from balance_lab.results import saving, strict_json


def run(arguments: Sequence[str], commands: Menu | None = None) -> int:
    """Run the program in this process, and return its exit code."""
    options = CommonOptions()
    try:
        with interrupts.allowed():
            called = parse(arguments, commands or COMMANDS, options)
            return _execute(*called, options, arguments) if called else 0
    except BaseException as error:  # a model that calls sys.exit(0) has not passed the gate
        # A usage error can stop the parser before it gets to --json.
        return failures.report(error, "--json" in arguments, options)


def _execute(
    command: Command, given: dict[str, Any], options: CommonOptions, arguments: Sequence[str]
) -> int:
    started = time.time()
    _drop_unused(options, command)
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
        interrupts.check()  # one that was swallowed may have passed for a broken run
        if options.out:
            saving.save(options.out, result, arguments, started, context.run_log)
        if options.save_runs and not (context.run_log and context.run_log.count):
            _warn(f"{command.name} had no runs for --save-runs to save")
    if options.json:
        strict_json.print_document(result)
    else:
        from balance_lab.views.console import make_console
        from balance_lab.views.show import show

        show(with_whole_commands(result, options), make_console())
    return command.exit_code(result)


def _drop_unused(options: CommonOptions, command: Command) -> None:
    """A script may give every command the same options, so only a lost what-if is an error."""
    unused = {
        flag: field
        for flag, field in common_flags().items()
        if flag in command.ignores and options.has(field)
    }
    if "--set" in unused:
        raise BalanceLabError(f"{command.name} takes no what-if", hint="Leave out --set.")
    if unused:
        _warn(f"{command.name} does not use {', '.join(unused)}")
    for field in unused.values():
        setattr(options, field, getattr(CommonOptions(), field))


def _warn(message: str) -> None:
    from balance_lab.views.console import warn

    warn(message)
