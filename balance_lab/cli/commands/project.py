"""Hand a plan, its bot, model and results to someone else, as one archive."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command
from balance_lab.errors import BalanceLabError

Archive = Annotated[Path, typer.Argument(help="The .zip file.")]


def _exit_code(result: Mapping[str, Any]) -> int:
    return 0 if result["passed"] else BalanceLabError.exit_code


@command("project pack", Group.SHARE, order=30, view="archive")
def pack(
    context: Context,
    archive: Archive,
    more: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="More files or folders.", show_default=False),
    ] = None,
) -> Mapping[str, Any]:
    """Pack the plan, its extractors, bot, model and saved results."""
    from balance_lab.results.archive.packing import pack_project

    return pack_project(context.lab, archive, *more or ())


@command("project unpack", Group.SHARE, order=31, view="archive", exit_code=_exit_code)
def unpack(
    context: Context,
    archive: Archive,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where its files go.")],
) -> Mapping[str, Any]:
    """Check an archive, and unpack it if nothing is wrong. No file is replaced."""
    from balance_lab.results.archive.unpacking import unpack_archive

    return unpack_archive(archive, folder)


@command("project check", Group.SHARE, order=32, view="archive", exit_code=_exit_code)
def check(context: Context, archive: Archive) -> Mapping[str, Any]:
    """List every fault of an archive."""
    from balance_lab.results.archive.unpacking import check_archive

    return check_archive(archive)
