"""The runner that plays the game itself."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from balance_lab.cache import Store
from balance_lab.errors import BalanceLabError, suggest
from balance_lab.godot import Godot, find_godot
from balance_lab.notices import Notice
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch, Evidence, Listener, OnProgress, Outcomes, Setup, Story
from balance_lab.runners.engine.choice_codec import policy_text
from balance_lab.runners.engine.engine_notices import EngineNotices
from balance_lab.runners.engine.instruments import instrumented
from balance_lab.runners.engine.lints import Lints
from balance_lab.runners.engine.news import TIMED_RUNS, cost_news, shortcut_news
from balance_lab.runners.engine.pool import LocalPool, Pool
from balance_lab.runners.engine.private_copy import REWRITING_HASH, PrivateCopy, harness_files
from balance_lab.runners.engine.profiling import profile_of
from balance_lab.runners.engine.records import Record, is_broken, outcomes_of
from balance_lab.runners.engine.repeat_check import (
    Suspects,
    check_against_launch,
    check_repeats,
    find_suspects,
)
from balance_lab.runners.engine.shortcut_trial import ShortcutTrial, offered
from balance_lab.runners.engine.stand_ins import needs_of
from balance_lab.runners.engine.stored_runs import StoredRuns
from balance_lab.runners.engine.tidy_pool import TidyPool
from balance_lab.runners.engine.traced_files import TracedFiles, opaque_files, parts_of
from balance_lab.runners.engine.worker import Job, Launch, Worker
from balance_lab.runners.sources import Sources, hash_of, scan

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData

Keep: TypeAlias = Callable[[str, Record], None]  # is given a run's key and its record

_REPEATS = "repeats"  # the key of a stored note that the game has passed the repeat check
_LATE_RUN = 50  # how many runs the processes must have played for the last to be worth checking


class EngineRunner:
    """Takes the project as it is when first used, so that later edits do not mix in."""

    name = "engine"

    def __init__(
        self,
        bot: str,
        jobs: int = 1,
        godot: str | None = None,
        settings: EngineSettings | None = None,
    ) -> None:
        self._bot = "res://" + bot.replace("\\", "/").removeprefix("res://").removeprefix("./")
        self._jobs = jobs
        self._named_godot = godot
        self._lints: Lints | None = None
        self._settings = settings or EngineSettings()
        self._godot: Godot | None = None
        self._sources: Sources | None = None
        self._copy: PrivateCopy | None = None
        self._launch: Launch | None = None
        self._pool: LocalPool | None = None
        self._patches: Mapping[str, bytes] | None = None
        self._traced: TracedFiles | None = None
        self._store = Store("runs", None)
        self._stored: tuple[object, StoredRuns] | None = None  # with what it was made for
        self._noticed: dict[str, EngineNotices] = {}  # for each what-if
        self._repeats = False
        self._late_run_checked = False
        self._trial: ShortcutTrial | None = None
        self._told: set[str] = set()  # in this request
        self._first_runs: list[Record] = []  # the same
        self.listener: Listener | None = None

    def play(
        self, data: "GameData", batch: Batch, on_progress: OnProgress | None = None
    ) -> Outcomes:
        return self.play_in(self.pool_for, self.godot_version(), data, batch, on_progress)

    def play_in(
        self,
        pool_for: Callable[["GameData"], Pool],
        godot_version: str,
        data: "GameData",
        batch: Batch,
        on_progress: OnProgress | None,
    ) -> Outcomes:
        """Wherever the pool's processes are, runs are checked and stored on this machine."""
        jobs, keys = _jobs_of(batch)
        stored = self._store_for(data, godot_version)
        # A game that has passed need not pass again with each what-if.
        self._repeats = self._repeats or bool(stored.note(_REPEATS))
        records = {key: record for key in keys if (record := stored.get(key))}
        missing = {key: job for key, job in zip(keys, jobs, strict=True) if key not in records}
        report = on_progress or (lambda rows: None)
        report(len(keys) - len(missing))

        def keep(key: str, record: Record) -> None:
            records[key] = record = stored.labelled(record)
            # A log is a hundred times the size of an outcome, and is seldom wanted twice.
            if not is_broken(record) and not record.get("choices"):
                stored.put(key, record)
            report(1)
            if len(self._first_runs) < TIMED_RUNS:
                self._first_runs.append(record)
                for news in cost_news(self._first_runs, self._jobs):
                    self._say(news)

        if missing:
            pool = pool_for(data)
            pool.lost.clear()
            self._check_repeats(pool, missing, stored, keep)
            trial = self._try_shortcuts(pool, missing, godot_version, keep)
            self._play_missing(pool, {key: trial.hastened(missing[key]) for key in missing}, keep)
        if not batch.columns:
            stored.witness(zip(jobs, (records[key] for key in keys), strict=True))
        self._lints_of(data).note(records.values())
        self._note(data, godot_version, [records[key] for key in keys])
        return outcomes_of([records[key] for key in keys], self._bot)

    def tell(self, data: "GameData", batch: Batch) -> Story:
        return self._tell(data, batch, watch=False)

    def watch(self, data: "GameData", batch: Batch) -> Story:
        """As `tell`, in a window and at the speed of play."""
        return self._tell(data, batch, watch=True)

    def profile(self, data: "GameData", batch: Batch, seconds: int) -> Story:
        """As `tell`, timed, and for so many real seconds at most."""
        return self._tell(data, batch, watch=False, profile_seconds=seconds)

    def ask(self, data: "GameData", questions: Sequence[Mapping[str, Any]]) -> list[Any]:
        """The engine's own answers about values and formulas. See `harness/probe.gd`."""
        return Worker(replace(self._launch_for(data), bot="")).ask(questions)

    def out_of_reach(
        self, games: Sequence["GameData"], setups: Sequence[Setup], evidence: Evidence
    ) -> list[bool]:
        return self.out_of_reach_in(self.godot_version(), games, setups, evidence)

    def out_of_reach_in(
        self,
        godot_version: str,
        games: Sequence["GameData"],
        setups: Sequence[Setup],
        evidence: Evidence,
    ) -> list[bool]:
        """Goes by the stored runs of the first game, whichever command played them."""
        first, *others = (game.project.patched_files for game in games)
        changed = {name for other in others for name, _ in first.items() ^ other.items()}
        stored = self._store_for(games[0], godot_version)
        return stored.never_read(changed, [_plain(setup) for setup in setups], evidence)

    def notices(self, data: "GameData") -> list[Notice]:
        """Stored runs get them too, as they give the same figures."""
        of_engine = self._noticed.get(repr(data.overrides))
        return [*self._lints_of(data).notices, *(of_engine.notices if of_engine else ())]

    def fingerprint(self, data: "GameData") -> str:
        files = self._sources_of(data.project.root).source_hash(data.project.patched_files)
        settings = self._settings
        facts = [files, self._bot, str(settings.fps), str(float(settings.max_time))]
        return hash_of(facts + ["seed_all"] * settings.seed_all)

    def forget_runs(self) -> None:
        """So that one request's runs earn no notice for the next."""
        self._lints = None
        self._noticed, self._told, self._first_runs = {}, set(), []

    def is_outdated(self) -> bool:
        """By a change that a watcher of the game's usual files would miss."""
        return self._sources is not None and self._sources.differs_on_the_side()

    def named_files_hash(self, data: "GameData") -> str:
        return self._sources_of(data.project.root).named_files_hash()

    def sources(self, data: "GameData") -> Sources:
        """The files that it plays, as they were when it first looked."""
        return self._sources_of(data.project.root)

    def godot_version(self) -> str:
        return self._found_godot().version

    def pool_for(self, data: "GameData") -> LocalPool:
        launch = self._launch_for(data)
        assert self._copy is not None
        self._pool = self._pool or TidyPool(launch, self._jobs, self._copy)
        return self._pool

    def close(self) -> None:
        for held in (self._pool and self._pool.stop, self._copy and self._copy.close):
            if held:
                held()
        self._store.close()
        self._sources = self._copy = self._launch = self._pool = self._lints = None
        self._traced = self._trial = self._stored = self._patches = None
        self._noticed = {}
        self._repeats = self._late_run_checked = False

    def _check_repeats(
        self, pool: Pool, missing: dict[str, Job], stored: StoredRuns, keep: Keep
    ) -> None:
        """Takes the runs that it plays out of `missing`."""
        if self._repeats or not self._settings.repeat_check:
            return
        keys, jobs = list(missing), list(missing.values())
        resets = self._settings.isolation == "reset"
        with self._phase("Checking that runs repeat"):
            played, self._repeats = check_repeats(pool, jobs, self._suspects, resets=resets)
        if self._repeats:
            stored.keep_note(_REPEATS, True)
        for row, record in played.items():
            keep(keys[row], record)
            del missing[keys[row]]

    def _try_shortcuts(
        self, pool: Pool, missing: dict[str, Job], godot_version: str, keep: Keep
    ) -> ShortcutTrial:
        """As `_check_repeats`. The verdicts are of the game on disk, and hold for its what-ifs."""
        sources, settings = self._sources, self._settings
        assert sources is not None
        if not (self._repeats and settings.repeat_check and settings.shortcuts):
            return ShortcutTrial((), None)  # runs that may not repeat cannot be compared
        if self._trial is None:
            names = offered(settings.shortcuts, sources.root, sources.files)
            key = self._key_of(sources.exact_hash({}), godot_version)
            self._trial = ShortcutTrial(names, key if settings.store_runs else None)
        keys, jobs = list(missing), list(missing.values())
        if self._trial.untried(jobs):
            with self._phase("Trying shortcuts"):
                played = self._trial.hold(pool, jobs, self._suspects)
            for row, record in played.items():
                keep(keys[row], record)
                del missing[keys[row]]
        for news in shortcut_news(self._trial):
            self._say(news)
        return self._trial

    def _phase(self, label: str) -> AbstractContextManager[object]:
        return self.listener.task(label) if self.listener else nullcontext()

    def _say(self, news: str) -> None:
        if self.listener and news not in self._told:
            self._told.add(news)
            self.listener.tell(news)

    def _play_missing(self, pool: Pool, missing: Mapping[str, Job], keep: Keep) -> None:
        checking = self._settings.repeat_check
        resets = self._settings.isolation == "reset"
        keys, jobs = list(missing), list(missing.values())
        last: list[tuple[Job, Record]] = []

        def on_record(row: int, record: Record) -> None:
            keep(keys[row], record)
            if not is_broken(record):
                last[:] = [(jobs[row], record)]

        pool.play(jobs, on_record)
        # State that builds up slowly shows only in a run that had many before it.
        long_lived = resets and pool.played >= _LATE_RUN
        if checking and long_lived and last and not self._late_run_checked:
            try:
                with self._phase("Checking that runs repeat"):
                    check_against_launch(pool, *last[0], self._suspects)
            except BalanceLabError:
                self._store.clear()
                self._repeats = False
                raise
            self._late_run_checked = True

    def _tell(
        self, data: "GameData", batch: Batch, *, watch: bool, profile_seconds: int = 0
    ) -> Story:
        launch = replace(self._launch_for(data), watch=watch, profile_seconds=profile_seconds)
        worker = Worker(launch)
        try:
            records = list(worker.play(_jobs_of(batch)[0], notes=not profile_seconds))
        finally:
            worker.stop()
            assert self._copy is not None
            written = self._copy.put_back()
        self._note(data, self.godot_version(), [*records, *({"written": one} for one in written)])
        self._lints_of(data).note(records)
        notes = [(float(at), text) for at, text in records[0].get("notes", ())]
        measured = records[0].get("profile")
        return Story(outcomes_of(records, self._bot), notes, measured and profile_of(measured))

    def _note(self, data: "GameData", godot_version: str, records: Sequence[Record]) -> None:
        if (what_if := repr(data.overrides)) not in self._noticed:
            sources = self._sources_of(data.project.root)
            self._noticed[what_if] = EngineNotices(sources, godot_version)
        self._noticed[what_if].note(records)

    def _lints_of(self, data: "GameData") -> Lints:
        sources = self._sources_of(data.project.root)
        self._lints = self._lints or Lints(sources.root, sources.files, self._bot)
        return self._lints

    def _scripts(self) -> tuple[Path, Collection[str]]:
        """Where the game's files are as it is played, and their names."""
        assert self._sources is not None
        return self._copy.folder if self._copy else self._sources.root, self._sources.files

    def _suspects(self) -> Suspects:
        return find_suspects(*self._scripts())

    def _found_godot(self) -> Godot:
        self._godot = self._godot or find_godot(self._named_godot)
        return self._godot

    def _sources_of(self, root: Path) -> Sources:
        if self._sources is None or self._sources.root != root.resolve():
            self.close()
            self._sources = scan(root.resolve(), self._settings.exclude)
        return self._sources

    def _traced_of(self, sources: Sources) -> TracedFiles:
        self._traced = self._traced or TracedFiles(sources)
        return self._traced

    def _key_of(self, files: str, godot_version: str) -> str:
        harness = [f"{name}\0{content!r}" for name, content in sorted(harness_files().items())]
        # How long we wait for a hang changes no finished run.
        settings = repr(replace(self._settings, hang_timeout=0))
        return hash_of([files, self._bot, settings, godot_version, REWRITING_HASH, *harness])[:32]

    def _store_for(self, data: "GameData", godot_version: str) -> StoredRuns:
        sources, patches = self._sources_of(data.project.root), dict(data.project.patched_files)
        if self._stored and self._stored[0] == (patches, godot_version):
            return self._stored[1]
        traced = self._traced_of(sources)
        key = self._key_of(sources.exact_hash(patches, but=traced.names), godot_version)
        if self._settings.store_runs and self._store.name != key:
            self._store.close()
            self._store = Store("runs", key)
        stored = StoredRuns(self._store, traced, sources.exact_facts(patches))
        self._stored = (patches, godot_version), stored
        return stored

    def _launch_for(self, data: "GameData") -> Launch:
        sources = self._sources_of(data.project.root)
        if self._launch is None or self._copy is None:
            _check_project(sources, self._bot)
            godot = self._found_godot()
            with self._phase("Copying and importing the project"):
                self._copy = PrivateCopy(sources, godot)
            stateful = [f"res://{name}" for name, file in sources.files.items() if file.stateful]
            self._launch = Launch(
                godot.path,
                self._copy.folder,
                self._copy.scratch,
                self._bot,
                self._settings,
                sorted(stateful),
                self._lints_of(data).suspects,
                needs_of(self._copy.folder, sources.files),
                opaque_files(self._copy.folder, sources.files),
            )
        self._copy.put_back()  # an interrupted run, or a question, may have written there
        patches = dict(data.project.patched_files)
        if patches != self._patches:
            if self._pool and self._patches is not None:
                changed = {name for name, _ in patches.items() ^ self._patches.items()}
                either = {**self._patches, **patches}
                self._outdate(self._pool, {name: either[name] for name in changed})
            seed_all = self._settings.seed_all
            self._copy.patch(
                instrumented(sources.root, sources.files, patches, self._bot, seed_all)
            )
            self._patches = patches
        return self._launch

    def _outdate(self, pool: LocalPool, changed: Mapping[str, bytes]) -> None:
        """Ends each process that would not read these files anew, as none would a script."""
        assert self._sources is not None
        traced = self._traced_of(self._sources)
        if not traced.can_be_reread(changed):
            pool.stop()
            return
        parts = [part for name, content in changed.items() for part in parts_of(name, content)]
        pool.stop_where(lambda one: not traced.among(one.still_knows(parts)).isdisjoint(changed))


