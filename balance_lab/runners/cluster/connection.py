"""A dask.distributed cluster, as something that does tasks on a game."""

import contextlib
import logging
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from balance_lab.errors import BalanceLabError, RunError, missing_extra
from balance_lab.gamedata.data import GameData
from balance_lab.runners.base import Runner
from balance_lab.runners.cluster import remote
from balance_lab.runners.cluster.bundle import Bundle
from balance_lab.runners.cluster.remote import Order, Recipe, Reply, Task

CHUNK_SECONDS = 2.0
CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 120

TaskOf: TypeAlias = Callable[[slice], Task]


class Cluster:
    """A connection to a dask scheduler, which is made on first use."""

    def __init__(
        self,
        scheduler: str,
        local: Runner,
        recipe: Recipe,
        model_files: Mapping[str, bytes] | None,
        warn: Callable[[str], None],
    ) -> None:
        self.godot_version = ""  # the workers', once one has played the engine runner
        self._scheduler = scheduler
        self._local = local
        self._recipe = recipe
        self._model_files = model_files
        self._warn = warn
        self._session = uuid.uuid4().hex
        self._client: Any = None
        self._bundles: dict[Path, Bundle] = {}
        self._archives: dict[str, Any] = {}
        self._chunk_rows = 1

    def each(self, data: GameData, tasks: list[Task]) -> list[Any]:
        """Their results, in order."""
        done = self._replies(data, len(tasks), lambda rows: tasks[rows.start], lambda: 1)
        results = {rows.start: reply.result for rows, reply in done}
        return [results[number] for number in range(len(tasks))]

    def share(self, data: GameData, count: int, task_of: TaskOf) -> Iterator[tuple[slice, Any]]:
        """Cuts so many rows into chunks of a few seconds, and gives each result as it comes."""
        for rows, reply in self._replies(data, count, task_of, lambda: self._chunk_rows):
            size = rows.stop - rows.start
            fitting = int(size * CHUNK_SECONDS / max(reply.seconds, 1e-6))
            self._chunk_rows = max(1, min(fitting, max(8 * size, self._chunk_rows)))
            yield rows, reply.result

    def close(self) -> None:
        if self._client is not None:
            client, self._client, self._archives = self._client, None, {}
            with contextlib.suppress(Exception):  # a cluster that is gone has nothing to end
                client.run(remote.end_session, self._session, callback_timeout=CONNECT_SECONDS)
            with contextlib.suppress(Exception):
                client.close(timeout=CONNECT_SECONDS)

    def _replies(
        self, data: GameData, count: int, task_of: TaskOf, most_rows: Callable[[], int]
    ) -> Iterator[tuple[slice, Reply]]:
        client, bundle = self._connect(), self._bundle_of(data)
        order = Order(
            self._session,
            remote.release_hash(),
            bundle.digest,
            self._recipe,
            data.overrides,
            data.hash,
            self._local.fingerprint(data),
        )
        pending: dict[Any, slice] = {}
        next_row, staffed_at = 0, time.monotonic()

        def submit(rows: slice, archive: Any = None) -> None:
            pending[client.submit(remote.work, order, task_of(rows), archive, pure=False)] = rows

        try:
            while pending or next_row < count:
                if threads := self._threads():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > WORKERLESS_SECONDS:
                    raise RunError(f"the cluster has had no worker for {WORKERLESS_SECONDS} s")
                while next_row < count and len(pending) < 2 * max(threads, 1):
                    fair_share = -((next_row - count) // max(threads, 1))
                    size = min(most_rows(), fair_share)
                    submit(slice(next_row, next_row + size))
                    next_row += size
                for future, reply in self._finished(list(pending)):
                    rows = pending.pop(future)
                    if reply is None:
                        submit(rows, self._archive_of(bundle))
                    else:
                        self._check_godot(reply.godot_version)
                        yield rows, reply
        except BalanceLabError:
            raise
        except Exception as error:
            raise _cluster_failed(error, lost=client.status != "running") from None
        finally:
            for future in pending:
                future.release()

    def _finished(self, futures: list[Any]) -> Iterator[tuple[Any, Reply | None]]:
        """Those that end within a second."""
        import distributed

        with contextlib.suppress(TimeoutError), self._client.as_current():
            distributed.wait(futures, timeout=1, return_when="FIRST_COMPLETED")
        for future in [future for future in futures if future.done()]:
            try:
                # If its worker has just died, this waits for another, and there may be none.
                yield future, future.result(timeout=WORKERLESS_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise

    def _check_godot(self, version: str) -> None:
        self.godot_version = self.godot_version or version
        if version != self.godot_version:
            raise BalanceLabError(
                f"the workers have different Godots: {self.godot_version} and {version}",
                hint="Results would depend on who played a run. Install one version on all.",
            )

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _bundle_of(self, data: GameData) -> Bundle:
        root = data.project.root
        if root not in self._bundles:
            exclude = self._recipe.engine_settings.exclude
            self._bundles[root] = Bundle(root, exclude, self._model_files)
        return self._bundles[root]

    def _archive_of(self, bundle: Bundle) -> Any:
        """A task, and not scattered data, so that the scheduler can give it again to any worker."""
        if bundle.digest not in self._archives:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                archive = self._client.submit(bytes, bundle.archive(), pure=False)
            self._archives[bundle.digest] = archive
        return self._archives[bundle.digest]

    def _connect(self) -> Any:
        if self._client is None:
            try:
                import distributed
            except ImportError:
                raise missing_extra("--scheduler", "cluster") from None
            # What goes wrong is raised too, and their logs are tracebacks.
            for name in ("client", "batched", "core", "comm"):
                logging.getLogger(f"distributed.{name}").setLevel(logging.CRITICAL + 1)
            try:
                self._client = distributed.Client(
                    self._scheduler, timeout=CONNECT_SECONDS, set_as_default=False
                )
            except (OSError, ValueError, RuntimeError) as error:
                raise BalanceLabError(
                    f"cannot reach a dask scheduler at '{self._scheduler}': {error}",
                    hint="Give the address that `dask scheduler` printed, as tcp://HOST:8786.",
                ) from None
            if not self._threads():
                self._warn("the cluster has no worker yet: waiting for one")
        return self._client


def _cluster_failed(error: Exception, *, lost: bool) -> RunError:
    if lost:
        return RunError(
            "the connection to the scheduler was lost",
            hint="Run the command again. Engine runs that had finished are kept.",
        )
    return RunError(
        f"the cluster failed: {type(error).__name__}: {error}",
        hint="Every worker needs balance_lab installed. Their logs may say more.",
    )
