"""The Godot processes of a cluster's workers, as one pool."""

from collections.abc import Sequence
from functools import partial

from balance_lab.gamedata.data import GameData
from balance_lab.runners.cluster import remote
from balance_lab.runners.cluster.connection import Cluster
from balance_lab.runners.engine.pool import Losses, OnRecord, not_played
from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.worker import Job


class ClusterPool:
    """The Pool whose Godot processes are on a cluster's workers."""

    def __init__(self, cluster: Cluster) -> None:
        self.lost = Losses()
        self.played = 0
        self._cluster = cluster
        self._data: GameData

    def playing(self, data: GameData) -> "ClusterPool":
        self._data = data
        return self

    def play(self, jobs: Sequence[Job], on_record: OnRecord) -> None:
        unplayed = set(range(len(jobs)))
        count = 0 if self.lost.too_many() else len(jobs)
        chunks = self._cluster.share(
            self._data, count, lambda rows: partial(remote.play_jobs, jobs[rows])
        )
        for rows, records in chunks:
            for row, record in enumerate(records, rows.start):
                unplayed.remove(row)
                self.played += 1
                self.lost.note(record)
                on_record(row, record)
            if self.lost.too_many():
                break
        for row in sorted(unplayed):
            on_record(row, not_played())

    def play_apart(self, lists: Sequence[Sequence[Job]], anew: bool = True) -> list[list[Record]]:
        play = remote.play_afresh if anew else remote.play_jobs
        tasks: list[remote.Task] = [partial(play, jobs) for jobs in lists]
        played: list[list[Record]] = self._cluster.each(self._data, tasks)
        for records in played:
            for record in records:
                self.lost.note(record)
        return played
