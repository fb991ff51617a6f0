"""Makes the replay commands in a result fit to paste into the user's shell.

A result holds no path of this machine, so `--project` and `--godot` are added only when printing.
"""

import re
import shlex
from typing import Any

from balance_lab.jobs.request import Request
from balance_lab.shell import shell_word

_COMMAND = re.compile(r"^balance_lab replay .*", re.MULTILINE)


def with_whole_commands(value: Any, request: Request) -> Any:
    """A copy of a result, or of a text, with each such line completed."""
    if isinstance(value, dict):
        return {key: with_whole_commands(item, request) for key, item in value.items()}
    if isinstance(value, list):
        return [with_whole_commands(item, request) for item in value]
    if isinstance(value, str) and "balance_lab replay" in value:
        return _COMMAND.sub(lambda found: _whole(found[0], request), value)
    return value


def _whole(command: str, request: Request) -> str:
    try:
        words = shlex.split(command)
    except ValueError:  # a game's own text, which only begins as a command does
        return command
    for flag, given in (("--project", request.project), ("--godot", request.godot)):
        if given:
            words += [flag, str(given)]
    return " ".join(map(shell_word, words))
