"""The terminal view of `inspect`."""

from collections.abc import Iterable, Mapping

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from balance_lab.editing.inspect import InspectedValue, InspectResult
from balance_lab.views.console import plain
from balance_lab.views.fallbacks import find_gaps, show_gaps
from balance_lab.views.survey import show_survey
from balance_lab.views.values import shown
from balance_lab.views.wording import count

_MARKS = {
    "file": ("", ""),
    "inherited": ("inherited", "dim"),
    "script_default": ("script default", "dim"),
    "fallback": ("(default!)", "bold yellow"),
    "unknown": ("", "yellow"),
}
_MAX_PROBLEMS = 10
_VALUE_WIDTH = 40


def show(result: InspectResult, console: Console) -> None:
    values = {value["address"]: value for value in result["values"]}
    is_survey = result["scope"] == "survey"
    if result["scope"] == "plan":
        _plan(result, values, console)
    elif is_survey:
        show_survey(result, values, console)
    else:
        _named(result, console)
    _problems(result, console, _MAX_PROBLEMS if is_survey else None)


def _named(result: InspectResult, console: Console) -> None:
    _lines(((value["address"], value) for value in result["values"]), console)
    if result["formulas"]:
        console.print(plain("\nFormulas", "bold"))
    for formula in result["formulas"]:
        line = plain(f"{formula['address']}  ", "cyan") + plain(formula["text"])
        console.print(line, soft_wrap=True)
    for shared in result["shared"]:
        users = ", ".join(shared["users"])
        console.print(plain(f"{shared['resource']} is shared by {users}", "yellow"), soft_wrap=True)
    if not result["values"] and not result["formulas"]:
        console.print("It holds no values.")


def _plan(result: InspectResult, values: Mapping[str, InspectedValue], console: Console) -> None:
    gaps = find_gaps(result, values)
    seen = {address for gap in gaps for address in gap.addresses}

    def section(title: str, fields: Mapping[str, str]) -> None:
        # What one row reaches in another is listed there.
        fresh = {name: address for name, address in fields.items() if address not in seen}
        seen.update(fields.values())
        console.print(plain(title, "bold"), soft_wrap=True)
        _lines(((f"  {name}", values[address]) for name, address in fresh.items()), console)
        console.print()

    rows = [
        (f"{name}.{key}", row)
        for name, table in result["catalogs"].items()
        for key, row in table.items()
    ]
    owners = {row["address"] for _, row in rows}
    for name, row in rows:
        own = {
            field: address
            for field, address in row["fields"].items()
            if not _is_another_rows(values[address], row["address"], owners)
        }
        section(f"{name}  {row['address']}", own)
    if result["params"]:
        section("params", result["params"])
    for formula in result["formulas"]:
        title = f"formula {formula.get('name')}  {formula['address']}\n  {formula['text']}"
        section(title, formula.get("coefficients", {}))
    show_gaps(gaps, console)
    if rest := {address: address for address in result["defaults_used"] if address not in seen}:
        section("supplied by the model", rest)
    summary = f"{count(len(values), 'value')}, hash {result['game_data_hash'][:12]}."
    if used := len(result["defaults_used"]):
        console.print(
            plain(f"{summary} {used} marked (default!) did not come from the game.", "yellow")
        )
    else:
        console.print(f"{summary} All come from the game.")


def _is_another_rows(value: InspectedValue, row: str, rows: set[str]) -> bool:
    return value["file"] != row and value["file"] in rows


def _lines(entries: Iterable[tuple[str, InspectedValue]], console: Console) -> None:
    """Aligned, but never wrapped or cut, so that an address can be pasted."""
    cells = [(name, _value(value), value) for name, value in entries]
    names = min(max((cell_len(name) for name, _, _ in cells), default=0), 70)
    width = min(max((cell_len(text) for _, text, _ in cells), default=0), 14)
    lines = []
    for name, text, value in cells:
        mark, style = _MARKS[value["origin"]]
        line = plain(f"{_padded(name, names)}  {_padded(text, width)}  ")
        line += plain(f"{value['file'].removeprefix('res://')}:{value['line']}", "dim")
        if note := value.get("reason", mark):
            line += plain(f"  {note}", style)
        if "warning" in value:
            line += plain(f"  {value['warning']}", "yellow")
        lines.append(line)
    if lines:
        console.print(Text("\n").join(lines), soft_wrap=True)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _value(value: InspectedValue) -> str:
    text = shown(value["value"])
    if cell_len(text) > _VALUE_WIDTH:
        return set_cell_size(text, _VALUE_WIDTH - 4) + '..."'
    return f"{text} ({value['label']})" if "label" in value else text


def _problems(result: InspectResult, console: Console, limit: int | None) -> None:
    problems = result["problems"]
    if problems:
        console.print(plain(f"\n{count(len(problems), 'problem')}", "bold yellow"))
    places: dict[str, list[str]] = {}
    for problem in problems:
        place = f"{problem['file']}:{problem['line']}" if problem["line"] else problem["file"]
        places.setdefault(problem["message"], []).append(place)
    for message, where in list(places.items())[:limit]:
        others = f" (and {count(len(where) - 1, 'other')})" if limit and where[1:] else ""
        for place in where[:1] if limit else where:
            console.print(f"  {place}{others}: {message}", soft_wrap=True)
    if limit and len(places) > limit:
        console.print(plain("  and more: --json lists all", "dim"))
