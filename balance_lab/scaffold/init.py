"""`init`: a first plan, audit and bot for a game, or a copy of an example."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from balance_lab.bundled import MAPS_ADDON, maps_addon_files
from balance_lab.errors import BalanceLabError, suggest
from balance_lab.files import create_all
from balance_lab.gamedata.left_out import Reason
from balance_lab.gamedata.project import Project
from balance_lab.lab.documents import Header
from balance_lab.lab.monitor import Monitor
from balance_lab.plan.discovery import NoProjectError, find_root
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.load import load_plan
from balance_lab.runners.kernel.loading import built_in_models, load_model
from balance_lab.scaffold.audit_text import audit_text
from balance_lab.scaffold.bindings import Binding, Match, propose
from balance_lab.scaffold.bot_text import bot_text
from balance_lab.scaffold.dock import install_dock
from balance_lab.scaffold.drafting.draft import Draft
from balance_lab.scaffold.drafting.making import draft_bot
from balance_lab.scaffold.drafting.text import draft_text
from balance_lab.scaffold.drafting.weighing import Weighed
from balance_lab.scaffold.examples import example_files
from balance_lab.scaffold.findings import find
from balance_lab.scaffold.plan_text import BOT, MODEL, plan_text, proposals_text
from balance_lab.shell import shell_word

AUDIT = "BALANCE_PLAN.md"
PROPOSALS = "balance/bindings.toml"


class ProposedBinding(TypedDict):
    """A source proposed for a model's field. Only `same_name` is applied; `default` needs none."""

    name: str  # the model's, as `enemies.max_hp`
    match: Match
    source: str  # empty where nothing was found


class Guess(TypedDict):
    """One part of a drafted bot."""

    part: Literal["start", "win", "loss", "progress", "moves", "state"]
    found: str  # empty where nothing was


class DraftResult(TypedDict):
    """What the drafted bot does, and how its trial runs went."""

    guesses: list[Guess]
    trial_runs: dict[str, int]  # how many were `won`, `lost`, `unfinished` and `broken`
    failures: list[str]  # why runs broke
    doubts: list[str]  # each is a notice on every result, until its line is deleted from the bot


class InitResult(Header):
    """What `init` found in a game, and the files that it wrote."""

    folder: str
    example: str | None
    model: str | None
    written: list[str]  # relative to the folder
    kept: list[str]  # files that were there already
    catalogs: dict[str, int]  # the number of rows of each that was found
    levels: list[str]
    formulas: list[str]
    unreadable: list[str]  # game files with a problem
    not_bound: NotRequired[dict[str, str]]  # values that the game replaces, each with how
    not_read: NotRequired[list[str]]  # tables that may bear on balance, and are not in the plan
    left_out: NotRequired[dict[str, Reason]]  # files, values and formulas, by address
    has_csharp: NotRequired[bool]  # which no bot can play
    maps: NotRequired[bool]  # where the map generators are all that was asked for
    draft: NotRequired[DraftResult]  # where a bot was drafted
    dock: NotRequired[bool]  # where the editor plugin is all that was asked for
    bindings: list[ProposedBinding]
    next_command: str


def init(
    path: str | Path | None = None,
    *,
    model: str | None = None,
    example: str | None = None,
    maps: bool = False,
    dock: bool = False,
    no_trial: bool = False,
    godot: str | None = None,
    monitor: Monitor | None = None,
) -> InitResult:
    """Write a first plan for the game in `path`, or lay out an example there. Nothing is replaced.

    `model` names a built-in model to copy and propose bindings for. The drafted bot is tried in
    Godot, where that is found, unless `no_trial`. `maps` adds only the map generators, and `dock`
    only the editor plugin.
    """
    if maps or dock:
        if model or example or (maps and dock):
            message = f"--{'maps' if maps else 'dock'} goes with no other option"
            raise BalanceLabError(message, hint="Run init once for each.")
        return (_add_generators if maps else _add_dock)(_game_folder(path))
    if example is not None:
        if model is not None:
            raise BalanceLabError("an example comes whole, so --example cannot go with --model")
        return _lay_out(example, Path(path or example).expanduser())
    models = built_in_models()
    if model is not None and model not in models:
        message = f"there is no built-in model named '{model}'"
        raise BalanceLabError(message, hint=suggest(model, models))
    root = _game_folder(path)
    has_plan = os.path.lexists(root / PLAN_NAME)
    if has_plan and model is None:
        hint = "Run `balance_lab inspect` to see what it reads, or move it away to start again."
        message = "the game has a plan already, so nothing was written"
        raise BalanceLabError(message, file=str(root / PLAN_NAME), hint=hint)
    plan = load_plan(root)
    found = find(Project(plan.project), plan.bot or BOT)
    bindings = propose(load_model(model).model.game, found) if model else []
    listed = list(_listed(bindings))
    files = {MODEL: models[model].read_text("utf-8")} if model else {}
    kept = [PLAN_NAME] if has_plan else [one for one in (AUDIT, BOT) if os.path.lexists(root / one)]
    draft = None
    if has_plan:
        files[PROPOSALS] = proposals_text(found, bindings)
    else:
        if BOT not in kept:
            draft = draft_bot(found, plan, not no_trial, godot, monitor or Monitor())
        # The model plays the catalog's levels, and a bot must mean the same by them.
        if draft and model and set(draft.start.levels) != set(found.levels.places):
            draft = None
        texts = {AUDIT: audit_text(found), BOT: draft_text(draft) if draft else bot_text(found)}
        files |= {name: text for name, text in texts.items() if name not in kept}
        is_settled = all(one["match"] in ("same_name", "default") for one in listed)
        files[PLAN_NAME] = plan_text(found, bindings if model else None, is_settled, draft)
    create_all(root, {name: text.encode() for name, text in files.items()}, "Move it away first.")
    result: InitResult = {
        **_result(root, list(files), "simulate" if draft and not model else "inspect"),
        "catalogs": {one.name: len(one.rows) for one in found.catalogs},
        "levels": list(draft.start.levels if draft else found.levels.places),
        "formulas": list(found.formulas),
        "unreadable": list(dict.fromkeys(one.file or "" for one in found.survey.problems)),
        "not_bound": {value.address: value.warning for value in found.replaced},
        "not_read": found.other_tables,
        "left_out": found.survey.left_out,
        "has_csharp": bool(found.project.glob("**/*.cs")),
        "model": model,
        "kept": kept,
        "bindings": listed,
    }
    if draft:
        result["draft"] = _told(draft)
    return result


