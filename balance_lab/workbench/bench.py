"""The server's state: the open game, its pending edits and its jobs. It knows of no client."""

import json
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

from balance_lab.cache import Store
from balance_lab.editing.set_values import SetResult
from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.assignments import as_typed, resolve
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.jobs.command import Result
from balance_lab.jobs.failures import explain
from balance_lab.jobs.job_queue import JobQueue
from balance_lab.jobs.request import COMMON_OPTIONS, Request
from balance_lab.jobs.table import COMMANDS
from balance_lab.notices import Notice
from balance_lab.plan.discovery import NoProjectError, find_root
from balance_lab.workbench import pending
from balance_lab.workbench.game import Game, held_error
from balance_lab.workbench.listed_cells import ListedCells
from balance_lab.workbench.live import LiveCheck
from balance_lab.workbench.news import News
from balance_lab.workbench.paths import confined, set_held
from balance_lab.workbench.pending import Edit, Edits, PendingEdits
from balance_lab.workbench.tasks import Task

# Each has a worker of its own, so that an hour's search holds up no verdict and no query.
Lane = Literal["verdicts", "studies", "quick"]

KEPT_TASKS = 40
LOOK_SECONDS = 0.5  # between looks at the disk, unless a look takes over a tenth of that


@dataclass(frozen=True)
class Scope:
    """What the live verdicts play. What is empty is left to the plan."""

    levels: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    runs: int | None = None
    first: str | None = None  # the level to play before the others
    paused: bool = False


