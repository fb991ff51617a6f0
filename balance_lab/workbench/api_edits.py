"""The grid: pages of a sheet, edits of its cells, and applying them."""

from contextlib import suppress
from typing import Any, Literal

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.groups import place_of
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Value
from balance_lab.views.present.caveats import located
from balance_lab.views.present.common import value_text
from balance_lab.workbench import pending
from balance_lab.workbench.bench import Workbench
from balance_lab.workbench.routing import Routes
from balance_lab.workbench.sheets import Cell, Row, Sheet, in_order

MAX_PAGE = 500
MAX_LISTED = 500  # of the pending edits
_PLOTTED = "1:20"

routes = Routes()


@routes.get
def sheet(bench: Workbench, number: int) -> dict[str, Any]:
    found = _sheet(bench, number)
    answer: dict[str, Any] = {
        "columns": [_column(found, name) for name in found.columns],
        "hidden_columns": found.hidden_columns,
        "longest_id": max((len(row.id) for row in found.rows[:MAX_PAGE]), default=0),
    }
    if formula := found.formula:
        inputs = formula.syntax.inputs
        numeric = [name for name, one in inputs.items() if one.type.name in ("int", "float")]
        over = next(iter(numeric or inputs), None)
        others = (name for name, one in inputs.items() if one.required and name != over)
        answer["curve"] = {
            "formula": found.plotted_as,
            "args": [f"{over}={_PLOTTED}", *(f"{name}=1" for name in others)] if over else [],
        }
    return answer


@routes.get
def rows(
    bench: Workbench,
    number: int,
    start: int,
    end: int,
    search: str = "",
    sort: str | None = None,
    descending: bool = False,
) -> dict[str, Any]:
    """Each value is read from the edited game, so one that follows from an edit moves too."""
    with bench.lock:
        found, edits = _sheet(bench, number), bench.edits
        listed = found.found(search)
        if sort is not None:
            listed = in_order(listed, sort, descending, edits.values)
        page = listed[max(start, 0) : min(end, start + MAX_PAGE)]
        return {
            "count": len(listed),
            "rows": [
                {
                    "id": row.id,
                    "cells": [_cell(row.cells.get(name), edits) for name in found.columns],
                }
                for row in page
            ],
        }


@routes.post
def edit_rows(
    bench: Workbench,
    title: str,
    number: int,
    column: str,
    text: str,
    sign: Literal["", "+", "*"] = "",
    ids: list[str] | None = None,
    search: str = "",
) -> dict[str, Any]:
    """Set, add to or multiply a column: in the rows of `ids`, or else in all that are found."""
    with bench.lock:
        found, game = _sheet(bench, number), bench.opened()
        if found.title != title:
            raise BalanceLabError("the game's tables have changed", hint="Try again.")
        wanted = set(ids or ())
        chosen = [row for row in found.rows if row.id in wanted] if ids else found.found(search)
        values = [one for row in chosen if isinstance(one := row.cells.get(column), Value)]
        if not values:
            raise BalanceLabError(f"none of these rows has a value in '{column}'")
        # Rows may share a resource, which is then to be changed once.
        project = game.project
        once = {place_of(project, project.location(one.address)): one for one in values}
        assignments = [f"{one.address}{sign}={text}" for one in once.values()]
        notices = bench.edit(assignments, _level_of(bench, found, chosen))
    return {"count": len(once), "notices": list(map(located, notices))}


@routes.post
def edit(bench: Workbench, assignment: str, level: str | None = None) -> None:
    bench.edit([assignment], level)


@routes.post
def undo(bench: Workbench) -> None:
    with bench.editing() as project:
        bench.edits.undo(project)


@routes.post
def redo(bench: Workbench) -> None:
    with bench.editing() as project:
        bench.edits.redo(project)


@routes.post
def discard(bench: Workbench, addresses: list[str] | None = None) -> None:
    """Without `addresses`, all of them."""
    with bench.editing() as project:
        bench.edits.discard(project, bench.edits.edits if addresses is None else addresses)