def _told(draft: Draft) -> DraftResult:
    def sign(side: Sequence[Weighed]) -> str:
        return side[0].sign.test.removeprefix("run.game.") if side else ""

    controls = (f"{key} {one}" for key, one in draft.controls.items() if key != "drag_only")
    ends = Counter(end or "unfinished" for end, _ in draft.outcomes())
    return DraftResult(
        guesses=[
            Guess(part="start", found=draft.start.about),
            Guess(part="win", found=sign(draft.wins)),
            Guess(part="loss", found=sign(draft.losses)),
            Guess(part="progress", found=draft.measures[0][0] if draft.measures else ""),
            Guess(part="moves", found="; ".join(["clicks", *controls]).replace('"', "")),
            Guess(part="state", found=", ".join(draft.state)),
        ],
        trial_runs=dict(ends + Counter(broken=len(draft.failures))),
        failures=list(dict.fromkeys(draft.failures)),
        doubts=list(draft.doubts()),
    )


def _game_folder(path: str | Path | None) -> Path:
    try:
        return find_root(path)
    except NoProjectError as error:
        error.hint += " With no game at hand, try `balance_lab init --example dice_duel`."
        raise


def _lay_out(example: str, folder: Path) -> InitResult:
    files = example_files(example)
    create_all(folder, files, "Give the example a new folder with --project DIR.")
    command = "simulate" if PLAN_NAME in files else "init"
    return {**_result(folder.resolve(), list(files), command), "example": example}


def _add_generators(root: Path) -> InitResult:
    """A newer version might make other maps of the game's seeds, so it never replaces one."""
    game, files = load_plan(root).project, maps_addon_files()
    create_all(game, files, f"To get this version of the generators, remove {MAPS_ADDON} first.")
    written = [Path(os.path.relpath(game / name, root)).as_posix() for name in files]
    return {**_result(root, written, "gen-map cave"), "maps": True}


def _add_dock(root: Path) -> InitResult:
    plan = load_plan(root)
    written, kept = (
        [Path(os.path.relpath(file, root)).as_posix() for file in files]
        for files in install_dock(plan.project)
    )
    return {
        **_result(root, written, "simulate" if plan.files else "init"),
        "kept": kept,
        "dock": True,
    }


def _result(root: Path, written: list[str], command: str) -> InitResult:
    here = Path.cwd()
    folder = str(root.relative_to(here) if root.is_relative_to(here) else root)
    where = "" if root == here else f" --project {shell_word(folder)}"
    return InitResult(
        schema_version=1,
        notices=[],
        command="init",
        folder=folder,
        example=None,
        model=None,
        written=sorted(written),
        kept=[],
        catalogs={},
        levels=[],
        formulas=[],
        unreadable=[],
        bindings=[],
        next_command=f"balance_lab {command}{where}",
    )


def _listed(bindings: Sequence[Binding], prefix: str = "") -> Iterator[ProposedBinding]:
    for one in bindings:
        yield ProposedBinding(name=prefix + one.name, match=one.match, source=one.source)
        for field in _listed(one.fields, f"{one.name}."):
            # A field is no surer than its catalog.
            is_unsure = one.match == "guess" and field["match"] == "same_name"
            yield {**field, "match": "guess"} if is_unsure else field
