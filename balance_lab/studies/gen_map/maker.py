"""Has Godot run the add-on of generators: the game's own copy, or else ours."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from balance_lab.bundled import MAPS_ADDON, maps_addon_files
from balance_lab.cache import CacheFolder
from balance_lab.errors import BalanceLabError, RunError, suggest
from balance_lab.files import write_atomically
from balance_lab.gamedata.address import resource_path
from balance_lab.lab.lab import Lab
from balance_lab.plan.dungeons import MAP_KINDS
from balance_lab.plan.load import load_plan
from balance_lab.runners.base import Batch, Setup
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.sources import hash_of
from balance_lab.studies.gen_map.documents import MadeMap

MAX_SEED_LENGTH = 200
_ADD_IT = "Add it with `balance_lab init --maps`."


class Made(NamedTuple):
    """What came of one seed."""

    error: str
    rejections: dict[str, int]
    map: MadeMap | None
    text: str  # of the file that was asked for


@dataclass(frozen=True)
class MapMaker:
    """One generator with its settings, in a Godot that stays up between maps."""

    lab: Lab
    kind: str
    settings: str
    fields: Mapping[str, Any] = field(default_factory=dict)

    def make(self, seed: str, save_as: str = "") -> Made:
        """`save_as` is `tscn` for a scene, or `tres` for the seed alone."""
        order = {"kind": self.kind, "settings": self.settings, "fields": dict(self.fields)}
        order |= {"seed": seed, "save_as": save_as}
        setup = Setup("map", "average", "mouse", {}, inputs=order)
        outcomes = self.lab.play(self.lab.data, Batch.of([(setup, np.zeros(1, np.int64))]))
        for failure in outcomes.failures.values():
            raise RunError(failure.message, file=failure.file, line=failure.line)
        made = json.loads(outcomes.tags["made"][0])
        error, rejections, text = made.pop("error"), made.pop("rejections"), made.pop("text", "")
        return Made(error, rejections, None if error else made, text)


def checked_seed(seed: str | int, of: str) -> str:
    text = str(seed)
    if not 0 < len(text) <= MAX_SEED_LENGTH or not text.isprintable():
        raise BalanceLabError(f"a {of}'s seed is 1 to {MAX_SEED_LENGTH} printable characters")
    return text


def require_addon(lab: Lab, what: str) -> None:
    if not _has_addon(lab):
        raise BalanceLabError(f"{what} needs {MAPS_ADDON} in the game", hint=_ADD_IT)


@contextmanager
def map_maker(
    lab: Lab, kind: str, settings: str | None, fields: Mapping[str, Any]
) -> Iterator[MapMaker]:
    if kind not in MAP_KINDS:
        raise BalanceLabError(f"there is no kind of map '{kind}'", hint=suggest(kind, MAP_KINDS))
    if settings := settings and resource_path(settings):
        require_addon(lab, "a file of settings")
        lab.project.text(settings)  # it says so if the file is not there
    with ExitStack() as held:
        plan, overrides = lab.plan, lab.overrides
        if not _has_addon(lab):
            plan, overrides = replace(load_plan(_bare_project(held)), godot=plan.godot), {}
        engine = replace(plan.engine, repeat_check=False, store_runs=False, shortcuts=False)
        engine = replace(engine, isolation="reset")
        bot = f"res://{HARNESS_FOLDER}/map_maker.gd"
        plan = replace(plan, bot=bot, engine=engine)
        own = lab.preview().apart(plan, asked_runner="engine", asked_overrides=overrides)
        own.workspace.jobs, own.workspace.scheduler = 1, None
        yield MapMaker(held.enter_context(own), kind, settings or "", fields)


def _has_addon(lab: Lab) -> bool:
    return (lab.plan.project / MAPS_ADDON / "generator.gd").is_file()


def _bare_project(held: ExitStack) -> Path:
    """One with nothing but the add-on, so that the game need not be imported or even run."""
    files = {**maps_addon_files(), "project.godot": b"config_version=5\n"}
    name = hash_of([repr(files)])[:16]
    root = held.enter_context(closing(CacheFolder("maps", name))).path / "project"
    for path, content in files.items():
        if not (root / path).is_file():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(root / path, content)
    return root
