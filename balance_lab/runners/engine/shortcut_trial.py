"""Finds, level by level, the shortcuts that leave a game's runs exactly as they are."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from balance_lab.cache import Store
from balance_lab.runners.engine.pool import Pool
from balance_lab.runners.engine.records import Record, is_broken, outcome_part
from balance_lab.runners.engine.repeat_check import Suspects, are_slow, check_against_launch, spread
from balance_lab.runners.engine.worker import Job

# By their names in the plan and in harness/shortcuts.gd.
SHORTCUTS = {
    "drawing": "skipping _draw",
    "loading": "keeping files loaded",
    "animation": "stopping looping animations",
    "particles": "thinning particles",
}
# Only the last of the first is compared: a process keeps nothing until it has played a run or two.
FIRST_RUNS, MORE_RUNS = 3, 6
_WATCHES_ANIMATION = re.compile(
    rb"frame_changed|animation_looped|\bget_frame\(|frame_progress|animation_position"
    rb"|\.frame\b(?!\s*=[^=])|\bframe\s*(?:[!=]=|[<>%]|in\b)|\bmatch\s+frame\b"
    rb"|\b(?:add_animation\w*|set_animation_loop|set_loop_mode)\(|\.loop_mode\b"
)


def offered(asked: bool | Collection[str], folder: Path, names: Collection[str]) -> tuple[str, ...]:
    """Of those that the plan allows, the ones that the game's text does not rule out."""
    allowed = [name for name in SHORTCUTS if asked is True or name in (asked or ())]
    texts = ((folder / name).read_bytes() for name in names if name.endswith((".gd", ".tscn")))
    if "animation" in allowed and any(map(_WATCHES_ANIMATION.search, texts)):
        allowed.remove("animation")
    return tuple(allowed)


class ShortcutTrial:
    """A level takes a shortcut once runs that used it have ended as they do without it."""

    def __init__(self, names: Sequence[str], key: str | None) -> None:
        """`key` names the game, where the verdicts are to be stored."""
        self._names, self._key = names, key
        with closing(self._store()) as store:
            verdicts, refused = json.loads(store.get(key or "") or "[{}, []]")
        self.verdicts = {level: tuple(taken) for level, taken in verdicts.items()}
        self.refused = set[str](refused)

    def hastened(self, job: Job) -> Job:
        names = self.verdicts.get(job.setup["level"], ())
        return replace(job, shortcuts=names) if names else job

    def untried(self, jobs: Sequence[Job]) -> dict[str, list[int]]:
        """The rows of each level that has no verdict, and enough runs to come to one."""
        rows = defaultdict(list)
        for row, job in enumerate(jobs):
            if job.setup["level"] not in self.verdicts:
                rows[job.setup["level"]].append(row)
        return {level: own for level, own in rows.items() if len(own) >= FIRST_RUNS and self._names}

    def hold(
        self, pool: Pool, jobs: Sequence[Job], suspects: Callable[[], Suspects]
    ) -> dict[int, Record]:
        """Plays some of the jobs both ways. Returns the records that can be trusted, by index."""
        names = tuple(name for name in self._names if name not in self.refused)
        untried = self.untried(jobs)
        trials = [_Comparison(jobs, spread(rows, FIRST_RUNS), 1) for rows in untried.values()]
        _play(pool, trials, names)
        more = [
            _Comparison(jobs, spread(rest, MORE_RUNS), MORE_RUNS)
            for trial, rows in zip(trials, untried.values(), strict=True)
            if trial.used and not are_slow(trial.plain)
            if (rest := [row for row in rows if row not in trial.rows])
        ]
        _play(pool, more, names)
        # What changes one level's runs may change another's rarely.
        for trial in trials + more:
            if not trial.agrees:
                self._blame(pool, trial, suspects)
        for level in untried:
            own = [trial for trial in trials + more if trial.level == level]
            used = {name for trial in own for name in trial.used}
            self.verdicts[level] = tuple(name for name in names if name in used)
        for level, taken in self.verdicts.items():
            self.verdicts[level] = tuple(name for name in taken if name not in self.refused)
        with closing(self._store()) as store:
            store.put(self._key or "", json.dumps([self.verdicts, sorted(self.refused)]).encode())
        sound = (trial.records(self.verdicts[trial.level]) for trial in trials + more)
        return {row: record for records in sound for row, record in records.items()}

    def _store(self) -> Store:
        return Store("shortcuts", self._key and "verdicts")

    def _blame(self, pool: Pool, trial: "_Comparison", suspects: Callable[[], Suspects]) -> None:
        """Refuses each shortcut with which the runs differ, if they do repeat with none."""
        for job, fast, plain in trial.pairs():
            if _ending(fast) != _ending(plain) and not is_broken(plain):
                check_against_launch(pool, job, plain, suspects)
                break
        tried = {name for record in trial.fast for name in record.get("shortcuts", ())}
        kept: tuple[str, ...] = ()
        for name in (name for name in SHORTCUTS if name in trial.used - self.refused):
            jobs = [replace(job, shortcuts=(*kept, name)) for job in trial.jobs]
            if trial.matches(pool.play_apart([jobs], anew=False)[0]):
                kept += (name,)
        self.refused |= tried - set(kept)


class _Comparison:
    """Some runs of one level with shortcuts, and the last of them also without."""

    def __init__(self, jobs: Sequence[Job], rows: list[int], compared: int) -> None:
        self.rows, self.jobs = rows, [jobs[row] for row in rows]
        self.level: str = self.jobs[0].setup["level"]
        self.compared = min(compared, len(rows))
        self.fast: list[Record] = []
        self.plain: list[Record] = []

    @property
    def used(self) -> set[str]:
        """By the runs that are compared, but for any that broke with no shortcut."""
        sound = (fast for _, fast, plain in self.pairs() if not is_broken(plain))
        return {name for record in sound for name in record.get("shortcuts", ())}

    @property
    def agrees(self) -> bool:
        return self.matches(self.fast)

    def pairs(self) -> Iterator[tuple[Job, Record, Record]]:
        last = slice(-self.compared, None)
        return zip(self.jobs[last], self.fast[last], self.plain, strict=True)

    def matches(self, fast: Sequence[Record]) -> bool:
        return [*map(_ending, fast[-self.compared :])] == [*map(_ending, self.plain)]

    def records(self, passed: Collection[str]) -> dict[int, Record]:
        sound = {
            row: record
            for row, record in zip(self.rows, self.fast, strict=True)
            if self.agrees and set(record.get("shortcuts", ())).issubset(passed)
        }
        return sound | dict(zip(self.rows[-self.compared :], self.plain, strict=True))


def _play(pool: Pool, trials: Sequence[_Comparison], names: tuple[str, ...]) -> None:
    lists = []
    for trial in trials:
        lists += [
            [replace(job, shortcuts=names) for job in trial.jobs],
            trial.jobs[-trial.compared :],
        ]
    played = iter(pool.play_apart(lists, anew=False))
    for trial in trials:
        trial.fast, trial.plain = next(played), next(played)


def _ending(record: Record) -> object:
    """With the global generator's next draw, which tells runs apart that end alike by chance."""
    return None if is_broken(record) else (outcome_part(record), record.get("next_draw"))