@routes.post
def keep_mine(bench: Workbench, address: str) -> None:
    """Settle a conflict: the edit now starts from the value that is on disk."""
    with bench.editing() as project:
        if edit := bench.edits.edits.get(address):
            bench.edits.set(project, {address: edit.new})


@routes.post
def offer(bench: Workbench, task: int) -> None:
    """Make the edits of a confirmed fix pending."""
    if not (edits := pending.of_fix(bench.task(task).result)):
        raise BalanceLabError("this result holds no confirmed fix")
    bench.offer(edits)


@routes.get
def review(bench: Workbench) -> dict[str, Any]:
    """The pending edits, and unless one is in conflict, the diff that `apply` would write."""
    with bench.lock:
        bench.refresh()
        edits, conflicts = bench.edits.edits, bench.edits.conflicts
        listed = [
            {"address": at, "old": value_text(edits[at].old), "new": value_text(edits[at].new)}
            | ({"on_disk": value_text(conflicts[at], "gone")} if at in conflicts else {})
            for at in sorted(edits, key=lambda at: at not in conflicts)[:MAX_LISTED]
        ]
        answer: dict[str, Any] = {"edits": listed, "more": len(edits) - len(listed)}
        if edits and not conflicts and not bench.edits.problem:
            shown = bench.preview(edits)
            notes = [f"{one['address']}: {note}" for one in shown["edits"] for note in one["notes"]]
            notices = list(map(located, shown.get("notices", ())))
            untold = (note for note in notes if not any(note in one for one in notices))
            answer |= {"diff": shown["diff"], "seal": pending.seal(shown)}
            answer["notes"] = [*notices, *untold][:MAX_LISTED]
            answer["also"] = pending.SAVES_PLAYERS if bench.players_for(edits) else ""
        return answer


@routes.post
def apply(bench: Workbench, seal: str) -> dict[str, Any]:
    with bench.lock:
        bench.refresh()  # an edit follows its row
        written = bench.apply(bench.edits.edits, seal)
    return {"files": sorted({one["file"] for one in written["edits"]})}


def _sheet(bench: Workbench, number: int) -> Sheet:
    sheets = bench.opened().sheets
    if not 0 <= number < len(sheets):
        raise BalanceLabError("the game no longer has this table")
    return sheets[number]


def _column(found: Sheet, name: str) -> dict[str, Any]:
    texts = [_text(one) if isinstance(one, Value) else one for one in found.first_cells(name)]
    letters = max(len(text) + sum(map(str.isupper, text)) // 4 for text in texts)
    return {"name": name, "is_number": found.is_number(name), "letters": letters}


def _text(value: Value) -> str:
    """As text, since the page's numbers would turn 1.0 into 1 and round a long one."""
    return value.label or (value.value if isinstance(value.value, str) else value_text(value.value))


def _cell(cell: Cell | None, edits: pending.PendingEdits) -> dict[str, Any] | None:
    if not isinstance(cell, Value):
        return {"text": cell, "is_fixed": True} if cell else None
    found: dict[str, Any] = {"text": _text(cell), "address": cell.address}
    if cell.origin == "fallback":
        found |= {"is_fixed": True, "note": "This is the plan's default. The game has no value."}
    elif note := cell.reason or cell.warning:
        found["note"] = note
    if edits.edited and (now := _text(_edited(edits.edited, cell))) != found["text"]:
        found |= {"text": now, "was": found["text"]}
    if cell.address in edits.conflicts:
        found["note"] = "It changed on disk after you edited it. Settle that under Review."
    return found


def _edited(project: Project, value: Value) -> Value:
    with suppress(BalanceLabError):  # a fallback has no place in the game
        return project.read(value.address)
    return value


def _level_of(bench: Workbench, found: Sheet, chosen: list[Row]) -> str | None:
    game = bench.opened()
    is_levels = game.plan and game.plan.matrix.levels == found.title
    return chosen[0].id if is_levels else None
