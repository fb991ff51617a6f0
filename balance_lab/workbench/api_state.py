"""What the page shows at all times, which it asks for again whenever there is news."""

from dataclasses import asdict, replace
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.jobs.failures import error_document
from balance_lab.views.present.common import worth_showing
from balance_lab.workbench import drawing
from balance_lab.workbench.bench import Scope, Workbench
from balance_lab.workbench.game import Game
from balance_lab.workbench.routing import Routes
from balance_lab.workbench.verdicts import cell_blocks, level_html, verdicts_of

WAIT_SECONDS = 20

routes = Routes()


@routes.get
def state(bench: Workbench, seen: int = -1) -> dict[str, Any]:
    """It waits until there is a newer version than `seen`, and never for the game to be read."""
    bench.watch()
    version, edits = bench.news.wait(seen, WAIT_SECONDS), bench.edits
    seed = None if bench.options.seed is None else str(bench.options.seed)  # or it is rounded
    return {
        "version": version,
        "revision": bench.revision,
        "game": _game(bench.game) if bench.game else None,
        "edits": {
            "count": len(edits.edits),
            "conflicts": len(edits.conflicts),
            "can_undo": bool(edits.earlier),
            "can_redo": bool(edits.undone),
            "problem": _detail(edits.problem),
        },
        "scope": asdict(bench.scope) | {"seed": seed, "runner": bench.options.runner},
        "verdicts": verdicts_of(check) if (check := bench.check) else None,
        "tasks": {one.slot: one.summary() for one in bench.tasks.values() if one.slot},
    }


@routes.post
def scope(
    bench: Workbench, scope: Scope, seed: int | None = None, runner: str | None = None
) -> None:
    bench.rescope(scope, seed, runner)


@routes.post
def look_at(bench: Workbench, level: str) -> None:
    """It is played first from now on."""
    bench.scope = replace(bench.scope, first=level)
    if check := bench.check:
        check.prefer(level)


@routes.post
def check_again(bench: Workbench) -> None:
    bench.check_again()


@routes.get
def level(bench: Workbench, level: str) -> dict[str, str]:
    return {"html": level_html(bench.check, level) if bench.check else ""}


@routes.get
def cell(bench: Workbench, level: str, index: int) -> dict[str, Any]:
    """One cell of the live verdicts, with the arguments that replay a run of it."""
    cells = bench.check.cells(level) if bench.check else []
    if not 0 <= index < len(cells):
        raise BalanceLabError("this cell is being played again", hint="Open it when it is done.")
    found = cells[index]
    title, blocks = cell_blocks(found)
    names = {"level": "session_id", "style": "style", "input": "input_model"}
    replay = {name: found[key] for name, key in names.items()} | {"runs": found["n"]}
    replay["loadout"] = found["loadout_id"]
    metrics = sorted(worth_showing(found["metrics"]))
    return {"title": title, "html": drawing.draw(blocks), "replay": replay, "metrics": metrics}


def _game(game: Game) -> dict[str, Any]:
    plan = game.plan
    found = {
        "name": game.name,
        "root": str(game.root),
        "is_read": bool(plan or game.problem) and not game.is_reading,
        "is_held": game.is_held,
        "can_play": game.can_play,
        "problem": _detail(game.problem),
        "levels": game.levels,
        "sheets": [
            {"title": one.title, "kind": one.kind, "rows": len(one.rows)} for one in game.sheets
        ],
    }
    if not plan:
        return found
    return found | {
        "has_plan": bool(plan.files),
        "runners": [*["kernel"] * bool(plan.model), *["engine"] * bool(plan.bot)],
        "level_table": plan.matrix.levels,
        "runs": plan.matrix.runs,
        "styles": list(plan.styles),
        "inputs": list(plan.input_models),
        "loadouts": list(plan.loadouts),
        "modes": list(plan.modes),
        "knobs": list(plan.knobs),
        "has_career": plan.career is not None,
        "experiments": list(plan.document.section("experiment")),
    }


def _detail(error: BalanceLabError | None) -> object:
    return error_document(error)["error"] if error else None
