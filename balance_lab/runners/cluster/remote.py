"""What runs on a worker."""

import functools
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import balance_lab
from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.extraction import Extraction
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch, Outcomes, Runner
from balance_lab.runners.cluster.bundle import unpacked
from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.engine.worker import Job
from balance_lab.runners.kernel.runner import KernelRunner
from balance_lab.runners.sources import hash_of

IDLE_SECONDS = 120.0  # after which a worker assumes that the command has died

Task: TypeAlias = Callable[[Any, GameData], Any]  # is given the worker's runner, and the game


@dataclass(frozen=True)
class Recipe:
    """The settings that make the runner again from a bundle."""

    extraction: Extraction
    model: str | None = None  # the name of its file in the bundle
    bot: str = ""
    engine_settings: EngineSettings = field(default_factory=EngineSettings)


@dataclass(frozen=True)
class Order:
    """The game that a task is for, and the hashes that prove a worker has the same one."""

    session: str
    release: str
    bundle: str
    recipe: Recipe
    overrides: Mapping[str, Scalar]
    game_data_hash: str
    fingerprint: str


@dataclass(frozen=True)
class Reply:
    """A task's result, with how long it took."""

    result: Any
    seconds: float
    godot_version: str


@dataclass
class _Seat:
    """A runner that one thread uses at a time. It outlives a chunk, as starting Godot is slow."""

    runner: Runner
    project: Project
    data: GameData | None = None
    timer: threading.Timer | None = None


_idle: dict[str, list[_Seat]] = {}
_lock = threading.Lock()


@functools.cache
def release_hash() -> str:
    """Covers the code that decides an outcome, which a version number does not."""
    package = Path(balance_lab.__file__).parent
    layers = ("formats", "formulas", "gamedata", "model", "models", "runners")
    files = [package / "jit.py", *(file for one in layers for file in (package / one).rglob("*"))]
    code = [file for file in files if file.suffix in (".py", ".gd", ".json")]
    return hash_of(sorted(file.read_text(encoding="utf-8") for file in code))


def play_batch(batch: Batch, runner: Runner, data: GameData) -> Outcomes:
    return runner.play(data, batch)


def play_jobs(jobs: Sequence[Job], runner: EngineRunner, data: GameData) -> list[Record]:
    pool, records = runner.pool_for(data), dict[int, Record]()
    pool.lost.clear()
    pool.play(jobs, records.__setitem__)
    return [records[row] for row in range(len(jobs))]


def play_afresh(jobs: Sequence[Job], runner: EngineRunner, data: GameData) -> list[Record]:
    runner.pool_for(data).stop()
    return play_jobs(jobs, runner, data)


def report_for_duty(runner: Runner, data: GameData) -> None:
    """Every reply gives the worker's version of Godot."""


def work(order: Order, task: Task, archive: bytes | None) -> Reply | None:
    """None asks for the same task again, with the bundle's archive."""
    if order.release != release_hash():
        raise BalanceLabError(
            "a worker has another release of balance_lab than this machine",
            hint="Install the same one on every worker, and restart them.",
        )
    with unpacked(order.bundle, archive) as folder:
        return _work_in(folder, order, task) if folder else None


def _work_in(folder: Path, order: Order, task: Task) -> Reply:
    seat = _take_seat(order.session) or _new_seat(order.recipe, folder)
    try:
        if seat.data is None or repr(seat.data.overrides) != repr(dict(order.overrides)):
            seat.data = extract(seat.project, order.recipe.extraction, order.overrides)
        read = (seat.data.hash, seat.runner.fingerprint(seat.data))
        if read != (order.game_data_hash, order.fingerprint):
            raise BalanceLabError(
                "the game that a worker received differs from the one on this machine",
                hint="Did a file change during the command, or is it in `exclude` under [engine]?",
            )
        godot = _godot_version(seat.runner)
        began = time.perf_counter()
        result = task(seat.runner, seat.data)
        return Reply(result, time.perf_counter() - began, godot)
    finally:
        _leave_seat(order.session, seat)


def end_session(session: str) -> None:
    while seat := _take_seat(session):
        seat.runner.close()


def _godot_version(runner: Runner) -> str:
    try:
        return runner.godot_version() if isinstance(runner, EngineRunner) else ""
    except BalanceLabError as error:
        hint = "Set GODOT where each worker is started. --godot names one for this machine only."
        raise BalanceLabError(f"on a worker: {error.message}", hint=hint) from None


def _new_seat(recipe: Recipe, folder: Path) -> _Seat:
    runner: Runner
    if recipe.model:
        runner = KernelRunner(folder / "model" / recipe.model, 1)
    else:
        runner = EngineRunner(recipe.bot, 1, None, recipe.engine_settings)
    return _Seat(runner, Project(folder / "game"))


def _take_seat(session: str) -> _Seat | None:
    with _lock:
        if session not in _idle:
            return None
        seat = _idle[session].pop()
        if not _idle[session]:
            del _idle[session]
    if seat.timer:
        seat.timer.cancel()
    return seat


def _leave_seat(session: str, seat: _Seat) -> None:
    seat.timer = threading.Timer(IDLE_SECONDS, end_session, [session])
    seat.timer.daemon = True
    with _lock:
        _idle.setdefault(session, []).append(seat)
        seat.timer.start()
