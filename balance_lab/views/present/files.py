"""The commands that only read or write files: edits, sheets, archives, queries and the report."""

import json

from balance_lab.format import Fields, counted, listed
from balance_lab.views.blocks import Code, Listing, Prose, Styled, Table, View
from balance_lab.views.present.caveats import edit_blocks
from balance_lab.views.present.common import note, unwritten
from balance_lab.views.present.left_out import left_out_notes

MAX_FILES = 60
MAX_ROWS = 1000


def edits(result: Fields) -> View:
    view, changes = View(), counted(len(result["edits"]), "change")
    new_rows = result.get("new_rows", {})
    if new_rows:
        added = counted(len(new_rows), "new row")
        changes = f"{changes} and {added}" if result["edits"] else added
    if not result["diff"]:
        view.conclude("plain", "Nothing to change: the game already has these values.")
        return view
    view.proposal += [Code(result["diff"], is_diff=True), *edit_blocks(result)]
    copies = [f"{row} is new: a copy of {old}" for row, old in new_rows.items()]
    view.proposal.append(Listing(copies, MAX_FILES, verbatim=True))
    unsaved = unwritten(f"It would make {changes}.", f"Add --write to save {changes}.")
    text = f"Wrote {changes}." if result["written"] else unsaved
    is_spent = result["written"] and "new_rows" in result
    view.conclude("plain", text, *["Export again before you edit these cells further."] * is_spent)
    return view


def params_export(result: Fields) -> View:
    view = View()
    view.add(*left_out_notes(result))
    wrote, edit = f"{result['rows']:,} values", "the value column"
    if tables := result.get("tables"):
        view.add(Prose(f"Tables: {listed((f'{name} ({tables[name]:,})' for name in tables), 12)}"))
        wrote, edit = counted(result["rows"], "row"), "cells or add rows"
    advice = f"Edit {edit}, then give the file to `balance_lab params import`."
    view.conclude("plain", f"Wrote {wrote} to {result['file']}.", advice)
    return view


def archive(result: Fields) -> View:
    view, name, files = View(), result["archive"], counted(len(result["files"]), "file")
    if faults := result.get("faults"):
        view.add(Listing([f"{one['path']}: {one['message']}" for one in faults], verbatim=True))
        ending = " Nothing was written." if "written" in result else ""
        view.conclude("bad", f"{name}: {counted(len(faults), 'fault')}.{ending}")
    elif "sha256" in result:
        rows = [(f"{one['size']:,}", one["path"]) for one in result["files"]]
        view.add(Table(("bytes", "file"), rows, ["bytes"], most=MAX_FILES))
        view.conclude("plain", f"Packed {files} into {name}.", f"SHA-256 {result['sha256']}")
    elif "written" in result:
        kept = len(result["files"]) - result["written"]
        text = f"Unpacked {counted(result['written'], 'file')} from {name}."
        view.conclude("plain", f"{text} {kept:,} there already." if kept else text)
    else:
        text = f"{name} is sound: {files}, each with the hash that its manifest gives."
        view.conclude("good", text)
    return view


def query(result: Fields) -> View:
    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.15g}"
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    view, columns, rows = View(), result["columns"], result["rows"][:MAX_ROWS]
    figures = [
        name
        for at, name in enumerate(columns)
        if all(isinstance(row[at], int | float | None) for row in rows)
    ]
    total = counted(len(result["rows"]), "row")
    if not rows:
        total += f" of {', '.join(columns)}"
    elif len(rows) < len(result["rows"]):
        total = f"The first {MAX_ROWS:,} of {total}. --json gives them all."
    view.add(Table(columns, [list(map(text, row)) for row in rows], figures, "cards"), note(total))
    return view


def report(result: Fields) -> View:
    view, sources = View(), result["sources"]
    warnings = [
        f"{one['file']} was left out: {one['reason']}" for one in sources if "reason" in one
    ]
    if result["mixed_games"]:
        warnings.append("The results are of different versions of the game or model. See the page.")
    view.add(*(Prose(warning, "warning") for warning in warnings))
    shown = counted(sum(one["status"] == "shown" for one in sources), "result")
    made = f"{counted(len(result['sections']), 'section')} from {shown}"
    view.conclude("plain", result["answer"])
    view.conclusion.append(Prose(["Wrote ", Styled(result["file"], "code"), f": {made}."]))
    return view
