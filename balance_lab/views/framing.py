"""The first and last lines of a view of played runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS
from balance_lab.views.console import plain
from balance_lab.views.wording import LIMITS_LINE, count, provenance, what_if_lines

if TYPE_CHECKING:
    from balance_lab.lab.documents import PlayHeader

RULES = {
    "search": "Search rule: OK when the interval overlaps the band. "
    f"Sign-off takes --runs {SIGNOFF_MIN_RUNS}.",
    "signoff": "Sign-off rule: OK when the interval lies inside the band.",
}


def show_heading(title: str, result: "PlayHeader", console: Console) -> None:
    console.print(Text.assemble(plain(title, "bold"), f" ({provenance(result)})"))
    for line in what_if_lines(result):
        console.print(line, soft_wrap=True)


def show_limits(defaults_used: Sequence[str], console: Console) -> None:
    if defaults_used:
        values = count(len(defaults_used), "value")
        message = f"(default!) {values} came from the plan or model, not the game: see inspect."
        console.print(plain(message, "yellow"))
    console.print(plain(LIMITS_LINE, "dim"))
