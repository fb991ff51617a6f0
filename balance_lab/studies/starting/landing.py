"""Creates a set of new files: all of them or none, and never over another."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from balance_lab.errors import BalanceLabError


def create_all(root: Path, files: Mapping[str, bytes], hint: str) -> None:
    """`hint` says what to do about a file that is in the way."""
    for name in files:
        if os.path.lexists(root / name):
            message = "already exists, so nothing was written"
            raise BalanceLabError(message, file=str(root / name), hint=hint)
    made: list[Path] = []
    path = root
    try:
        for name, content in files.items():
            path = root / name
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir()
                    made.append(folder)
            # "x" also refuses a file that has appeared since the check above.
            with path.open("xb") as file:
                made.append(path)
                file.write(content)
    except BaseException as error:
        for one in reversed(made):
            with suppress(OSError):
                one.rmdir() if one.is_dir() else one.unlink()
        if not isinstance(error, OSError):
            raise
        message = f"cannot be created ({error.strerror}), so nothing was written"
        raise BalanceLabError(message, file=str(path)) from None
