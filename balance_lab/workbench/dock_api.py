"""The editor dock's endpoints. It judges the game as saved, whatever edits the page has pending."""

from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.format import capitalized, counted
from balance_lab.plan.discovery import find_root
from balance_lab.workbench import dock_rows, pending
from balance_lab.workbench.bench import Workbench
from balance_lab.workbench.dock_rows import Row, error_rows, line
from balance_lab.workbench.game import Game, held_error
from balance_lab.workbench.open_level import level_of
from balance_lab.workbench.routing import Routes
from balance_lab.workbench.tasks import Task

PROTOCOL = 1  # a game keeps its copy of the dock, which may be older or newer than this
ENGINE_RUNS_A_CELL = 2000  # of a search. The engine runner would take hours with no budget

_CHECK, _FIX = "dock check", "dock fix"  # the slots of its tasks

routes = Routes("/api/dock")


@routes.post
def state(
    bench: Workbench, protocol: int, seen: int, level: str, files: list[str]
) -> dict[str, Any]:
    """What the dock shows, for the last level among `files`, or `level`. Empty if `seen`."""
    if protocol != PROTOCOL:
        hint = "Move addons/balance_lab away, and run `balance_lab init --dock`."
        raise BalanceLabError("this dock is of another version of balance_lab", hint=hint)
    if (version := bench.news.version) == seen:
        return {}
    shown: dict[str, Any] = {
        "version": version,
        "levels": [],
        "level": "",
        "actions": ["Workbench"],
        "progress": "",
        "offer": {},
        "problem": [],
        "fix": [],
        "verdicts": [],
        "is_current": True,
        "is_due": False,
    }
    with bench.lock:
        try:
            game = _playable(bench)
        except BalanceLabError as error:
            return shown | {"problem": error_rows(error)}
        if not game.plan:
            return shown | {"progress": "Reading the game..."}
        opened = (level_of(game.lab(), file) for file in reversed(files))
        level = next(filter(None, opened), level if level in game.levels else game.levels[0])
        shown |= {"levels": game.levels, "level": level, "actions": ["Workbench", "Check"]}
        _add_check(shown, bench, level)
        _add_fix(shown, bench)
    return shown


@routes.post
def check(bench: Workbench, level: str) -> dict[str, Any]:
    with bench.lock:
        bench.refresh()
        _playable(bench)
        bench.run(bench.request("simulate", {"levels": [level]}, {}), "verdicts", _CHECK)
    return {}


@routes.post
def fix(bench: Workbench, level: str) -> dict[str, Any]:
    with bench.lock:
        bench.refresh()
        lab = _playable(bench).lab()
        arguments: dict[str, Any] = {"levels": [level]}
        if bench.options.runner == "engine" or not lab.plan.model:
            arguments["budget"] = ENGINE_RUNS_A_CELL * len(lab.plan.cells(lab.data, [level]))
        bench.run(bench.request("tune", arguments, {}), "studies", _FIX)
    return {}


@routes.post
def stop(bench: Workbench) -> dict[str, Any]:
    for task in filter(None, (_task(bench, _CHECK), _task(bench, _FIX))):
        task.job.cancel()
    return {}


@routes.post
def discard(bench: Workbench) -> dict[str, Any]:
    with bench.lock:
        if task := _task(bench, _FIX):
            task.job.cancel()
            task.slot = ""
    bench.news.tell()
    return {}


@routes.post
def apply(bench: Workbench, seal: str) -> dict[str, Any]:
    """Writes the diff that `state` gave with this seal, or nothing."""
    with bench.lock:
        _playable(bench)
        if not (edits := _edits(_task(bench, _FIX))):
            raise BalanceLabError("there is no confirmed fix to apply", hint="Find one first.")
        bench.apply(edits, seal)
        discard(bench)
    return {"message": f"Wrote {counted(len(edits), 'change')}."}


