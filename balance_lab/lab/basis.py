"""A fix or a record is written only to the game that its runs were played on."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import cast

from balance_lab.errors import BalanceLabError
from balance_lab.files import holding
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.lab import Lab
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.load import load_plan
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.sources import SourceFile, Sources, scan

MAX_NAMED = 5


class Basis:
    """What a study's runs rest on. Make it before they are played, and write in `unchanged`.

    A model's runs rest on the plan, the model and what the plan reads of the game. A bot's rest on
    the plan and the whole game.
    """

    def __init__(
        self,
        lab: Lab,
        *runners: str,
        suffixes: Collection[str] = (),
        reads: Callable[[GameData], object] = lambda data: None,
    ) -> None:
        """By default the lab's runner plays. Game files with `suffixes` count in any case.

        `reads` gives whatever else the study takes from a game.
        """
        self._lab, self._suffixes, self._reads = lab, suffixes, reads
        self._runners = {
            name: lab.workspace.local_runner(name) for name in runners or [lab.runner_name]
        }
        self._sources: Sources | None = None
        if engine := self._runners.get("engine"):
            self._sources = cast(EngineRunner, engine).sources(lab.data)
        elif suffixes:
            self._sources = self._scan()
        # A lab that has been open for a while may be stale already.
        if lab.workspace.changed_since_read():
            self._refuse(self._values_changed({}), "Open the lab again.")

    @contextmanager
    def unchanged(self, hint: str, fix: Mapping[str, Scalar] | None = None) -> Iterator[None]:
        """Holds the game's lock. `hint` goes with any failure to write, as the runs were costly."""
        try:
            with holding(self._lab.plan.project):
                changed = [*self._plan_changed(), *self._files_changed()]
                self._refuse(changed or self._values_changed(fix or {}))
                yield
        except BalanceLabError as error:
            error.hint = hint
            raise

    def _refuse(self, changed: list[str], hint: str = "") -> None:
        if changed:
            more = f" and {len(changed) - MAX_NAMED} more" if changed[MAX_NAMED:] else ""
            raise BalanceLabError(
                "the game has changed since it was read for these runs, so nothing was written: "
                f"{', '.join(changed[:MAX_NAMED])}{more}",
                hint=hint,
            )

    def _plan_changed(self) -> list[str]:
        plan = self._lab.plan
        try:
            then, now = (
                one.document.identity(without="knob") for one in (plan, load_plan(plan.root))
            )
        except BalanceLabError:
            return [PLAN_NAME]
        return [] if then == now else [PLAN_NAME]

    def _files_changed(self) -> list[str]:
        workspace = self._lab.workspace
        changed = self._names(workspace.changed_model_files() if "kernel" in self._runners else ())
        if then := self._sources:
            changed += [
                f"res://{name}"
                for name in _differences(then, self._scan())
                if "engine" in self._runners or PurePosixPath(name).suffix.lower() in self._suffixes
            ]
        return changed

    def _values_changed(self, fix: Mapping[str, Scalar]) -> list[str]:
        """Many more files are opened than bear on what the plan reads, so that is read anew."""
        lab, fresh = self._lab, Project(self._lab.plan.project)
        listed, relisted = (set(one.lookup.loader.folder.files) for one in (lab.project, fresh))
        suspects = [*self._names(lab.workspace.changed_since_read()), *sorted(listed ^ relisted)]
        try:
            is_same = not suspects or all(
                self._facts(extract(fresh, lab.plan.extraction, values))
                == self._facts(lab.what_if(values))
                for values in ({}, fix)
            )
        except BalanceLabError:
            is_same = False
        return [] if is_same else list(dict.fromkeys(suspects))

    def _facts(self, data: GameData) -> object:
        return data.hash, self._reads(data)

    def _scan(self) -> Sources:
        return scan(self._lab.plan.project, self._lab.plan.engine.exclude)

    def _names(self, files: Collection[Path]) -> list[str]:
        game = self._lab.plan.project
        return sorted(
            f"res://{one.relative_to(game).as_posix()}" if one.is_relative_to(game) else str(one)
            for one in files
        )


def _differences(then: Sources, now: Sources) -> list[str]:
    # One that was empty may be this command's redirected output.
    logs = {name for name, file in then.files.items() if not file.size}

    def played(side: Sources) -> dict[str, SourceFile]:
        return {
            name: replace(file, affects_play=True)
            for name, file in side.files.items()
            if name in side.named or (file.affects_play and name not in logs)
        }

    before, after = (replace(side, files=played(side)) for side in (then, now))
    if before.source_hash({}) == after.source_hash({}):
        return []  # though the editor may have made files of its own
    return sorted({name for name, _ in before.files.items() ^ after.files.items()})
