"""Commands that exercise the frame. Run as a module, it is the program with these commands."""

import sys
import time
from types import SimpleNamespace

from balance_lab.cli import main
from balance_lab.cli.frame import Context, Group, command
from balance_lab.cli.options import Levels, Runs
from balance_lab.errors import RunError


def show(result, console):
    for level in result["levels"]:
        console.print(level)


sys.modules["balance_lab.views.toy"] = SimpleNamespace(show=show)


@command("toy echo", Group.PLAY, view="toy", exit_code=lambda result: int(result["runs"] == 13))
def echo(context: Context, levels: Levels = None, runs: Runs = None):
    """Give back the options."""
    print("noise from a model")
    lab = context.lab
    options = {"seed": lab.seed, "jobs": lab.jobs, "set": context.options.assignments}
    return {"command": "toy echo", "levels": levels or [], "runs": runs, **options}


@command("fail", Group.TRUST)
def fail(context: Context, how: str):
    """Raise an error."""
    raise RunError("it broke", file="bot.gd", line=3) if how == "run" else KeyError("oops")


@command("wait", Group.READ)
def wait(context: Context):
    """Wait to be stopped."""
    context.lab.close = lambda: print("closed", file=sys.stderr)
    with context.lab.progress.task("Waiting", 10):
        print("ready", file=sys.stderr, flush=True)
        time.sleep(60)


COMMANDS = [echo, fail, wait]

if __name__ == "__main__":
    main.find_commands = lambda: COMMANDS
    main.main()
