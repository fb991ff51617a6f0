"""Commands that exercise the frame. Run as a module, it is the program with these commands."""

import ctypes
import errno
import signal
import sys
import time

from balance_lab.cli import main, program
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import GAME_OPTIONS, Levels, Runs
from balance_lab.errors import RunError
from balance_lab.views.blocks import Prose, View
from balance_lab.views.present import PRESENTERS


def present(result):
    return View(conclusion=[Prose(level) for level in result["levels"]])


PRESENTERS["toy echo"] = "tests.cli.toy:present"


@command("toy echo", exit_code=lambda result: int(result["runs"] == 13))
def echo(context: Context, levels: Levels = None, runs: Runs = None):
    """Give back the options."""
    print("noise from a model")
    lab = context.lab
    options = {"seed": lab.seed, "jobs": lab.workspace.jobs, "set": context.options.assignments}
    return {"command": "toy echo", "levels": levels or [], "runs": runs, **options}


@command("fail", ignores=GAME_OPTIONS)
def fail(context: Context, how: str):
    """Raise an error."""
    raise {
        "run": RunError("it broke", file="bot.gd", line=3),
        "bug": KeyError("oops"),
        "exit": SystemExit(0),
        "socket": BrokenPipeError(errno.EPIPE, "Broken pipe"),
    }[how]


@command("wait")
def wait(context: Context):
    """Wait to be stopped."""
    context.lab.workspace.close = lambda: print("closed", file=sys.stderr)
    with context.lab.monitor.task("Waiting", 10):
        print("ready", file=sys.stderr, flush=True)
        time.sleep(60)


@command("swallow")
def swallow(context: Context, how: str):
    """Be interrupted where Python does not pass it on."""
    if how == "callback":  # as LLVM calls numba
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
        for _ in range(6000):
            time.sleep(0.01)
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        if how == "import":
            raise ImportError("numpy's C extensions failed") from None
    return {"command": "swallow"}


COMMANDS = {"Set up and read": [wait, swallow], "Play": [echo], "Trust": [fail]}

if __name__ == "__main__":
    program.COMMANDS = COMMANDS
    main.main()
