"""Plays runs in one Godot process, and starts another whenever that one is used up."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Failure
from balance_lab.runners.engine.process import START_TIMEOUT, GodotProcess, ProcessLostError
from balance_lab.runners.engine.records import Record, broken, is_broken, record_of, script_failure

# Godot tells only once of a broken file that stays in memory, so each such run costs a launch.
MAX_RELAUNCHES = 10
_PASSED_ON = ("habits", "shortcuts", "next_draw", "profile")
_GIVEN_UP = Failure("not played: in this cell, run after run broke on what does not load")


@dataclass(frozen=True)
class Launch:
    """What every process of a pool is started with."""

    godot: str
    project: Path
    scratch: Path
    bot: str
    settings: EngineSettings
    stateful: Sequence[str]  # files that can carry state from run to run
    suspects: Sequence[str] = ()  # scripts that earn a notice if a run loads them
    needs: Sequence[str] = ()  # see `needs_of`
    opaque: Sequence[str] = ()  # see `opaque_files`
    watch: bool = False
    profile_seconds: int = 0  # above 0, the process times one run for that long at most
    # Those of them that runs have left in memory. A new process loads these at once, to record
    # their first state.
    guarded: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    setup: Mapping[str, Any]
    seed: int
    columns: Mapping[str, Any]
    at_launch: bool = False  # first in its process, it is played as `isolation = "process"` would
    shortcuts: tuple[str, ...] = ()


class CancelledError(Exception):
    """The pool was stopped under the worker."""


class Worker:
    """One Godot process at a time."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._process: GodotProcess | None = None
        self._reads: list[str] | None = None  # the process tells only when they change
        self._cancelled = False
        self._lock = threading.Lock()
        self.relaunches = Counter[str]()  # in a row, for each cell, after a load that failed

    def play(self, jobs: Sequence[Job], *, notes: bool = False) -> Iterator[Record]:
        """A record for each job, in order, as each ends."""
        done, lost_at = 0, -1
        while done < len(jobs):
            if self.relaunches and self.relaunches[repr(jobs[done].setup)] >= MAX_RELAUNCHES:
                done += 1
                yield broken(_GIVEN_UP)
                continue
            try:
                process = self._started(jobs[done].seed, at_launch=jobs[done].at_launch)
                process.send(_order(jobs[done:], notes))
                while done < len(jobs) and self._process is not None:
                    result = process.receive(self._launch.settings.hang_timeout)
                    record = self._take(result, jobs[done])
                    done += 1
                    yield record
            except ProcessLostError as lost:
                self.stop()
                # Something else may have killed it: only a run that does so twice is to blame.
                if not self._cancelled and (lost.hung or lost_at == done or self._launch.watch):
                    done += 1
                    yield broken(lost.failure) | {"lost": "hang" if lost.hung else "crash"}
                else:
                    lost_at = done

    def ask(self, questions: Sequence[Mapping[str, Any]]) -> list[Any]:
        try:
            process = self._started(0, at_launch=False)
            process.send({"kind": "probe", "questions": questions})
            return list(process.receive(START_TIMEOUT)["answers"])
        except ProcessLostError as lost:
            raise _cannot_start(lost, "reading the game's values") from None
        finally:
            self.stop()

    def still_knows(self, parts: Sequence[str]) -> Sequence[str] | None:
        """The files that the process holds something of, between runs. None: perhaps any.

        `parts` are the paths of sub-resources to look for too.
        """
        if self._process is None:
            return ()
        try:
            self._process.send({"kind": "release", "parts": list(parts)})
            known: list[str] | None = self._process.receive(START_TIMEOUT)["reads"]
        except ProcessLostError:
            return None
        return known

    def cancel(self) -> None:
        """From another thread: ends the process, and lets no other start."""
        with self._lock:
            self._cancelled = True
            if self._process is not None:
                self._process.kill()

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            process.close()

    def _take(self, result: Mapping[str, Any], job: Job) -> Record:
        """The run's record. Ends the process if the run has used it up."""
        record = record_of(result, self._launch.bot)
        self._reads = record["reads"] = result.get("reads", self._reads)
        record["seconds"] = round(result.get("seconds", 0), 4)
        record |= {key: result[key] for key in _PASSED_ON if result.get(key)}
        if result["spent"]:
            self.stop()
            # Loaded in advance, a scene with a part missing would reach the next runs in silence.
            if not result.get("load_failed"):
                self._launch.guarded.extend(result.get("lingering", ()))
        if result["spent"] and result.get("load_failed") and is_broken(record):
            self.relaunches[repr(job.setup)] += 1
        elif self.relaunches:
            del self.relaunches[repr(job.setup)]
        return record

    def _started(self, first_seed: int, *, at_launch: bool) -> GodotProcess:
        if self._process is not None:
            return self._process
        reuse = self._launch.settings.isolation == "reset" and not at_launch
        try:
            return self._start(first_seed, reuse=reuse)
        except ProcessLostError as lost:
            if lost.hung:
                raise _cannot_start(lost, "starting") from None
        try:
            return self._start(first_seed, reuse=reuse)
        except ProcessLostError as lost:
            raise _cannot_start(lost, "starting") from None

    def _start(self, first_seed: int, *, reuse: bool) -> GodotProcess:
        launch, settings = self._launch, self._launch.settings
        with self._lock:
            if self._cancelled:
                raise CancelledError
            process = self._process = GodotProcess(
                launch.godot,
                launch.project,
                launch.scratch,
                fps=settings.fps,
                window=launch.watch,
                debugger=launch.profile_seconds > 0,
            )
        self._reads = []
        try:
            process.connect()
            process.send(
                {
                    "bot": launch.bot,
                    "first_seed": first_seed,
                    "fps": settings.fps,
                    "max_time": float(settings.max_time),
                    "ignore_errors": [_res_path(name) for name in settings.ignore_errors],
                    "reuse": reuse,
                    "profile_seconds": launch.profile_seconds,
                    "watch": launch.watch,
                    "stateful": list(launch.stateful),
                    "suspects": list(launch.suspects),
                    "opaque": list(launch.opaque),
                    "needs": list(launch.needs),
                    "guarded": list(dict.fromkeys(launch.guarded)) if reuse else [],
                }
            )
            _accept(process.receive(START_TIMEOUT), process.home, launch.bot)
        except BaseException:
            self.stop()
            raise
        return process


