"""A runner that has the workers of a cluster play for another."""

import contextlib
import dataclasses
import logging
import time
import uuid
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from balance_lab.errors import BalanceLabError, RunError, missing_extra
from balance_lab.gamedata.data import GameData
from balance_lab.runners.base import Batch, OnProgress, Outcomes, Runner, Story
from balance_lab.runners.cluster import remote
from balance_lab.runners.cluster.bundle import Bundle
from balance_lab.runners.cluster.pieces import joined, rows_of
from balance_lab.runners.cluster.remote import Order, Recipe, Reply
from balance_lab.runners.kernel.runner import KernelRunner

CHUNK_SECONDS = 2.0
CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 120


class ClusterRunner:
    """Only `play` goes to the cluster. A replay, being one run, stays with the local runner."""

    def __init__(
        self, local: Runner, recipe: Recipe, scheduler: str, warn: Callable[[str], None]
    ) -> None:
        self.name = local.name
        self.local = local
        self._model_files = None
        if isinstance(local, KernelRunner):
            self._model_files = {Path(file).name: text for file, text in local.files.items()}
            recipe = dataclasses.replace(recipe, model=next(iter(self._model_files)))
        self._recipe = recipe
        self._scheduler = scheduler
        self._warn = warn
        self._session = uuid.uuid4().hex
        self._client: Any = None
        self._bundles: dict[Path, Bundle] = {}
        self._archives: dict[str, Any] = {}
        self._godot_versions: set[str] = set()
        self._chunk_rows = 1

    def play(self, data: GameData, batch: Batch, on_progress: OnProgress | None = None) -> Outcomes:
        if not len(batch):
            return self.local.play(data, batch)
        outcomes = joined(self._play_chunks(data, batch, on_progress or (lambda rows: None)))
        if outcomes.failures and isinstance(self.local, KernelRunner):
            # Which runs get a traceback depends on the whole batch, which only we have.
            rows = np.array(sorted(outcomes.failures))
            again = self.local.play(data, rows_of(batch, rows)).failures
            failures = {**outcomes.failures, **{int(rows[at]): why for at, why in again.items()}}
            outcomes = dataclasses.replace(outcomes, failures=failures)
        return outcomes

    def tell(self, data: GameData, batch: Batch) -> Story:
        return self.local.tell(data, batch)

    def fingerprint(self, data: GameData) -> str:
        return self.local.fingerprint(data)

    def close(self) -> None:
        if self._client is not None:
            client, self._client, self._archives = self._client, None, {}
            with contextlib.suppress(Exception):  # a cluster that is gone has nothing to end
                client.run(remote.end_session, self._session, callback_timeout=CONNECT_SECONDS)
            with contextlib.suppress(Exception):
                client.close(timeout=CONNECT_SECONDS)
        self.local.close()

    def _play_chunks(self, data: GameData, batch: Batch, report: OnProgress) -> list[Outcomes]:
        client, bundle = self._connect(), self._bundle_of(data)
        import distributed

        order = Order(
            self._session,
            remote.release_hash(),
            bundle.digest,
            self._recipe,
            data.overrides,
            data.hash,
        )
        pending: dict[Any, slice] = {}
        parts: dict[int, Outcomes] = {}
        next_row, threads, staffed_at = 0, self._threads(), time.monotonic()

        def submit(rows: slice, archive: Any = None) -> None:
            chunk = rows_of(batch, rows)
            pending[client.submit(remote.play_chunk, order, chunk, archive, pure=False)] = rows

        try:
            while pending or next_row < len(batch):
                while next_row < len(batch) and len(pending) < 2 * max(threads, 1):
                    fair_share = -((next_row - len(batch)) // max(threads, 1))
                    size = min(self._chunk_rows, fair_share)
                    submit(slice(next_row, next_row + size))
                    next_row += size
                with contextlib.suppress(TimeoutError), client.as_current():
                    distributed.wait(list(pending), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in pending if future.done()]:
                    rows = pending.pop(future)
                    if (reply := future.result()) is None:
                        submit(rows, self._archive_of(bundle))
                        continue
                    self._learn_from(reply)
                    parts[rows.start] = reply.outcomes
                    report(len(reply.outcomes))
                if threads := self._threads():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > WORKERLESS_SECONDS:
                    raise RunError(
                        f"the cluster has had no worker for {WORKERLESS_SECONDS} seconds"
                    )
        except BalanceLabError:
            raise
        except Exception as error:
            raise RunError(
                f"the cluster failed: {type(error).__name__}: {error}",
                hint="Every worker needs balance_lab installed. Their logs may say more.",
            ) from None
        finally:
            for future in pending:
                future.release()
        return [parts[start] for start in sorted(parts)]

    def _learn_from(self, reply: Reply) -> None:
        rows = len(reply.outcomes)
        fitting = int(rows * CHUNK_SECONDS / max(reply.seconds, 1e-6))
        self._chunk_rows = max(1, min(fitting, max(8 * rows, self._chunk_rows)))
        self._godot_versions.add(reply.godot_version)
        if len(self._godot_versions) > 1:
            raise BalanceLabError(
                f"the workers have different Godots: {', '.join(sorted(self._godot_versions))}",
                hint="Results would depend on who played a run. Install one version on all.",
            )

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _bundle_of(self, data: GameData) -> Bundle:
        root = data.project.root
        if root not in self._bundles:
            exclude = self._recipe.engine_settings.get("exclude", ())
            self._bundles[root] = Bundle(root, exclude, self._model_files)
        return self._bundles[root]

    def _archive_of(self, bundle: Bundle) -> Any:
        """A task, and not scattered data, so that the scheduler can give it again to any worker."""
        if bundle.digest not in self._archives:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                key = f"balance_lab-bundle-{bundle.digest}"
                self._archives[bundle.digest] = self._client.submit(
                    bytes, bundle.archive(), key=key
                )
        return self._archives[bundle.digest]

    def _connect(self) -> Any:
        if self._client is None:
            try:
                import distributed
            except ImportError:
                raise missing_extra("--scheduler", "cluster") from None
            logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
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
