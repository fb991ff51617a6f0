"""The runs that broke or timed out, as a compiler would list its errors."""

from collections.abc import Sequence

from rich.console import Console

from balance_lab.errors import BalanceLabError
from balance_lab.sampling.documents import Trouble
from balance_lab.sampling.unfinished import Unfinished
from balance_lab.views.console import plain
from balance_lab.views.wording import count

MAX_SHOWN = 10


def show_unfinished(entries: Sequence[Unfinished | Trouble], console: Console) -> None:
    for entry in entries[:MAX_SHOWN]:
        what = "broke" if entry["status"] == "broken" else "timed out"
        first = ":" if entry["count"] == 1 else ". The first:"
        error = BalanceLabError(entry["message"], file=entry.get("file"), line=entry.get("line"))
        console.print(plain(f"\n{count(entry['count'], 'run')} {what}{first}", "bold red"))
        console.print(plain(f"  {error}"))
        if "replay" in entry:  # never folded, so that it can be copied
            console.print(plain(f"  {entry['replay']}", "cyan"), soft_wrap=True)
    if len(entries) > MAX_SHOWN:
        console.print(f"\n--json lists {count(len(entries) - MAX_SHOWN, 'more fault')}.")
