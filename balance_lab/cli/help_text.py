"""What `--help` prints. It is plain text, which every console shows and which needs no rich."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from balance_lab.jobs.command import Command, Parameter
from balance_lab.jobs.request import COMMON_OPTIONS
from balance_lab.jobs.table import COMMANDS

SUMMARY = "Tells you whether your Godot 4 game is balanced, and fixes it when it is not."
EXIT_CODES = "Exit codes: 0 done, 1 a check did not pass, 2 bad input, 3 a run broke."


def write_menu(formatter: Any, first: str, own: Sequence[Parameter]) -> None:
    """The help of the program, or of the commands that begin with `first`, such as `params`."""
    listed = [one for one in COMMANDS.values() if first in ("", one.name.split()[0])]
    _write(formatter, f"{first} COMMAND".lstrip(), SUMMARY, [*own, *COMMON_OPTIONS], listed)
    formatter.write_paragraph()
    formatter.write_text(f"'balance_lab COMMAND --help' describes a command.\n\n{EXIT_CODES}")


def write_command(formatter: Any, command: Command) -> None:
    usage = " ".join([command.name, *(one.usage for one in command.parameters if not one.flag)])
    common = [one for one in COMMON_OPTIONS if one.flag not in command.ignores]
    _write(formatter, usage, command.help, [*command.parameters, *common])


def _write(
    formatter: Any,
    usage: str,
    text: str,
    parameters: Sequence[Parameter],
    commands: Sequence[Command] = (),
) -> None:
    sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for command in commands:
        sections[command.group].append((command.name, command.help.split("\n\n")[0]))
    sections |= {"Arguments": [], "Options": []}
    for one in parameters:
        about = f"{one.help} Default: {one.default}." if one.default else one.help
        if one.flag:
            sections[one.heading].append((one.usage, about))
        else:
            sections["Arguments"].append((one.usage.strip("[]."), about))
    formatter.write(f"Usage: balance_lab {usage} [OPTIONS]\n\n")
    formatter.write_text(text)
    width = max(len(term) for rows in sections.values() for term, _ in rows)
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl([(term.ljust(width), about) for term, about in rows])
