"""A runner that has the workers of a cluster play for another."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.notices import Notice
from balance_lab.runners.base import Batch, Evidence, OnProgress, Outcomes, Runner, Setup, Story
from balance_lab.runners.cluster import remote
from balance_lab.runners.cluster.connection import Cluster
from balance_lab.runners.cluster.pieces import joined
from balance_lab.runners.cluster.pool import ClusterPool
from balance_lab.runners.cluster.remote import Recipe
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.kernel.runner import KernelRunner


class ClusterRunner:
    """The runner that plays on a cluster. A replay, being one run, stays with the local runner."""

    def __init__(
        self, local: Runner, recipe: Recipe, scheduler: str, warn: Callable[[str], None]
    ) -> None:
        self.name = local.name
        self.local = local
        model_files = None
        if isinstance(local, KernelRunner):
            model_files = local.portable_files()
            recipe = dataclasses.replace(recipe, model=next(iter(model_files)))
        self._cluster = Cluster(scheduler, local, recipe, model_files, warn)
        self._pool = ClusterPool(self._cluster)

    def play(self, data: GameData, batch: Batch, on_progress: OnProgress | None = None) -> Outcomes:
        if not isinstance(self.local, EngineRunner):
            return self._play_model(data, batch, on_progress or (lambda rows: None))
        version = self._godot_version(data)
        return self.local.play_in(self._pool.playing, version, data, batch, on_progress)

    def tell(self, data: GameData, batch: Batch) -> Story:
        return self.local.tell(data, batch)

    def out_of_reach(
        self, games: Sequence[GameData], setups: Sequence[Setup], evidence: Evidence
    ) -> list[bool]:
        if not isinstance(self.local, EngineRunner):
            return self.local.out_of_reach(games, setups, evidence)
        return self.local.out_of_reach_in(self._godot_version(games[0]), games, setups, evidence)

    def notices(self, data: GameData) -> Sequence[Notice]:
        return self.local.notices(data)

    def fingerprint(self, data: GameData) -> str:
        return self.local.fingerprint(data)

    def close(self) -> None:
        self._cluster.close()
        self.local.close()

    def _godot_version(self, data: GameData) -> str:
        """The workers'. Stored runs go by it, and we may have no Godot here."""
        if not self._cluster.godot_version:
            self._cluster.each(data, [remote.report_for_duty])
        return self._cluster.godot_version

    def _play_model(self, data: GameData, batch: Batch, report: OnProgress) -> Outcomes:
        if not len(batch):
            return self.local.play(data, batch)
        parts: dict[int, Outcomes] = {}
        for rows, part in self._cluster.share(
            data, len(batch), lambda rows: partial(remote.play_batch, batch.rows(rows))
        ):
            parts[rows.start] = part
            report(len(part))
        outcomes = joined([parts[start] for start in sorted(parts)])
        if not outcomes.failures:
            return outcomes
        # Which runs get a traceback depends on the whole batch, which only we have.
        broken = np.array(sorted(outcomes.failures))
        again = self.local.play(data, batch.rows(broken)).failures
        failures = {**outcomes.failures, **{int(broken[at]): why for at, why in again.items()}}
        return dataclasses.replace(outcomes, failures=failures)
