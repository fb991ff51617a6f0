"""Runs one command, prints its result, and turns every failure into an exit code."""

import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stdout

from balance_lab.cli.parsing import parse
from balance_lab.cli.replay_commands import with_whole_commands
from balance_lab.cli.terminal_monitor import TerminalMonitor
from balance_lab.jobs import interrupts
from balance_lab.jobs.failures import error_document, explain
from balance_lab.jobs.request import Request
from balance_lab.jobs.session import Session, without_unused
from balance_lab.jobs.table import COMMANDS
from balance_lab.results import strict_json


def run(words: Sequence[str]) -> int:
    """Run the program in this process, and return its exit code."""
    as_json = "--json" in words  # a usage error can stop the parser before it gets there
    monitor = TerminalMonitor(holds_notices=not as_json)
    request = None
    try:
        with interrupts.allowed():
            request = parse(words)
            return _execute(request, monitor) if request else 0
    except BaseException as raised:  # a model that calls sys.exit(0) has not passed the gate
        from balance_lab.views.console import printable

        monitor.release_notices()
        error = explain(raised)
        text = f"error: {error}"
        print(printable(with_whole_commands(text, request) if request else text), file=sys.stderr)
        if as_json:
            strict_json.print_document(error_document(error, monitor.notices))
        return error.exit_code


def _execute(request: Request, monitor: TerminalMonitor) -> int:
    if request.command == "serve":  # it has no result, and makes requests of its own
        from balance_lab.workbench.server import serve

        serve(without_unused(request.checked(), COMMANDS["serve"], monitor), **request.arguments)
        return 0
    # A model that prints must not spoil the document.
    printed_to = sys.stderr if request.json else sys.stdout
    with redirect_stdout(printed_to), closing(Session(single_use=True)) as session:
        result = session.run(request, monitor)
    monitor.release_notices(but=result.get("notices", ()))
    if request.json:
        strict_json.print_document(result)
    else:
        from balance_lab.views.console import make_console
        from balance_lab.views.show import show

        show(with_whole_commands(result, request), make_console())
    return COMMANDS[request.command].exit_code(result)
