"""The Lab: a plan, its game and the runners that play it. Every study takes one."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.documents import GameHeader, PlayHeader
from balance_lab.lab.progress import Progress
from balance_lab.plan.cells import Cell
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.load import load_plan
from balance_lab.plan.plan import Plan

if TYPE_CHECKING:
    from balance_lab.runners.base import Runner, Setup
    from balance_lab.runners.observed import Observer

Overrides: TypeAlias = Mapping[str, Scalar] | Iterable[str]

DEFAULT_SEED = 42
MAX_JOBS = 1024
RUNNERS = ("kernel", "engine")


def open_lab(
    path: str | Path | None = None,
    *,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    overrides: Overrides = (),
    runner: str | None = None,
    godot: str | Path | None = None,
    scheduler: str | None = None,
) -> "Lab":
    """Open the plan in `path`, or the one found from the working folder. Use it in `with`.

    `overrides` is a what-if that changes no file: `{address: value}`, or `ADDRESS=VALUE` texts.
    """
    return Lab(
        load_plan(path),
        seed=seed,
        jobs=jobs,
        overrides=overrides,
        runner=runner,
        godot=godot,
        scheduler=scheduler,
    )


class Lab:
    """It reads each game file once, so open a new one after a file changes."""

    def __init__(
        self,
        plan: Plan,
        *,
        seed: int = DEFAULT_SEED,
        jobs: int | None = None,
        overrides: Overrides = (),
        runner: str | None = None,
        godot: str | Path | None = None,
        scheduler: str | None = None,
    ) -> None:
        if not isinstance(seed, int) or not 0 <= seed < 2**63:
            raise BalanceLabError(f"the seed must be a whole number from 0 to 2^63 - 1, not {seed}")
        if jobs is not None and (not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS):
            raise BalanceLabError(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {jobs}")
        self.plan = plan
        self.seed = seed
        self.jobs = jobs or _cores()
        self.godot = str(godot) if godot else plan.godot  # None leaves it to the environment
        self.runner_name = _known_runner(runner or ("kernel" if plan.model else "engine"))
        self.scheduler = scheduler  # the address of a dask cluster to play on
        self.progress = Progress()
        self.observer: Observer | None = None  # is shown every batch that is played
        self.names_tried: set[tuple[str, str]] = set()  # see matrix/first_runs.py
        self._asked = [overrides] if isinstance(overrides, str) else overrides
        self._runners: dict[str, Runner] = {}
        self._clustered: dict[str, Runner] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End whatever the runners started."""
        runners = self._runners | self._clustered  # a cluster runner closes its local one
        self._runners, self._clustered = {}, {}
        with ExitStack() as closing:
            for runner in runners.values():
                closing.callback(runner.close)

    @cached_property
    def project(self) -> Project:
        """The game as it is on disk. `data.project` has the overrides applied."""
        return Project(self.plan.project)

    @cached_property
    def overrides(self) -> Mapping[str, Scalar]:
        if isinstance(self._asked, Mapping):
            return self._by_printed_address(self._asked)
        return dict(map(self.project.parse_assignment, self._asked))

    @cached_property
    def data(self) -> GameData:
        data = self.what_if({})
        self.plan.check_levels(data)
        return data

    def what_if(self, overrides: Mapping[str, Scalar]) -> GameData:
        """The game with these values, on top of the lab's own overrides."""
        merged = {**self.overrides, **self._by_printed_address(overrides)}
        return extract(self.project, self.plan.extraction, merged)

    def _by_printed_address(self, values: Mapping[str, Scalar]) -> dict[str, Scalar]:
        return {self.project.read(address).address: value for address, value in values.items()}

    @property
    def runner(self) -> "Runner":
        return self.runner_named(self.runner_name)

    def runner_named(self, name: str, *, observed: bool = True) -> "Runner":
        """It plays on the cluster, if the lab has one."""
        runner = self._placed_runner(name)
        if self.observer is None or not observed:
            return runner
        from balance_lab.runners.observed import ObservedRunner

        return ObservedRunner(runner, self.observer)

    def _placed_runner(self, name: str) -> "Runner":
        local = self.local_runner(name)
        if not self.scheduler:
            return local
        if name not in self._clustered:
            from balance_lab.runners.cluster.remote import Recipe
            from balance_lab.runners.cluster.runner import ClusterRunner

            settings = dict(self.plan.document.section("engine"))
            recipe = Recipe(self.plan.extraction, bot=self.plan.bot or "", engine_settings=settings)
            self._clustered[name] = ClusterRunner(local, recipe, self.scheduler, self.progress.warn)
        return self._clustered[name]

    def local_runner(self, name: str) -> "Runner":
        """The kernel or engine runner itself, for what only its own class can do."""
        if name not in self._runners:
            is_kernel = _known_runner(name) == "kernel"
            self._runners[name] = self._kernel_runner() if is_kernel else self._engine_runner()
        return self._runners[name]

    def _kernel_runner(self) -> "Runner":
        if self.plan.model is None:
            raise self._lacks("model", "lane_defense")
        from balance_lab.runners.kernel.runner import KernelRunner

        self._warn_of_unseen_overrides()
        for warning in self.data.warnings():
            self.progress.warn(warning)
        with self.plan.document.place("runner", "model").blamed():
            return KernelRunner(self.plan.model, self.jobs)

    def _warn_of_unseen_overrides(self) -> None:
        """A model sees only what the plan reads, so any other what-if would seem harmless."""
        if not self.overrides:
            return
        read = {value.address for value in self.data.values()}
        for address in (edit.address for edit in self.data.project.edits):
            if address in read:
                continue
            others = {key: value for key, value in self.overrides.items() if key != address}
            if extract(self.project, self.plan.extraction, others).hash == self.data.hash:
                self.progress.warn(
                    f"setting {address} changes nothing that the plan reads, so the model cannot "
                    "see it. Bind it in the plan, or use the engine runner."
                )

    def _engine_runner(self) -> "Runner":
        if self.plan.bot is None:
            raise self._lacks("bot", "res://balance/bot.gd")
        from balance_lab.runners.engine.runner import EngineRunner

        settings = self.plan.document.section("engine")
        return EngineRunner(self.plan.bot, self.jobs, self.godot, settings, self.progress.warn)

    def _lacks(self, key: str, example: str) -> BalanceLabError:
        lines = f'[runner]\n{key} = "{example}"'
        if not self.plan.files:
            return BalanceLabError(
                f"playing a game needs a plan, and there is no {PLAN_NAME} in '{self.plan.root}'",
                hint=f"The smallest one is:\n{lines}",
            )
        return self.plan.document.error(("runner",), f"the plan names no {key}", f"Add:\n{lines}")

    def setup(self, cell: Cell) -> "Setup":
        from balance_lab.runners.base import Setup

        return Setup(
            level=cell.level,
            style=cell.style,
            input_model=cell.input_model,
            player=self.plan.player(cell.style, cell.input_model),
            loadout_id=cell.loadout_id,
            mode=cell.mode,
            inputs={
                **self.plan.loadouts[cell.loadout_id].inputs,
                **self.plan.mode_inputs(cell.mode),
            },
        )

    def header(self, command: str) -> GameHeader:
        """The first fields of a result that reads the game."""
        header = GameHeader(schema_version=1, command=command, game_data_hash=self.data.hash)
        if self.overrides:
            header["overrides"] = dict(self.overrides)
        return header

    def play_header(self, command: str, total_runs: int) -> PlayHeader:
        """The first fields of a result that plays it."""
        header = self.header(command)
        return {**header, "seed": self.seed, "runner": self.runner_name, "total_runs": total_runs}  # type: ignore[typeddict-item]


def _known_runner(name: str) -> str:
    if name not in RUNNERS:
        raise BalanceLabError(f"unknown runner '{name}'", hint=suggest(name, RUNNERS))
    return name


def _cores() -> int:
    # A container often has fewer cores than its host, which is what cpu_count reports.
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def refuse_what_ifs(lab: Lab, command: str) -> None:
    if lab.overrides:
        raise BalanceLabError(
            f"--set is a what-if that changes no file, so it does not go with `{command}`"
        )
