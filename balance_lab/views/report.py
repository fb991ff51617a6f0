"""The terminal view of `report`: the answer, what was left out, and where the page is."""

from rich.console import Console

from balance_lab.views.console import plain
from balance_lab.views.page.building import ReportResult
from balance_lab.views.wording import count


def show(result: ReportResult, console: Console) -> None:
    console.print(plain(result["answer"], "bold"))
    for source in result["sources"]:
        if "reason" in source:
            message = f"warning: {source['file']} was left out: {source['reason']}"
            console.print(plain(message, "yellow"))
    if result["mixed_games"]:
        message = (
            "warning: the results are of different versions of the game or model. See the page"
        )
        console.print(plain(message, "yellow"))
    shown = count(sum(source["status"] == "shown" for source in result["sources"]), "result")
    made = f"{count(len(result['sections']), 'section')} from {shown}"
    console.print(plain(f"Wrote {result['file']}: {made}."), soft_wrap=True)
