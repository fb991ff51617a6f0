"""The terminal view of `compare`: the targets, other measures that moved, and changed verdicts."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from balance_lab.studies.compare.documents import ComparedCell, CompareResult, Difference
from balance_lab.views import tuning_words as words
from balance_lab.views.console import plain, table
from balance_lab.views.unfinished import show_unfinished
from balance_lab.views.wording import LIMITS_LINE, count, provenance

MAX_CHANGES = 12
MAX_OTHERS = 10

Row = tuple[ComparedCell, Difference]


def show(result: CompareResult, console: Console) -> None:
    size = words.sample_size(result["runs"], result["cells"])
    title = f"From {result['before']} to {result['after']}: {size} in each game"
    console.print(plain(f"{title} ({provenance(result)})", "bold"))
    changes = result["changes"]
    words.print_lines(map(words.edit_line, changes[:MAX_CHANGES]), console, "cyan")
    if len(changes) > MAX_CHANGES:
        console.print(f"--json lists {count(len(changes) - MAX_CHANGES, 'more changed value')}.")
    moved = [cell for cell in result["cells"] if cell["runs_changed"]]
    rows = [(cell, measure) for cell in moved for measure in cell["measures"]]
    main = [row for row in rows if "band" in row[1] or row[1]["metric"] == "win_rate"]
    others = [row for row in rows if row[1]["significant"] and row not in main]
    others.sort(key=lambda row: -abs(row[1]["effect_size"] or 1e9))
    if main:
        console.print()
        console.print(_table(main, ""))
    if others:
        console.print()
        most = f", the largest {MAX_OTHERS} of {len(others)}" if len(others) > MAX_OTHERS else ""
        console.print(_table(others[:MAX_OTHERS], f"Other measures that moved{most}"))
    console.print()
    if rows:
        console.print("* more than noise, allowing for the number of tests.")
        console.print(
            "A percentage's change is in points. An effect of 0.2 is small, and 0.8 large."
        )
    if same := len(result["cells"]) - len(moved):
        console.print(f"No run changed in {count(same, 'cell')}.")
    if changes and result["cells"] and not moved:
        console.print(
            "These runs may never read what was changed: look for code that overwrites it, or "
            "that takes a copy before it is loaded."
        )
    if result["runner"] == "kernel" and result["before"] != "today":
        console.print(
            "Today's model played both, so it shows only changes to what the plan reads. "
            "--runner engine shows changes to the game's code too."
        )
    for side, labels in (("before", result["only_before"]), ("after", result["only_after"])):
        if labels:
            console.print(plain(f"Not compared, as they exist only {side}: {words.some(labels)}"))
    changed = result["verdict_changes"]
    said = count(len(changed), "verdict changes", "verdicts change") if changed else ""
    console.print(
        plain(f"\n{said or 'No verdict changes'} ({result['verdict_rule']} rule)", "bold")
    )
    for change in changed:
        noise = "" if change["significant"] else "  (the difference is within noise)"
        verdicts = words.verdict_change(change["before"], change["after"])
        console.print(Text.assemble(plain(f"  {change['label']}: "), verdicts, noise))
    show_unfinished(result["unfinished"], console)
    console.print(plain(f"\n{LIMITS_LINE}", "dim"))


def _table(rows: Sequence[Row], title: str) -> Table:
    figures = ("before", "after", "change", "95% interval", "effect")
    made = table("", *figures, title=title, right=figures)
    for cell, one in rows:
        effect = one["effect_size"]
        change = words.signed(one, one["difference"]) + ("*" if one["significant"] else " ")
        made.add_row(
            plain(f"{cell['label']}: {words.measure_name(one)}"),
            words.amount(one, one["before"]["value"]),
            words.amount(one, one["after"]["value"]),
            plain(change, "bold" if one["significant"] else ""),
            f"{words.signed(one, one['diff_ci_low'])} to {words.signed(one, one['diff_ci_high'])}",
            "-" if effect is None else f"{effect:+.2f}",
        )
    return made
