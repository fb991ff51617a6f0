"""Each check of the gate, and what to do about those that failed."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from balance_lab.studies.gate.result import GateResult
from balance_lab.views.console import plain
from balance_lab.views.gate_wording import STATUS_WORDS, capped, change_line, headline
from balance_lab.views.wording import LIMITS_LINE, count, provenance, what_if_lines

MAX_LINES = 20

_STYLES = {"passed": "green", "failed": "bold red", "skipped": "dim", "not_run": "yellow"}


def show(result: GateResult, console: Console) -> None:
    for line in what_if_lines(result):
        console.print(line)
    listing = Table.grid("", "", "", padding=(0, 2))
    listing.columns[-1].overflow = "fold"
    for check in result["checks"]:
        status = plain(STATUS_WORDS[check["status"]], _STYLES[check["status"]])
        listing.add_row(status, plain(check["name"], "bold"), plain(check["summary"]))
    console.print(listing)

    for check in result["checks"]:
        if check["findings"] or check["advice"]:
            _section(console, check["name"], check["findings"], _STYLES[check["status"]])
        if check["advice"]:
            advice = plain(f"What to do: {check['advice']}", "cyan")
            console.print(Padding(advice, (0, 0, 0, 2), expand=False))
    if since := result.get("snapshot"):
        changes = [*map(change_line, since["changed_values"]), *since["changed_files"]]
        changes += ["the model"] if since["model_changed"] else []
        if changes:
            _section(console, "Changed since the snapshot", changes, "bold")

    console.print(plain(f"\n{headline(result)}.", "bold green" if result["passed"] else "bold red"))
    warnings = len(result["warnings"]) + sum(len(cell["warnings"]) for cell in result["cells"])
    if warnings:
        console.print(f"{count(warnings, 'warning')} did not count against it. --json lists each.")
    played = f"{count(result['total_runs'], 'run')}, {provenance(result)}."
    console.print(plain(f"{played}\n{LIMITS_LINE}", "dim"))


def _section(console: Console, title: str, lines: list[str], style: str) -> None:
    console.print(plain(f"\n{title}", style))
    for line in capped(lines, MAX_LINES):
        # Never folded, so that an address or a command can be copied.
        console.print(plain("  " + line.replace("\n", "\n    ")), soft_wrap=True)
