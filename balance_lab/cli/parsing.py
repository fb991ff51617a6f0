"""Reads the command line with typer."""

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, TypeAlias

import typer
from typer.core import TyperCommand, TyperGroup

from balance_lab import __version__
from balance_lab.cli import help_text
from balance_lab.cli.frame import Command, Menu
from balance_lab.cli.options import CommonOptions, switch
from balance_lab.errors import BalanceLabError, suggest

Call: TypeAlias = tuple[Command, dict[str, Any]]  # with the arguments of its function

_PREFIX = "common_"  # keeps the common options apart from a command's own parameters


def parse(arguments: Sequence[str], menu: Menu, options: CommonOptions) -> Call | None:
    """Gathers the common options into `options`, wherever they stand. None after help is shown."""
    commands = {one.name: one for group in menu.values() for one in group}
    calls: list[Call] = []

    class Parent(TyperGroup):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            help_text.write_menu(formatter, ctx, menu)

        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            if args[0] not in self.commands:
                typed = " ".join([*ctx.command_path.split()[1:], args[0]])
                hint = f"{suggest(typed, commands)} See 'balance_lab --help'."
                raise BalanceLabError(f"unknown command '{typed}'", hint=hint)
            return super().resolve_command(ctx, args)

    class Leaf(TyperCommand):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            help_text.write_command(formatter, ctx, commands[ctx.command_path.split(" ", 1)[1]])

    def parent(function: Callable[..., None]) -> typer.Typer:
        return typer.Typer(
            cls=Parent,
            callback=_with_common_options(function, options, lambda given: None),
            add_completion=False,
            context_settings={"help_option_names": ["-h", "--help"]},
        )

    def note(command: Command, given: dict[str, Any]) -> None:
        calls.append((command, given))

    parents = {"": parent(_root)}
    for one in commands.values():
        # Typer takes as long to build every command as Python does to start.
        if one.name.split()[0] not in arguments:
            continue
        first, _, name = one.name.rpartition(" ")
        if first not in parents:
            parents[first] = parent(lambda context: None)
            parents[""].add_typer(parents[first], name=first)
        callback = _with_common_options(one.function, options, partial(note, one))
        parents[first].command(name, cls=Leaf)(callback)
    program = typer.main.get_command(parents[""])
    program.main(list(arguments) or ["--help"], prog_name="balance_lab", standalone_mode=False)
    return calls[0] if calls else None


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"balance_lab {__version__}")
        raise typer.Exit


def _root(
    context: None,
    version: Annotated[
        bool, switch("--version", "Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _with_common_options(
    function: Callable[..., object], options: CommonOptions, take: Callable[[dict[str, Any]], None]
) -> Callable[..., None]:
    """A function with the parameters of `function` after its first, and the common options."""

    def callback(**given: Any) -> None:
        for field in dataclasses.fields(options):
            value = given.pop(_PREFIX + field.name)
            if isinstance(value, list):
                value = (getattr(options, field.name) or []) + value
            if value is not None and value is not False:
                setattr(options, field.name, value)
        take(given)

    _, *own = inspect.signature(function).parameters.values()
    common = [
        parameter.replace(name=_PREFIX + parameter.name, kind=parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(CommonOptions).parameters.values()
    ]
    callback.__signature__ = inspect.Signature(own + common)  # type: ignore[attr-defined]
    callback.__annotations__ = {one.name: one.annotation for one in own + common}
    return callback
