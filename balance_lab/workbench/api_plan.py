"""The editor: the plan's files, its bot and its model, and no other file."""

import codecs
import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all
from balance_lab.jobs.failures import error_document
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.load import draft_plan
from balance_lab.views.present.caveats import located
from balance_lab.workbench.bench import Workbench
from balance_lab.workbench.game import Game
from balance_lab.workbench.paths import confined
from balance_lab.workbench.routing import Routes

routes = Routes()


@routes.get
def plan_files(bench: Workbench) -> list[str]:
    return list(_files(bench.opened()))


@routes.get
def plan_file(bench: Workbench, name: str) -> dict[str, Any]:
    content = _content(_path(bench, name))
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BalanceLabError("is not UTF-8 text", file=name, hint="Save it as UTF-8.") from None
    return {"text": text.replace("\r\n", "\n"), "seal": _seal(content)}


@routes.post
def check_plan(bench: Workbench, name: str, text: str) -> dict[str, Any]:
    """The first error that the plan would have with this text saved."""
    game = bench.opened()
    try:
        if _path(bench, name).suffix == ".toml":
            plan = draft_plan(game.root, {name: text})
            if not game.is_held:
                plan.cells(Workspace(plan, godot=bench.options.godot).game({}))
    except BalanceLabError as error:
        # One about a file of the game tells in its hint where the plan names that file.
        if error.file != name and (place := re.search(rf"{re.escape(name)}:(\d+)", error.hint)):
            error.message = located(vars(error))
            error.file, error.line = name, int(place[1])
        return {"error": error_document(error)["error"]}
    return {"error": None}


@routes.post
def save_plan(bench: Workbench, name: str, text: str, seal: str) -> dict[str, Any]:
    """Only over the text that was opened, and with that file's line ends."""
    path = _path(bench, name)
    before = _content(path)
    content = (text.replace("\n", "\r\n") if b"\r\n" in before else text).encode(errors="replace")
    content = codecs.BOM_UTF8 * before.startswith(codecs.BOM_UTF8) + content

    def check(_: str) -> None:
        if _seal(_content(path)) != seal:
            hint = "Copy what you need of your text, and choose Reload."
            raise BalanceLabError(
                "changed on disk meanwhile, so it was not saved", file=name, hint=hint
            )

    write_all(path.parent, {path.name: content}, check)
    bench.refresh()
    return {"seal": _seal(content)}


def _files(game: Game) -> dict[str, Path]:
    named = {PLAN_NAME: game.root / PLAN_NAME}
    if plan := game.plan:
        named |= {name: game.root / name for name in plan.files}
        if plan.bot:
            named[plan.bot] = plan.project / plan.bot.removeprefix("res://")
        if isinstance(plan.model, Path):
            named[plan.model.name] = plan.model
    elif game.problem and (broken := game.problem.file or "").endswith(".toml"):
        named[broken] = game.root / broken
    inside = {}
    for name, path in named.items():
        with suppress(BalanceLabError):
            inside[name] = confined(path, game.homes)
    return inside


def _path(bench: Workbench, name: str) -> Path:
    game = bench.opened()
    if name.endswith(".toml") and not game.plan:  # which files a broken plan includes is not known
        path: Path = confined(Path(name), game.homes)
        return path
    if name not in (files := _files(game)):
        raise BalanceLabError(f"'{name}' is not a file of the plan")
    return files[name]


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _seal(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
