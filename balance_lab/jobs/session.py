"""Runs requests in this process, and saves their results. Every client's requests end up here."""

import inspect
import pkgutil
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance_lab.errors import BalanceLabError
from balance_lab.jobs import interrupts
from balance_lab.jobs.command import Command, Result
from balance_lab.jobs.request import COMMON_OPTIONS, Request
from balance_lab.jobs.table import COMMANDS
from balance_lab.journal import Content
from balance_lab.lab.monitor import Changed, Loaded, Monitor, Remark

if TYPE_CHECKING:
    from balance_lab.lab.lab import Lab
    from balance_lab.lab.workspace import Workspace
    from balance_lab.results.run_log import RunLog


class Session:
    """The holder of a workspace, which it opens when a request needs one and keeps for the next."""

    def __init__(self, *, single_use: bool = False) -> None:
        self._single_use = single_use  # so it need not take stock of the game's files
        self._workspace: Workspace | None = None
        self._opened_with: object = None

    def close(self) -> None:
        """End what the runners started. The game stays parsed, and the session can go on."""
        if self._workspace:
            self._workspace.close()

    def run(self, request: Request, monitor: Monitor) -> Result:
        from balance_lab.results import saving

        started = time.time()
        asked = request.checked()
        command = COMMANDS[asked.command]
        request = without_unused(asked, command, monitor)
        if request.out:
            saving.prepare(request.out)
        elif request.save_runs:
            raise BalanceLabError("--save-runs needs a folder to save in", hint="Add --out DIR.")
        with ExitStack() as cleanup:
            runs = None
            if request.save_runs:
                from balance_lab.results.run_log import RunLog

                runs = cleanup.enter_context(closing(RunLog()))
            files: dict[str, Content] = {}
            open_lab = cache(lambda: self._lab(request, monitor, runs, files))
            try:
                result = _call(command, request, open_lab, monitor)
            finally:
                if open_lab.cache_info().currsize and not self._single_use:
                    _tell_loaded(open_lab().workspace, monitor)
            interrupts.check()  # one that was swallowed may have passed for a broken run
            if request.in_history and open_lab.cache_info().currsize and "total_runs" in result:
                _keep(result, asked, open_lab(), started)
            if request.out:
                files |= command.files(result)
                try:
                    saving.save(request.out, result, asked.words(), started, runs, files)
                except BalanceLabError as error:
                    if result.get("written") or result.get("updated"):
                        error.message += " to --out. The change to the project has been made"
                    raise
            if runs and not runs.count:
                monitor.emit(Remark(f"{command.name} had no runs for --save-runs to save"))
        if command.writes:
            with suppress(BalanceLabError):  # the work is done, so that is the next request's error
                self._refresh(monitor)
        return result

    def _lab(
        self, request: Request, monitor: Monitor, runs: "RunLog | None", files: dict[str, Content]
    ) -> "Lab":
        from balance_lab.lab.lab import DEFAULT_SEED, Lab
        from balance_lab.lab.workspace import Workspace
        from balance_lab.plan.discovery import find_root
        from balance_lab.plan.load import load_plan

        root = find_root(request.project)
        settings: dict[str, Any] = {
            name: getattr(request, name) for name in ("jobs", "godot", "scheduler")
        }
        if not self._workspace or self._opened_with != (root, settings):
            self.close()
            self._workspace = Workspace(load_plan(root), **settings)
            self._opened_with = root, settings
        self._refresh(monitor)
        seed = DEFAULT_SEED if request.seed is None else request.seed
        observer = runs.add if runs else None
        return Lab(
            self._workspace,
            seed,
            request.overrides or (),
            request.runner,
            monitor,
            observer,
            result_files=files,
            save_players=runs.add_players if runs else None,
        )

    def _refresh(self, monitor: Monitor) -> None:
        if self._workspace and not self._single_use and (files := self._workspace.refresh()):
            monitor.emit(Changed(files))


def _tell_loaded(workspace: "Workspace", monitor: Monitor) -> None:
    """A client that follows the disk runs no model, so it cannot know what one imports."""
    if isinstance(workspace.plan.model, Path) and workspace.model_files:
        monitor.emit(Loaded(workspace.model_files))


def _keep(result: Result, request: Request, lab: "Lab", started: float) -> None:
    """A history that cannot be written must not cost the user the result."""
    from balance_lab.jobs.keeping import keep

    try:
        keep(result, request, lab, started)
    except (BalanceLabError, OSError) as error:
        lab.remark(f"the result could not be kept in the history: {error}")


def without_unused(request: Request, command: Command, monitor: Monitor) -> Request:
    """A script may give every command the same options, so only a lost what-if is an error."""
    ignored = [one for one in COMMON_OPTIONS if one.flag in command.ignores]
    flags = [str(one.flag) for one in ignored if getattr(request, one.name) != one.default]
    if "--set" in flags:
        raise BalanceLabError(f"{command.name} takes no what-if", hint="Leave out --set.")
    if flags:
        monitor.emit(Remark(f"{command.name} does not use {', '.join(flags)}"))
    return replace(request, **{one.name: one.default for one in ignored})


def _call(
    command: Command, request: Request, open_lab: Callable[[], "Lab"], monitor: Monitor
) -> Result:
    function = pkgutil.resolve_name(command.function or f"balance_lab:{command.name}")
    call = inspect.signature(function).bind_partial()  # it knows which go by position
    supplied: dict[str, Callable[[], object]] = {
        "lab": open_lab,
        "godot": lambda: request.godot,
        "monitor": lambda: monitor,
        "out": lambda: request.out,
        "at_seed": lambda: request.seed,
        "path": lambda: request.project,
    }
    for name in supplied.keys() & call.signature.parameters.keys():
        call.arguments[name] = supplied[name]()
    for one in command.parameters:
        if (value := request.arguments[one.name]) is not None:
            call.arguments[one.name] = one.convert(value) if one.convert else value
    result: Result = function(*call.args, **call.kwargs)
    return result
