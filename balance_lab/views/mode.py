"""The result of `mode`: that of `simulate`, under the mode's name."""

from rich.console import Console

from balance_lab.studies.mode.study import ModeResult
from balance_lab.views import simulate
from balance_lab.views.console import plain


def show(result: ModeResult, console: Console) -> None:
    ending = "" if result["has_wins"] else ", which has no win"
    console.print(plain(f"Mode {result['mode']}{ending}", "bold"))
    simulate.show(result, console)
    if not any("verdict" in cell for cell in result["cells"]):
        console.print(f'To judge it, add a [[target]] with mode = "{result["mode"]}".')
