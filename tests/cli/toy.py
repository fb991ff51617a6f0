"""Commands that exercise the frame. Run as a module, it is the program with these commands."""

import ctypes
import errno
import signal
import sys
import time
from unittest.mock import patch

from balance_lab.cli import main
from balance_lab.errors import RunError
from balance_lab.jobs.command import Command, Parameter
from balance_lab.jobs.table import COMMANDS, GAME_OPTIONS, LEVELS, PLAY, RUNS
from balance_lab.notices import notice
from tests.cli.running import balance_lab

DOUBT = notice("EDIT_NOT_READ", "a doubt")


def echo(lab, levels=(), runs=None):
    print("noise from a model")
    options = {"seed": lab.seed, "jobs": lab.workspace.jobs, "set": lab.asked_overrides}
    return {"command": "toy echo", "levels": levels, "runs": runs, **options}


def fail(how):
    raise {
        "run": RunError("it broke", file="bot.gd", line=3),
        "bug": KeyError("oops"),
        "exit": SystemExit(0),
        "socket": BrokenPipeError(errno.EPIPE, "Broken pipe"),
    }[how]


def doubt(lab, how):
    lab.notify(DOUBT)
    if how == "fail":
        raise RunError("it broke")
    if how == "go-on":
        time.sleep(60)
    return {"command": "doubt", "notices": [] if how == "forget" else [DOUBT]}


def wait(lab):
    lab.workspace.close = lambda: print("closed", file=sys.stderr)
    with lab.monitor.task("Waiting", 10):
        print("ready", file=sys.stderr, flush=True)
        time.sleep(60)


def swallow(how):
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


def _row(name, *parameters, **more):
    return {
        name: Command(name, PLAY, "A toy.", parameters, f"{__name__}:{name.split()[-1]}", **more)
    }


HOW = Parameter("how", "HOW", "What to do.")
TOYS = (
    _row("toy echo", LEVELS, RUNS, exit_code=lambda result: int(result["runs"] == 13))
    | _row("fail", HOW, ignores=GAME_OPTIONS)
    | _row("doubt", HOW)
    | _row("wait")
    | _row("swallow", HOW)
)


def _show(result, console):
    for text in [*result.get("levels", ()), *(one["message"] for one in result.get("notices", ()))]:
        console.print(text)


def toy(line, *more):
    with patch.dict(COMMANDS, TOYS), patch("balance_lab.views.show.show", _show):
        return balance_lab(*line.split(), *more)


if __name__ == "__main__":
    with patch.dict(COMMANDS, TOYS), patch("balance_lab.views.show.show", _show):
        main.main()
