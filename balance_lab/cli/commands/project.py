from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import GAME_OPTIONS, PLAY_OPTIONS, argument
from balance_lab.errors import BalanceLabError

Archive = Annotated[Path, argument("ARCHIVE", "The .zip file.")]


def _exit_code(result: Mapping[str, Any]) -> int:
    return 0 if result["passed"] else BalanceLabError.exit_code


@command("project pack", ignores=("--set", *PLAY_OPTIONS))
def pack(
    context: Context,
    archive: Archive,
    more: Annotated[list[Path] | None, argument("[PATH]...", "More files or folders.")] = None,
) -> Mapping[str, Any]:
    """Put the plan, bot, model and results in one archive, to hand on."""
    from balance_lab.results.archive.packing import pack_project

    return pack_project(context.lab, archive, *more or ())


@command("project unpack", exit_code=_exit_code, ignores=GAME_OPTIONS)
def unpack(
    context: Context,
    archive: Archive,
    folder: Annotated[Path, argument("DIR", "Where its files go.")],
) -> Mapping[str, Any]:
    """Check an archive, and unpack it if nothing is wrong. No file is replaced."""
    from balance_lab.results.archive.unpacking import unpack_archive

    return unpack_archive(archive, folder)


@command("project check", exit_code=_exit_code, ignores=GAME_OPTIONS)
def check(context: Context, archive: Archive) -> Mapping[str, Any]:
    """List every fault of an archive."""
    from balance_lab.results.archive.unpacking import check_archive

    return check_archive(archive)