def _check_project(sources: Sources, bot: str) -> None:
    if "project.godot" not in sources.files:
        raise BalanceLabError("there is no project.godot here", file=str(sources.root))
    settings = (sources.root / "project.godot").read_bytes()
    if b"config_version=4" in settings or b"config_version=3" in settings:
        raise BalanceLabError(
            "this game was made with Godot 3, and only Godot 4 games can be played",
            file="res://project.godot",
            hint="Convert it first, by opening it in Godot 4.",
        )
    known = sources.files.keys() | harness_files().keys()  # some commands bring their own bot
    if bot.removeprefix("res://") not in known or not bot.endswith(".gd"):
        scripts = [f"res://{name}" for name in sources.files if name.endswith(".gd")]
        raise BalanceLabError(
            "the bot is not among the project's scripts", file=bot, hint=suggest(bot, scripts)
        )


def _jobs_of(batch: Batch) -> tuple[list[Job], list[str]]:
    """Each row as a job, and the key that its result is stored under."""
    setups = [_plain(setup) for setup in batch.setups]
    for plain, setup in zip(setups, batch.setups, strict=True):
        if setup.policy:
            plain["policy"] = policy_text(setup.policy)
    names = [hash_of([json.dumps(setup)]) for setup in setups]
    columns = {name: column.tolist() for name, column in sorted(batch.columns.items())}
    jobs, keys = [], []
    rows = zip(batch.setup_of_row.tolist(), batch.seeds.tolist(), strict=True)
    for row, (setup, seed) in enumerate(rows):
        own = {name: column[row] for name, column in columns.items()}
        jobs.append(Job(setups[setup], seed, own))
        keys.append(hash_of([names[setup], str(seed), repr(own)])[:32])
    return jobs, keys


def _plain(setup: Setup) -> dict[str, Any]:
    """Without its policy."""
    plain: dict[str, Any] = json.loads(json.dumps(setup.facts, default=_plain_value))
    return plain


def _plain_value(value: Any) -> Any:
    """A read-only mapping as a dict, and numpy's values as Python's."""
    return dict(value) if isinstance(value, Mapping) else value.tolist()
