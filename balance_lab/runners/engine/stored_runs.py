"""Finished runs, each kept for as long as the files that it read stay as they were."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from balance_lab.cache import Store
from balance_lab.runners.base import Evidence
from balance_lab.runners.engine.records import Record, is_broken
from balance_lab.runners.engine.traced_files import TracedFiles
from balance_lab.runners.engine.worker import Job
from balance_lab.runners.sources import hash_of

MAX_WAYS = 8  # for one run, how many different sets of files are remembered
MAX_SETUPS, MAX_SEEDS = 64, 300  # of a level and of a setup, how many are counted as witnesses


class StoredRuns:
    """The runs of one state of a game. States that differ only in traced files share a store.

    A run's key leads to the sets of files that it has been seen to read. With the content of such a
    set, it leads to the record.
    """

    def __init__(self, store: Store, traced: TracedFiles, facts: Mapping[str, str]) -> None:
        """`facts` has what identifies the content of each file."""
        self._store, self._facts = store, facts
        self._traced = traced
        self._state = hash_of(f"{name}\0{fact}" for name, fact in sorted(facts.items()))
        self._files: dict[str, frozenset[str] | None] = {}  # each set, by its id
        self._contents: dict[str, str] = {}  # the same
        self._ids: dict[tuple[str, ...] | None, str] = {}  # by the paths that a run reported

    def get(self, key: str) -> Record | None:
        for files_id in self._read(key) or ():
            if self._files_of(files_id) is not None:
                record: Record | None = self._read(self._place(key, files_id))
                if record:
                    return record | {"files": files_id}
        return None

    def labelled(self, record: Record) -> Record:
        """With the id of the files that it read, in place of the paths that it reported."""
        paths = None if record.get("reads") is None else tuple(record["reads"])
        if paths not in self._ids:
            names = sorted(self._traced.among(paths))
            files_id = self._ids[paths] = hash_of(["files", *names])[:16]
            if self._files_of(files_id) is None:
                self._write(files_id, names)
                self._files[files_id] = frozenset(names)
        rest = {name: value for name, value in record.items() if name != "reads"}
        return rest | {"files": self._ids[paths]}

    def put(self, key: str, labelled: Record) -> None:
        files_id = labelled["files"]
        if files_id not in (ways := self._read(key) or []):
            self._write(key, [files_id, *ways][:MAX_WAYS])
        self._write(self._place(key, files_id), labelled)

    def note(self, name: str) -> Any:
        """What has been found out about this very state of the game, or None."""
        return self._read(f"{self._state} {name}")

    def keep_note(self, name: str, value: object) -> None:
        self._write(f"{self._state} {name}", value)

    def witness(self, runs: Iterable[tuple[Job, Record]]) -> None:
        """Notes, for each level, these runs and the files that any of them has read."""
        by_setup: dict[int, list[tuple[Job, Record]]] = defaultdict(list)
        for job, record in runs:
            if not is_broken(record):
                by_setup[id(job.setup)].append((job, record))
        levels: dict[str, dict[str, Any]] = {}
        for played in by_setup.values():
            setup = played[0][0].setup
            if (level := setup["level"]) not in levels:
                levels[level] = self._witnessed(level)
            seen, name = levels[level], _name_of(setup)
            read = (self._files_of(one) or () for one in {record["files"] for _, record in played})
            seen["files"] = sorted(set(seen["files"]).union(*read))
            seeds = {*seen["seeds"].get(name, ()), *(job.seed for job, _ in played)}
            if name in seen["seeds"] or len(seen["seeds"]) < MAX_SETUPS:
                seen["seeds"][name] = sorted(seeds)[:MAX_SEEDS]
        for level, seen in levels.items():
            self.keep_note(f"level {level}", seen)

    def never_read(
        self, names: Collection[str], setups: Sequence[Mapping[str, Any]], evidence: Evidence
    ) -> list[bool]:
        """For each setup, whether enough runs were witnessed, and none read any of these files."""
        if not self._traced.names.issuperset(names):
            return [False] * len(setups)
        levels = {level: self._witnessed(level) for level in {one["level"] for one in setups}}
        clear = {
            level: seen["seeds"]
            for level, seen in levels.items()
            if set(names).isdisjoint(seen["files"])
            and sum(map(len, seen["seeds"].values())) >= evidence.of_level
        }
        return [
            len(clear.get(one["level"], {}).get(_name_of(one), ())) >= evidence.of_setup
            for one in setups
        ]

    def _witnessed(self, level: str) -> dict[str, Any]:
        return self.note(f"level {level}") or {"files": [], "seeds": {}}

    def _files_of(self, files_id: str) -> frozenset[str] | None:
        if files_id not in self._files:
            names = self._read(files_id)
            self._files[files_id] = None if names is None else frozenset(names)
        return self._files[files_id]

    def _place(self, key: str, files_id: str) -> str:
        if files_id not in self._contents:
            names = sorted(self._files[files_id] or ())
            self._contents[files_id] = hash_of([files_id, *(self._facts[one] for one in names)])[
                :32
            ]
        return f"{key} {self._contents[files_id]}"

    def _read(self, key: str) -> Any:
        return json.loads(self._store.get(key) or "null")

    def _write(self, key: str, value: object) -> None:
        self._store.put(key, json.dumps(value).encode())


def _name_of(setup: Mapping[str, Any]) -> str:
    """The same whichever trained player has the seat."""
    return hash_of([json.dumps({**setup, "policy": None}, sort_keys=True)])[:16]
