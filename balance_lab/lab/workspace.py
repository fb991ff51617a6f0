"""What is costly to open and so outlives a request: a plan, its parsed game and its runners."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.file_stamps import FileStamps, differs
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.load import load_plan
from balance_lab.plan.plan import Plan

if TYPE_CHECKING:
    from balance_lab.learning.players import Players
    from balance_lab.runners.base import Runner

MAX_JOBS = 1024
KEPT_GAMES = 24  # a search comes back to its leading candidates


class Workspace:
    """A plan, its game as first read, and the runners that play it. One request at a time."""

    def __init__(
        self,
        plan: Plan,
        *,
        jobs: int | None = None,
        godot: str | Path | None = None,
        scheduler: str | None = None,
    ) -> None:
        if jobs is not None:
            check_count("jobs", jobs, MAX_JOBS)
        self.plan = plan
        self.jobs = jobs or _cores()
        self._asked_godot = godot
        self.scheduler = scheduler  # the address of a dask cluster to play on
        self.remark: Callable[[str], None] = lambda message: None  # to the request that is playing
        self._game = lru_cache(KEPT_GAMES)(self._extract)
        self._runners: dict[str, Runner] = {}
        self._clustered: dict[str, Runner] = {}
        self._players: tuple[bytes, Players | None] | None = None
        self._stamps = FileStamps()
        self._game_files: set[Path] | None = None  # at the last refresh

    @property
    def godot(self) -> str | None:
        """None leaves it to the environment."""
        return str(self._asked_godot) if self._asked_godot else self.plan.godot

    def refresh(self) -> list[str]:
        """Drop what is stale, and give the files that have changed since the last call.

        The first call has nothing to go by, so it drops everything and names no file.
        """
        old, plan = self.plan, load_plan(self.plan.root)
        known = self._game_files is not None
        changed, game_is_stale = self._look(plan)
        of_model = self.changed_model_files()
        # By their spelling, as 1 and 1.0 are equal. The rows kept for what-ifs go with the object.
        if repr(old.extraction) == repr(plan.extraction):
            plan = replace(plan, extraction=old.extraction)
        self.plan = plan

        game_is_stale |= not known or old.project != plan.project
        game_is_stale |= getattr(self._runners.get("engine"), "is_outdated", bool)()
        reading_is_stale = game_is_stale or old.extraction is not plan.extraction
        stale = {
            "kernel": bool(of_model) or old.model != plan.model,
            "engine": game_is_stale or _engine_settings(old) != _engine_settings(plan),
        }
        if game_is_stale:
            vars(self).pop("project", None)
        if reading_is_stale:
            self._game.cache_clear()
        if self._clustered and (reading_is_stale or any(stale.values())):
            self.close()
        for name, runner in list(self._runners.items()):
            if stale[name]:
                self._runners.pop(name).close()
            elif hasattr(runner, "forget_runs"):
                runner.forget_runs()
        return sorted(map(str, changed | of_model)) if known else []

    @property
    def model_files(self) -> dict[str, bytes]:
        """Its code and what that read, as they were loaded. There are none before it is played."""
        return getattr(self._runners.get("kernel"), "files", {})

    def changed_model_files(self) -> set[Path]:
        loaded = self.model_files
        return {Path(name) for name, content in loaded.items() if differs(Path(name), content)}

    def changed_since_read(self) -> set[Path]:
        """Of the game's files that `project` holds."""
        read = self.project.lookup.loader.folder.contents_read()
        return {file for file in read if differs(file, read[file])}

    def _look(self, plan: Plan) -> tuple[set[Path], bool]:
        """The files that have changed, and whether one of them is the game's."""
        from balance_lab.runners.sources import is_bystander, walk

        before = self._game_files or set()
        try:
            files = self._game_files = {plan.project / name for name in walk(plan.project, ())}
        except OSError:  # a folder cannot be listed, so nothing is taken on trust
            files, self._game_files = set(), None
        # The walk leaves out hidden files, which an address can name all the same.
        of_game = (files ^ before) | self.changed_since_read()
        played = {file for file in files if not is_bystander(file)}
        own = [plan.root / name for name in plan.files]
        own += [plan.model] if isinstance(plan.model, Path) else []
        changed = self._stamps.update({*played, *own})
        return changed | of_game, bool(of_game or changed & played) or self._game_files is None

    def close(self) -> None:
        """End whatever the runners started."""
        runners = self._runners | self._clustered  # a cluster runner closes its local one
        self._runners, self._clustered = {}, {}
        with ExitStack() as closing:
            for runner in runners.values():
                closing.callback(runner.close)

    @cached_property
    def project(self) -> Project:
        """The game as it is on disk."""
        project = Project(self.plan.project)
        project.lookup.loader.folder.binary.godot = self.godot
        return project

    def game(self, overrides: Mapping[str, Scalar]) -> GameData:
        """What the plan reads from the game with these values, by their printed addresses."""
        # With their spelling, as 1 and 1.0 are equal keys and different values to Godot.
        return self._game(tuple((at, value, repr(value)) for at, value in overrides.items()))

    def _extract(self, overrides: tuple[tuple[str, Scalar, str], ...]) -> GameData:
        values = {address: value for address, value, _ in overrides}
        return extract(self.project, self.plan.extraction, values)

    @property
    def players(self) -> "Players | None":
        """As they are saved at this moment, since a study may train them."""
        from balance_lab.lab.players_file import PLAYERS_FILE, read_players

        path = self.plan.root / PLAYERS_FILE
        if not path.exists():
            return None
        if not self._players or differs(path, self._players[0]):
            players = read_players(path)
            self._players = path.read_bytes(), players
        return self._players[1]

    def runner(self, name: str) -> "Runner":
        """It plays on the cluster, if there is one."""
        local = self.local_runner(name)
        if not self.scheduler:
            return local
        if name not in self._clustered:
            from balance_lab.runners.cluster.remote import Recipe
            from balance_lab.runners.cluster.runner import ClusterRunner

            recipe = Recipe(
                self.plan.extraction, bot=self.plan.bot or "", engine_settings=self.plan.engine
            )
            self._clustered[name] = ClusterRunner(
                local, recipe, self.scheduler, lambda message: self.remark(message)
            )
        return self._clustered[name]

    def local_runner(self, name: str) -> "Runner":
        """The kernel or engine runner itself, for what only its own class can do."""
        if name not in self._runners:
            self._runners[name] = self._kernel() if name == "kernel" else self._engine()
        return self._runners[name]

    def _kernel(self) -> "Runner":
        if self.plan.model is None:
            raise self._lacks("model", "lane_defense")
        from balance_lab.runners.kernel.runner import KernelRunner

        with self.plan.document.place("runner", "model").blamed():
            return KernelRunner(self.plan.model, self.jobs)

    def _engine(self) -> "Runner":
        if self.plan.bot is None:
            raise self._lacks("bot", "res://balance/bot.gd")
        from balance_lab.runners.engine.runner import EngineRunner

        return EngineRunner(self.plan.bot, self.jobs, self.godot, self.plan.engine)

    def _lacks(self, key: str, example: str) -> BalanceLabError:
        lines = f'[runner]\n{key} = "{example}"'
        if not self.plan.files:
            return BalanceLabError(
                f"playing a game needs a plan, and there is no {PLAN_NAME} in '{self.plan.root}'",
                hint=f"The smallest one is:\n{lines}",
            )
        return self.plan.document.error(("runner",), f"the plan names no {key}", f"Add:\n{lines}")


def _engine_settings(plan: Plan) -> object:
    return plan.bot, plan.godot, plan.engine


def _cores() -> int:
    # A container often has fewer cores than its host, which is what cpu_count reports.
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1
