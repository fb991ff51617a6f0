"""What `--help` prints. It is plain text, which every console shows and which needs no rich."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from balance_lab.cli.frame import Command, Menu

SUMMARY = "Tells you whether your Godot 4 game is balanced, and fixes it when it is not."
EXIT_CODES = "Exit codes: 0 done, 1 a check did not pass, 2 bad input, 3 a run broke."


def write_menu(formatter: Any, context: Any, menu: Menu) -> None:
    """The help of the program, or of a word such as `params` that begins several commands."""
    first = context.command_path.split()[1:]
    groups = {
        heading: [
            (one.name, _description(one).split("\n\n")[0])
            for one in commands
            if one.name.split()[: len(first)] == first
        ]
        for heading, commands in menu.items()
    }
    usage = f"{context.command_path} COMMAND [OPTIONS]"
    _write(formatter, usage, SUMMARY, groups | _parameters(context, ()))
    formatter.write_paragraph()
    formatter.write_text(f"'balance_lab COMMAND --help' describes a command.\n\n{EXIT_CODES}")


def write_command(formatter: Any, context: Any, command: Command) -> None:
    arguments = [one.metavar for one in context.command.params if one.param_type_name == "argument"]
    usage = " ".join([context.command_path, *arguments, "[OPTIONS]"])
    _write(formatter, usage, _description(command), _parameters(context, command.ignores))


def _description(command: Command) -> str:
    return inspect.getdoc(command.function) or ""


def _parameters(context: Any, hidden: Collection[str]) -> dict[str, list[tuple[str, str]]]:
    sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
    for one in context.command.params:
        text = one.help or ""
        if one.default is not None and one.default is not False:
            text += f" Default: {one.default}."
        if one.param_type_name == "argument":
            sections["Arguments"].append((one.metavar.strip("[]."), text))
        elif one.opts[0] not in hidden:
            term = f"{one.opts[0]} {one.metavar or ''}".strip()
            sections.setdefault(one.rich_help_panel or "Options", []).append((term, text))
    return sections


def _write(
    formatter: Any, usage: str, text: str, sections: Mapping[str, Sequence[tuple[str, str]]]
) -> None:
    formatter.write(f"Usage: {usage}\n\n")
    formatter.write_text(text)
    width = max(len(term) for rows in sections.values() for term, _ in rows)
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl([(term.ljust(width), about) for term, about in rows])