def _playable(bench: Workbench) -> Game:
    game = bench.opened()
    if game.root != find_root(bench.options.project or Path.cwd()):
        hint = "Open this one there, or switch the plugin off and on."
        raise BalanceLabError("the workbench has another game open", hint=hint)
    if game.problem or game.is_held:
        raise game.problem or held_error()
    if game.plan and not game.can_play:
        hint = "Run `balance_lab init` in its folder, or open the workbench."
        raise BalanceLabError("this game has no plan with a bot or a model yet", hint=hint)
    if game.plan and not game.levels:
        raise BalanceLabError("the plan has no level", hint="List them under [matrix].")
    return game


def _task(bench: Workbench, slot: str) -> Task | None:
    return next((one for one in bench.tasks.values() if one.slot == slot), None)


def _level(task: Task) -> str:
    return str(task.job.request.arguments["levels"][0])


def _add_check(shown: dict[str, Any], bench: Workbench, level: str) -> None:
    task = _task(bench, _CHECK)
    if task and not task.job.outcome:
        _add_progress(shown, task, "Checking")
    if not task or _level(task) != level:
        shown |= {"is_due": True, "problem": [line("This level is not checked yet.", "note")]}
        return
    played, options = task.job.request, bench.options
    is_old = task.disk_revision != bench.disk_revision
    if is_old or (played.seed, played.runner) != (options.seed, options.runner):
        what = "game" if is_old else "seed or the runner"
        changed = line(f"The {what} has changed since this check.", "warning")
        shown |= {"is_due": True, "is_current": False, "problem": [changed]}
    if result := task.result:
        shown["verdicts"] = dock_rows.of_verdicts(result)
        if result["levels"][0]["verdict"] not in ("OK", None):
            shown["actions"].append("Find a fix")
    elif task.job.outcome:
        shown["verdicts"] = _no_result(task, "The check")
    else:
        shown |= {"verdicts": None, "is_current": False}


def _add_fix(shown: dict[str, Any], bench: Workbench) -> None:
    if not (task := _task(bench, _FIX)):
        return
    shown["actions"] = [one for one in shown["actions"] if one != "Find a fix"]
    if not task.job.outcome:
        _add_progress(shown, task, "Fixing")
        return
    shown["actions"].append("Discard")
    if shown["is_current"] and not shown["is_due"]:  # so that the rest fit on one line
        shown["actions"].remove("Check")
    rows = shown["fix"] = [line(f"Fix for level {_level(task)}", font="bold")]
    if not (result := task.result):
        rows += _no_result(task, "The search")
        return
    diff = ""
    if task.disk_revision != bench.disk_revision:
        rows.append(line("The game has changed since, so this may no longer hold.", "warning"))
    if edits := _edits(task):
        try:
            preview = pending.preview(bench.opened().lab(), edits)
        except BalanceLabError as error:
            rows += error_rows(BalanceLabError(error.message, hint="Discard this fix."))
        else:
            diff = preview["diff"]
            files = sorted({one["file"] for one in preview["edits"]})
            shown["offer"] = {"files": files, "seal": pending.seal(preview)}
            shown["actions"].append("Apply")
            rows += [line(pending.SAVES_PLAYERS, "note")] if bench.players_for(edits) else []
    rows += [*dock_rows.of_fix(result, diff), line("The game as saved", font="bold")]


def _add_progress(shown: dict[str, Any], task: Task, doing: str) -> None:
    step = task.progress()
    shown["progress"] = f"{doing} level {_level(task)}..."
    if step:
        count = f": {step['done']:,} of {step['total']:,}" if step["total"] else ""
        shown["progress"] += f"\n{capitalized(step['label'])}{count}"
    shown["actions"].append("Stop")


def _no_result(task: Task, what: str) -> list[Row]:
    error = task.error
    return error_rows(error) if error else [line(f"{what} was stopped.", "note")]


def _edits(task: Task | None) -> pending.Edits:
    return pending.of_fix(task.result if task else None)
