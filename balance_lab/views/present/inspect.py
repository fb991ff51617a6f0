"""`inspect`: each value with its file and line."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from balance_lab.editing.inspect import InspectedValue, InspectResult
from balance_lab.format import counted
from balance_lab.views.blocks import Heading, Inline, Listing, Prose, Styled, Table, View
from balance_lab.views.present.caveats import located
from balance_lab.views.present.common import grouped, note, value_text
from balance_lab.views.present.fallbacks import add_gaps, find_gaps
from balance_lab.views.present.row_tables import MARKS, Values, add_tables
from balance_lab.views.present.survey import TABLE_LINES, add_survey

MAX_PROBLEMS = 4  # of a survey
MAX_LISTED = 80  # lines of a plan's catalogs, beyond which they are shown as tables
MAX_PARAMS = 24  # beside such tables
VALUE_WIDTH = 40

_MARKS = {
    "file": Styled(""),
    "inherited": Styled("inherited", "note"),
    "script_default": Styled("script default", "note"),
    "fallback": Styled("(default!)", "unsure"),
    "unknown": Styled("", "warning"),
}


def inspect(result: InspectResult) -> View:
    view, values = View(), {value["address"]: value for value in result["values"]}
    add = {"plan": _add_plan, "survey": add_survey}.get(result["scope"], _add_named)
    add(view, result, values)
    if problems := result["problems"]:
        lines, most = list(map(located, problems)), None
        if result["scope"] == "survey" and not result.get("in_full"):
            most, lines = MAX_PROBLEMS, []
            for first, *others in grouped(problems, lambda one: one["message"]).values():
                more = f" (and {counted(len(others), 'other')})" if others else ""
                lines.append(located(first) + more)
        title = Heading(Styled(counted(len(problems), "problem"), "unsure"))
        view.add(title, Listing(lines, most, verbatim=True))
    return view


def _add_named(view: View, result: InspectResult, values: Values) -> None:
    view.add(_table(values.items()))
    if formulas := [(Styled(one["address"], "code"), one["text"]) for one in result["formulas"]]:
        view.add(Heading("Formulas"), Table((), formulas, overflow="verbatim"))
    for shared in result["shared"]:
        text = f"{shared['resource']} is shared by {', '.join(shared['users'])}"
        view.add(Listing([Styled(text, "warning")], verbatim=True))
    if not values and not formulas:
        view.add(Prose("It holds no values."))


def _add_plan(view: View, result: InspectResult, values: Values) -> None:
    gaps = find_gaps(result, values)
    seen = {address for gap in gaps for address in gap.rows}

    def section(title: Inline, fields: Mapping[str, str], most: int | None = None) -> None:
        # What one row reaches in another is listed there.
        fresh = [(name, values[address]) for name, address in fields.items() if address not in seen]
        seen.update(fields.values())
        view.add(Heading(title), replace(_table(fresh), most=most))

    tables = result["catalogs"]
    rows = {f"{name}.{key}": row for name in tables for key, row in tables[name].items()}
    owners = {row["address"] for row in rows.values()}
    length = sum(2 + len(row["fields"]) for row in rows.values())
    is_brief = length + len(result["params"]) > MAX_LISTED and not result.get("in_full")
    if is_brief:
        add_tables(view, tables, values, TABLE_LINES)
    for name, row in () if is_brief else rows.items():
        own = {
            field: address
            for field, address in row["fields"].items()
            if values[address]["file"] == row["address"] or values[address]["file"] not in owners
        }
        section([f"{name}  ", Styled(row["address"], "code")], own)
    if result["params"]:
        section("params", result["params"], MAX_PARAMS if is_brief else None)
    if is_brief and result["formulas"]:
        lines = [(one.get("name", ""), Styled(one["text"], "code")) for one in result["formulas"]]
        view.add(Heading("formulas"), Table((), lines, overflow="verbatim"))
    for formula in result["formulas"]:
        place = Styled(f"{formula['address']}\n  {formula['text']}", "code")
        if not is_brief:
            section([f"formula {formula.get('name')}  ", place], formula.get("coefficients", {}))
        if "warning" in formula:
            view.add(Listing([Styled(formula["warning"], "warning")], verbatim=True))
    add_gaps(view, gaps)
    if rest := {address: address for address in result["defaults_used"] if address not in seen}:
        section("supplied by the model", rest)
    summary = f"{counted(len(values), 'value')}, hash {result['game_data_hash'][:12]}."
    if used := len(result["defaults_used"]):
        view.conclude("unsure", f"{summary} {used} marked (default!) did not come from the game.")
    else:
        view.conclude("plain", f"{summary} All come from the game.")
    if is_brief:
        view.conclusion.append(note(f"{MARKS}\nTo see each with its file and line: inspect --all."))


def _table(entries: Iterable[tuple[str, InspectedValue]]) -> Table:
    rows: list[list[Inline]] = []
    for name, value in entries:
        text, mark = value_text(value["value"]), _MARKS[value["origin"]]
        if len(text) > VALUE_WIDTH:
            text = text[: VALUE_WIDTH - 4] + '..."'
        elif "label" in value:
            text += f" ({value['label']})"
        notes = [
            Styled(f"{value['file'].removeprefix('res://')}:{value['line']}", "note"),
            Styled(value.get("reason", mark.text), mark.style),
            Styled(value.get("warning", ""), "warning"),
        ]
        rows.append([name, text, [(one, "  ") for one in notes if one.text]])
    return Table((), rows, overflow="verbatim")
