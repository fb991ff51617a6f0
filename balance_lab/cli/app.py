"""Builds the typer program from the files in commands/."""

import dataclasses
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from balance_lab import __version__
from balance_lab.cli import commands
from balance_lab.cli.frame import Command, Group
from balance_lab.cli.options import CommonOptions

SUMMARY = "Tells you whether your Godot 4 game is balanced, and fixes it when it is not."
_PREFIX = "common_"  # keeps the common options apart from a command's own parameters


def find_commands() -> list[Command]:
    found = []
    for entry in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{entry.name}")
        found += [item for item in vars(module).values() if isinstance(item, Command)]
    return list(dict.fromkeys(found))


def build_app(
    found: Iterable[Command], options: CommonOptions, run: Callable[[Command, dict[str, Any]], int]
) -> typer.Typer:
    """Parsing gathers the common options into `options`, wherever they stand, then calls `run`."""
    ordered = sorted(found, key=lambda one: (list(Group).index(one.group), one.order, one.name))
    first_words = list(dict.fromkeys(one.name.split()[0] for one in ordered))

    class InTaskOrder(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            return first_words

    app = typer.Typer(
        cls=InTaskOrder,
        help=SUMMARY,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_with_common_options(_root, options, lambda _: 0))
    parents: dict[str, typer.Typer] = {"": app}
    for one in ordered:
        parent, _, name = one.name.rpartition(" ")
        if parent not in parents:
            parents[parent] = typer.Typer(help=_parent_help(parent, ordered))
            parents[parent].callback()(_with_common_options(_parent, options, lambda _: 0))
            app.add_typer(parents[parent], name=parent, rich_help_panel=one.group.value)
        callback = _with_common_options(one.function, options, lambda own, one=one: run(one, own))
        parents[parent].command(name, rich_help_panel=one.group.value)(callback)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"balance_lab {__version__}")
        raise typer.Exit


def _root(
    context: None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _parent(context: None) -> None:
    pass


def _parent_help(parent: str, found: list[Command]) -> str:
    """The docstring of the file that holds its sub-commands."""
    first = next(one for one in found if one.name.startswith(f"{parent} "))
    return inspect.getdoc(inspect.getmodule(first.function)) or ""


def _with_common_options(
    function: Callable[..., object], options: CommonOptions, run: Callable[..., int]
) -> Callable[..., int]:
    """A function with the parameters of `function` after its first, and the common options."""

    def callback(**given: Any) -> int:
        for field in dataclasses.fields(options):
            value = given.pop(_PREFIX + field.name)
            if isinstance(value, list):
                value = (getattr(options, field.name) or []) + value
            if value is not None and value is not False:
                setattr(options, field.name, value)
        return run(given)

    _, *own = inspect.signature(function).parameters.values()
    common = [
        parameter.replace(name=_PREFIX + parameter.name, kind=parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(CommonOptions).parameters.values()
    ]
    callback.__signature__ = inspect.Signature(own + common)  # type: ignore[attr-defined]
    callback.__annotations__ = {one.name: one.annotation for one in own + common}
    callback.__doc__ = function.__doc__
    return callback
