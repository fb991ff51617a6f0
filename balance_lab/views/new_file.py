"""The file that a generator proposes, and what became of it."""

from typing import TYPE_CHECKING

from rich.console import Console

from balance_lab.views.console import plain
from balance_lab.views.edits import show_diff

if TYPE_CHECKING:
    from balance_lab.studies.new_file import NewFile


def show_new_file(file: "NewFile", written: bool, console: Console) -> None:
    show_diff(file["diff"], console)
    console.print()
    if written:
        console.print(plain(f"Wrote {file['path']}.", "bold green"))
    else:
        console.print(plain(f"Nothing was written. Add --write to save {file['path']}.", "bold"))
