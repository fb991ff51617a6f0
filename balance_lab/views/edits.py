"""The terminal view of `set` and `params import`: each edit, then the diff."""

from rich.console import Console

from balance_lab.editing.set_values import SetResult
from balance_lab.views.console import plain
from balance_lab.views.values import shown
from balance_lab.views.wording import count

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def show(result: SetResult, console: Console) -> None:
    if not result["diff"]:
        console.print("Nothing to change: the game already has these values.")
        return
    show_diff(result["diff"], console)
    console.print()
    for edit in result["edits"]:
        line = f"{edit['address']}: {shown(edit['old'])} -> {shown(edit['new'])}"
        console.print(plain(line, "bold"), soft_wrap=True)
        for note in edit["notes"]:
            console.print(plain(f"  {note}", "yellow"), soft_wrap=True)
    changes = count(len(result["edits"]), "change")
    console.print(f"Wrote {changes}." if result["written"] else f"Add --write to save {changes}.")


def show_diff(diff: str, console: Console) -> None:
    for line in diff.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        console.print(plain(line, _STYLES.get(line[:1], "")), soft_wrap=True)