class Workbench:
    """One user's sitting. Any thread may call it, and `news` tells of each change.

    Hold `lock` to use `game.project` or `edits.edited`, which read their files lazily.
    """

    def __init__(self, options: Request) -> None:
        self.options = options  # the common options of every job
        self.news = News()
        self.lock = threading.RLock()
        self.game: Game | None = None
        self.edits = PendingEdits({})
        self.revision = 0  # counts the changes to the numbers, on disk or pending
        self.disk_revision = 0  # and those on disk alone
        self.scope = Scope()
        self.check: LiveCheck | None = None
        self.on_disk: Result | None = None  # the verdicts with no edit, while they hold
        self.tasks: dict[int, Task] = {}
        self._is_watched = False  # until a page asks, as the dock has no use for live verdicts
        self._scratch = tempfile.TemporaryDirectory(prefix="workbench-", ignore_cleanup_errors=True)
        self.picked = self.new_folder()  # holds copies of the files that the user has chosen
        self.results = self.new_folder()
        self._store = Store("workbench", "edits")
        self._stored: Edits = {}
        self._queues = {lane: JobQueue() for lane in get_args(Lane)}
        try:
            self.open(options.project, read=False)
        except NoProjectError:  # the page then offers the examples
            if options.project:
                raise
        threading.Thread(target=self._follow_disk, daemon=True).start()

    def close(self) -> None:
        self.news.close()
        if self.check:
            self.check.cancel()
        for queue in self._queues.values():
            queue.close()
        self._store.close()
        self._scratch.cleanup()

    def new_folder(self) -> Path:
        """An empty one, which lasts as long as the server."""
        return Path(tempfile.mkdtemp(dir=self._scratch.name)).resolve()

    def open(self, path: Path | None, *, read: bool = True) -> None:
        root = find_root(path)
        with self.lock:
            if not self.game or self.game.root != root:
                for task in self.tasks.values():
                    task.job.cancel()
                self.tasks, self.scope = {}, Scope()
                self.results = self.new_folder()
                self._stored = self._stored_edits(root)
                self.edits = PendingEdits(self._stored)
            self.game = Game(root, self.options.godot)
            self.check_again(keep_disk=False)  # which only ends the last, as nothing is read yet
            if read:
                self.refresh()

    def allow_code(self) -> None:
        set_held(self.opened().root, False)
        self.refresh()

    def opened(self) -> Game:
        if not self.game:
            raise BalanceLabError("no game is open", hint="Open one, or an example.")
        return self.game

    def refresh(self) -> None:
        """Catch up with the disk."""
        with self.lock:
            if self.game and self.game.refresh():
                self.edits.cells = ListedCells(self.game.sheets)
                with suppress(BalanceLabError):  # the edits wait until the game can be read
                    self.edits.follow(self.game.project)
                self._numbers_changed(on_disk=True)

    @contextmanager
    def editing(self) -> Iterator[Project]:
        """Around a change of `edits`. It gives the game as it was last read from disk."""
        with self.lock:
            yield self.opened().project
            self._numbers_changed()

    def edit(self, assignments: Sequence[str], level: str | None = None) -> list[Notice]:
        """As typed after `set`, but a relative edit starts from the pending value.

        `level` is the one that they are likely to move, which is then played first.
        """
        with self.editing() as project:
            wanted = resolve(self.edits.edited or project, assignments)
            self.scope = replace(self.scope, first=level or self.scope.first)
            self.edits.set(project, wanted.values)
        return wanted.notices

    def offer(self, edits: Edits) -> None:
        """Make pending the edits of a fix, if the values that it started from still stand."""
        with self.editing() as project:
            if moved := pending.conflicts(self.edits.edited or project, edits):
                message = f"{next(iter(moved))} has changed since this fix was found"
                raise BalanceLabError(message, hint="Search again.")
            self.edits.set(project, {address: one.new for address, one in edits.items()})

    def preview(self, edits: Edits) -> SetResult:
        with self.lock:
            self.refresh()
            return pending.preview(self.opened().lab(), edits)

    def players_for(self, edits: Edits) -> bytes | None:
        """Those that `apply` saves with these edits, as `tune --write` would."""
        return pending.players_for(self.opened().lab(), edits, reversed(self.tasks.values()))

    def apply(self, edits: Edits, seal: str) -> SetResult:
        """Write the diff of `preview`, known by its `pending.seal`, or nothing."""
        with self.lock:
            self.refresh()
            written = pending.write(self.opened().lab(), edits, seal, self.players_for(edits))
            self.edits.earlier.clear()
            self.edits.undone.clear()
            self.refresh()
        return written

    def request(
        self, command: str, arguments: Mapping[str, Any], what_if: Mapping[str, Scalar]
    ) -> Request:
        """With the sitting's options, and with no path that leads out of the project."""
        if command == "serve":
            raise BalanceLabError("the workbench is running already")
        if command == "project unpack":
            raise BalanceLabError("an archive is unpacked under Open, which holds back its code")
        game, asked = self.game, Request(command, arguments).checked()
        row = COMMANDS[command]
        if "--project" not in row.ignores and self.opened().is_held:
            raise held_error()
        homes = [*(game.homes if game else ()), self.results, self.picked]
        request = replace(
            self.options,
            command=command,
            arguments={name: confined(one, homes) for name, one in asked.arguments.items()},
            project=game.root if game else None,
            overrides=as_typed(what_if) or None,
        )
        unused = {one.name: one.default for one in COMMON_OPTIONS if one.flag in row.ignores}
        return replace(request, **unused)

    def run(self, request: Request, lane: Lane = "studies", slot: str = "") -> Task:
        """A task with a `slot` cancels the last one of that slot, and takes its place."""
        with self.lock:
            task = self._submit(request, lane)
            task.slot, task.revision = slot, self.revision
            task.disk_revision = self.disk_revision
            over = [key for key, one in self.tasks.items() if one.job.outcome and not one.slot]
            dropped = set(over[: max(0, len(over) - KEPT_TASKS)])
            for replaced in (one for one in self.tasks.values() if slot and one.slot == slot):
                replaced.job.cancel()
                dropped.add(replaced.id)
            kept = {key: one for key, one in self.tasks.items() if key not in dropped}
            self.tasks = kept | {task.id: task}
        self.news.tell()
        return task

    def task(self, number: int) -> Task:
        whole = self.check.whole if self.check else None
        if task := whole if whole and whole.id == number else self.tasks.get(number):
            return task
        raise BalanceLabError("this result is no longer held", hint="Run it again.")

    def watch(self) -> None:
        """Keep the verdicts live from now on."""
        if not self._is_watched:
            self._is_watched = True
            threading.Thread(target=self.check_again, daemon=True).start()

    def rescope(self, scope: Scope, seed: int | None, runner: str | None) -> None:
        """The seed and the runner are those of every job from now on."""
        with self.lock:
            options = replace(self.options, seed=seed, runner=runner)
            replace(options, command="simulate", arguments={"runs": scope.runs}).checked()
            self.options, self.scope = options, scope
            self.check_again(keep_disk=False)

    def check_again(self, *, keep_disk: bool = True) -> None:
        with self.lock, ExitStack() as afterwards:
            if self.check:  # once it is replaced, so that no client is shown it as cancelled
                afterwards.callback(self.check.cancel)
            self.on_disk = (self.check and self.check.on_disk) or self.on_disk
            if not keep_disk:
                self.on_disk = None
            game, scope, check = self.game, self.scope, None
            is_wanted = self._is_watched and not (scope.paused or self.news.is_closed)
            if is_wanted and game and game.can_play and not (game.problem or self.edits.problem):
                chosen = [level for level in game.levels if level in scope.levels]
                cells = {"levels": chosen, "styles": scope.styles, "inputs": scope.inputs}
                request = self.request("simulate", cells | {"runs": scope.runs}, self.edits.values)
                check = LiveCheck(
                    replace(request, out=self.results, save_runs=True),
                    sorted(chosen or game.levels, key=lambda level: level != scope.first),
                    lambda one: self._submit(one, "verdicts"),
                    self.news.tell,
                    self.on_disk,
                )
            self.check = check
        self.news.tell()

    def _submit(self, request: Request, lane: Lane) -> Task:
        with suppress(BalanceLabError):  # which the job then fails with
            plain = replace(request, project=None, out=None, save_runs=False)
            request = replace(request, typed=plain.checked().words())
        model_files = self.game.model_files if self.game else {}
        return Task(self._queues[lane].submit(request), self.news.tell, model_files.update)

    def _numbers_changed(self, *, on_disk: bool = False) -> None:
        self.revision += 1
        self.disk_revision += on_disk
        self.check_again(keep_disk=not on_disk)
        if self.edits.edits != self._stored:  # another server may have this game open too
            self._stored = self.edits.edits
            self._store.put(ascii(str(self.opened().root)), json.dumps(self._stored).encode())

    def _stored_edits(self, root: Path) -> Edits:
        stored = json.loads(self._store.get(ascii(str(root))) or b"{}")
        edits = {address: Edit(*fields) for address, fields in stored.items()}
        return {at: one._replace(cell=one.cell and (*one.cell,)) for at, one in edits.items()}

    def _follow_disk(self) -> None:
        while not self.news.is_closed:
            started = time.monotonic()
            try:
                self.refresh()
            except Exception as error:  # or the verdicts would go stale in silence
                self.opened().problem = explain(error)
                self.check_again()
            time.sleep(min(max(LOOK_SECONDS, 10 * (time.monotonic() - started)), 5))