def _res_path(name: str) -> str:
    return "res://" + name.removeprefix("res://")


def _order(jobs: Sequence[Job], notes: bool) -> dict[str, Any]:
    setups = {id(job.setup): job.setup for job in jobs}
    number = {key: index for index, key in enumerate(setups)}
    rows = [[number[id(job.setup)], job.seed, job.columns, job.shortcuts] for job in jobs]
    return {"kind": "play", "setups": list(setups.values()), "rows": rows, "notes": notes}


def _accept(report: Mapping[str, Any], home: Path, bot: str) -> None:
    if not Path(report["user"]).resolve().is_relative_to(home.resolve()):
        raise BalanceLabError(
            f"this Godot keeps user:// in {report['user']}, and will not be given another",
            hint="Use a build from godotengine.org, and not a Flatpak or a Snap.",
        )
    if report["failure"]:
        failure = script_failure(report["failure"])
        raise RunError(
            failure.message,
            file=failure.file,
            line=failure.line,
            hint="The game or the bot does not load, so no run was played.",
        )
    if bot and (loop := report["unplayable_loop"]):
        raise BalanceLabError(
            f"the game's main loop, {loop}, is not a script that extends SceneTree",
            file="res://project.godot",
            hint="A bot can play only in a scene tree. See application/run/main_loop_type.",
        )
    if bot and not {"play", "setup", "tick"} & set(report.get("methods", ())):
        raise BalanceLabError(
            "the bot has none of the functions play(run), setup(run) and tick(run)",
            file=bot,
            hint="A function bot has `func play(run) -> Dictionary`. See docs/bots.md.",
        )


def _cannot_start(lost: ProcessLostError, doing: str) -> RunError:
    failure = lost.failure
    return RunError(
        f"while {doing}, {failure.message}",
        file=failure.file,
        line=failure.line,
        hint=failure.traceback,
    )
