"""Reads the command line into a request, with typer."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from balance_lab import __version__
from balance_lab.cli import help_text
from balance_lab.errors import BalanceLabError, suggest
from balance_lab.jobs.command import Parameter
from balance_lab.jobs.request import COMMON_OPTIONS, Request
from balance_lab.jobs.table import COMMANDS

_PREFIX = "common_"  # keeps the common options apart from a command's own parameters
_VERSION = Parameter("version", "--version", "Show the version.", bool, False)


class _Parent(TyperGroup):
    """The program, or a word such as `params` that begins several commands."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        help_text.write_menu(formatter, _name(ctx), [] if ctx.parent else [_VERSION])

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            typed = f"{_name(ctx)} {args[0]}".lstrip()
            hint = f"{suggest(typed, COMMANDS)} See 'balance_lab --help'."
            raise BalanceLabError(f"unknown command '{typed}'", hint=hint)
        return super().resolve_command(ctx, args)


class _Leaf(TyperCommand):
    """A command of the table."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        help_text.write_command(formatter, COMMANDS[_name(ctx)])


def parse(words: Sequence[str]) -> Request | None:
    """None after the help or the version is shown."""
    options: dict[str, Any] = {}
    requests: list[Request] = []

    def callback(name: str, own: Sequence[Parameter]) -> Callable[..., None]:
        """A function whose signature declares the parameters. It is called for each word."""

        def take(**given: Any) -> None:
            for one in COMMON_OPTIONS:
                if (value := given.pop(_PREFIX + one.name)) != one.default:
                    options[one.name] = options.get(one.name, []) + value if one.repeats else value
            if name in COMMANDS:
                requests.append(Request(name, given, typed=words, **options))

        declared = [*map(_declare, own), *(_declare(one, _PREFIX) for one in COMMON_OPTIONS)]
        take.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
        take.__annotations__ = {one.name: one.annotation for one in declared}
        return take

    def parent(*own: Parameter) -> typer.Typer:
        settings = {"help_option_names": ["-h", "--help"]}
        return typer.Typer(
            cls=_Parent, callback=callback("", own), add_completion=False, context_settings=settings
        )

    parents = {"": parent(_VERSION)}
    for name, command in COMMANDS.items():
        # Typer takes as long to build every command as Python does to start.
        if name.split()[0] in words:
            first, _, last = name.rpartition(" ")
            if first not in parents:
                parents[first] = parent()
                parents[""].add_typer(parents[first], name=first)
            parents[first].command(last, cls=_Leaf)(callback(name, command.parameters))
    program = typer.main.get_command(parents[""])
    try:
        program.main(list(words) or ["--help"], prog_name="balance_lab", standalone_mode=False)
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "balance_lab")
        said = error.format_message().removesuffix(".")
        raise BalanceLabError(said[:1].lower() + said[1:], hint=f"See '{path} --help'.") from error
    return requests[0] if requests else None


def _name(context: Any) -> str:
    return " ".join(context.command_path.split()[1:])


def _declare(one: Parameter, prefix: str = "") -> inspect.Parameter:
    low, high = one.limits or (None, None)
    if one is _VERSION:
        kind = typer.Option(one.usage, callback=_show_version, is_eager=True)
    elif one.flag:
        kind = typer.Option(one.flag, min=low, max=high)
    else:
        kind = typer.Argument(metavar=one.usage)
    return inspect.Parameter(
        prefix + one.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if one.required else one.default,
        annotation=Annotated[one.type, kind],
    )


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"balance_lab {__version__}")
        raise typer.Exit
