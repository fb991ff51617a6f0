"""The Lab: one request on a workspace, and the only door to its runners."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar, cast

from balance_lab.errors import BalanceLabError, check_count, suggest
from balance_lab.files import recover
from balance_lab.gamedata.assignments import Assignments, resolve
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.journal import Content
from balance_lab.lab.documents import GameHeader, PlayersUsed, PlayHeader
from balance_lab.lab.model_notices import edit_notices, model_notices
from balance_lab.lab.monitor import Monitor, Noticed, Remark
from balance_lab.lab.study_log import StudyLog
from balance_lab.lab.workspace import Workspace
from balance_lab.notices import Notice, notice
from balance_lab.plan.cells import Cell, cell_key
from balance_lab.plan.load import load_plan
from balance_lab.plan.plan import STOPPING_RULES, Plan
from balance_lab.stats.looks import AlphaBudget
from balance_lab.stats.verdicts import Rule

if TYPE_CHECKING:  # they bring in numpy, which reading a game does without
    from balance_lab.learning.players import Players
    from balance_lab.runners.base import Batch, Evidence, OnProgress, Outcomes, Runner, Setup, Story

Overrides: TypeAlias = Mapping[str, Scalar] | Iterable[str]
# Is shown every batch that is played. First comes the runner's name.
Observer: TypeAlias = Callable[[str, GameData, "Batch", "Outcomes"], None]
Study = TypeVar("Study", bound=Callable[..., Mapping[str, Any]])

DEFAULT_SEED = 42
MAX_FPS = 1000
MIN_PRECISION = 0.001
RUNNERS = ("kernel", "engine")
REACTION_FIGURES = ("reaction_mean", "reaction_sd", "pickup_mean", "pickup_sd")
_RUNS_ALIKE = (
    "all its runs ended exactly alike, so they may be one run many times over. If the game has "
    "luck, the run's seed does not reach it: see where the game sets a seed of its own."
)


def open_lab(
    path: str | Path | None = None,
    *,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    overrides: Overrides = (),
    runner: str | None = None,
    godot: str | Path | None = None,
    scheduler: str | None = None,
) -> "Lab":
    """Open the plan in `path`, or the one found from the working folder. Use it in `with`.

    `overrides` is a what-if that changes no file: `{address: value}`, or `ADDRESS=VALUE` texts.
    """
    workspace = Workspace(load_plan(path), jobs=jobs, godot=godot, scheduler=scheduler)
    if not isinstance(overrides, Mapping):
        overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    return Lab(workspace, seed, overrides, runner)


@dataclass(frozen=True, eq=False)
class Lab:
    """One request on a workspace: a seed, a what-if and a listener. Every study takes one.

    It is light, so a study that needs another seed or runner uses `dataclasses.replace`.
    """

    workspace: Workspace
    seed: int = DEFAULT_SEED
    asked_overrides: Overrides = ()
    asked_runner: str | None = None
    monitor: Monitor = field(default_factory=Monitor)
    observer: Observer | None = None
    reaction_scale: float = 1.0
    other_fps: int | None = None  # see `at_fps`
    signs_off: bool = False  # whether a study that judges plays on until it has decided
    asked_rule: str | None = None  # see `judging`
    precision: float | None = None
    alpha: AlphaBudget = field(default_factory=AlphaBudget)
    log: StudyLog = field(default_factory=StudyLog)
    # Files for `--out`, where the caller saves the result and will write them with it.
    result_files: dict[str, Content] | None = None
    # With `--save-runs`: is given a population's rows, by column, a part at a time.
    save_players: Callable[[Mapping[str, Any]], None] | None = None
    in_study: bool = False  # so that another study's call is a part of this one
    asked_players: "Players | None" = None  # in place of the saved ones
    adapts: bool = False  # whether the study lets them adapt to each game that it concludes on
    logs_choices: bool = False

    def __post_init__(self) -> None:
        seed, scale = self.seed, self.reaction_scale
        if not isinstance(seed, int) or not 0 <= seed < 2**63:
            raise BalanceLabError(f"the seed must be a whole number from 0 to 2^63 - 1, not {seed}")
        if not 0 < scale < math.inf:
            raise BalanceLabError(f"the reaction scale must be above 0, not {scale}")
        if (name := self.runner_name) not in RUNNERS:
            raise BalanceLabError(f"unknown runner '{name}'", hint=suggest(name, RUNNERS))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.workspace.close()

    @property
    def plan(self) -> Plan:
        return self.workspace.plan

    @property
    def project(self) -> Project:
        """The game as it is on disk. `data.project` has the overrides applied."""
        return self.workspace.project

    @cached_property
    def _assignments(self) -> Assignments:
        return resolve(self.project, self.asked_overrides)

    @property
    def overrides(self) -> Mapping[str, Scalar]:
        return self._assignments.values

    @cached_property
    def data(self) -> GameData:
        data = self.what_if({})
        self.plan.check_levels(data)
        return data

    def what_if(self, overrides: Mapping[str, Scalar]) -> GameData:
        """The game with these values, on top of the lab's own overrides."""
        return self.workspace.game({**self.overrides, **self._by_printed_address(overrides)})

    def _by_printed_address(self, values: Mapping[str, Scalar]) -> dict[str, Scalar]:
        return {self.project.read(address).address: value for address, value in values.items()}

    def refuse_what_ifs(self, command: str) -> None:
        if self.overrides:
            raise BalanceLabError(
                f"--set is a what-if that changes no file, so it does not go with `{command}`"
            )

    def judging(self, rule: str | None, precision: float | None = None) -> "Lab":
        """With a command's `--rule` and `--precision`, where it was given them."""
        if rule is not None and rule not in STOPPING_RULES:
            raise BalanceLabError(f"unknown rule '{rule}'", hint=suggest(rule, STOPPING_RULES))
        if precision is None:
            return replace(self, asked_rule=rule) if rule else self
        if not MIN_PRECISION <= precision < 0.5:
            raise BalanceLabError(
                f"the precision must be from {MIN_PRECISION} to under 0.5, not {precision}",
                hint="Write 2 points of win rate as 0.02.",
            )
        if rule == "fixed":
            raise BalanceLabError("--precision plays by the sequential rule, not the fixed one")
        return replace(self, asked_rule="sequential", precision=precision)

    @property
    def is_sequential(self) -> bool:
        return (self.asked_rule or self.plan.matrix.rule) == "sequential"

    @property
    def signoff_rule(self) -> Rule:
        return "sequential" if self.is_sequential else "signoff"

    def scoped(self) -> "Lab":
        """With a log of its own, whose entries count in this one's too."""
        return replace(self, log=StudyLog(self.log, done=self.log.done, orders=self.log.orders))

    def preview(self) -> "Lab":
        """For runs that no figure rests on. They are not counted, listed or saved."""
        return replace(self, log=StudyLog(self.log, is_preview=True), observer=None)

    def apart(self, plan: Plan, **changes: Any) -> "Lab":
        """The same request on a workspace of its own, which the caller closes."""
        old = self.workspace
        workspace = Workspace(plan, jobs=old.jobs, godot=old.godot, scheduler=old.scheduler)
        changes = {"asked_runner": self.runner_name, "asked_overrides": self.overrides, **changes}
        return replace(self, workspace=workspace, **changes)

    def at_fps(self, fps: int) -> "Lab":
        """As `apart`, at another frame rate than the plan's. That runs repeat is taken as shown."""
        check_count("fps", fps, MAX_FPS)
        if self.runner_name != "engine":
            raise BalanceLabError("a model has no frames", hint="Add --runner engine.")
        engine = replace(self.plan.engine, fps=fps, repeat_check=False)
        return self.apart(replace(self.plan, engine=engine), other_fps=fps)

    def notify(self, *notices: Notice) -> None:
        for one in filter(self.log.add_notice, notices):
            self.monitor.emit(Noticed(one))

    def tell_of_alike_runs(self) -> None:
        """Every run's seed reaches a model's streams, so with those a cell just has no luck."""
        cells = [cell for cell, is_alike in self.log.alike.items() if is_alike]
        runner = self.workspace.local_runner(self.runner_name) if cells else None
        for cell in () if getattr(runner, "seeds_the_luck", False) else cells:
            self.notify({**notice("RUNS_ALIKE", _RUNS_ALIKE), **cell_key(cell)})

    def remark(self, message: str) -> None:
        self.monitor.emit(Remark(message))

    @property
    def runner_name(self) -> str:
        return self.asked_runner or ("kernel" if self.plan.model else "engine")

    @property
    def runner(self) -> "Runner":
        """Studies play through `play` and `tell`, and never on this."""
        self.workspace.remark = self.remark
        if hasattr(local := self.workspace.local_runner(self.runner_name), "listener"):
            local.listener = self.monitor
        return self.workspace.runner(self.runner_name)

    @property
    def fingerprint(self) -> str:
        """Of the code that plays: the model's, or with a bot the whole game's."""
        return self.workspace.local_runner(self.runner_name).fingerprint(self.data)

    @property
    def players(self) -> "Players | None":
        return self.asked_players or self.workspace.players

    def setup(self, cell: Cell, inputs: Mapping[str, Any] | None = None) -> "Setup":
        """`inputs` replace those of the cell's loadout and mode."""
        from balance_lab.runners.base import Setup

        plan = self.plan
        player = plan.player(cell.style, cell.input_model)
        if self.reaction_scale != 1:
            player |= {name: player[name] * self.reaction_scale for name in REACTION_FIGURES}
        usual = {**plan.loadouts[cell.loadout_id].inputs, **plan.mode_inputs(cell.mode)}
        return Setup(**vars(cell), player=player, inputs={**usual, **(inputs or {})})

    def play(
        self, data: GameData, batch: "Batch", on_progress: "OnProgress | None" = None
    ) -> "Outcomes":
        """The door to the runner. It counts the runs, logs the unfinished and passes notices on."""
        self.monitor.check()
        self.notify(*self._model_notices, *edit_notices(self.project, data.overrides))
        story = self._seated(data, batch, lambda one: self.runner.play(data, one, on_progress))
        return story.outcomes

    def out_of_reach(
        self, games: Sequence[GameData], setups: Sequence["Setup"], evidence: "Evidence"
    ) -> list[bool]:
        """For each setup, whether it is known, with no more runs, to play alike in these games."""
        return self.runner.out_of_reach(games, setups, evidence) if setups else []

    def tell(self, batch: "Batch", *, watch: bool = False, profile_seconds: int = 0) -> "Story":
        """The door for one run with its notes. In Godot it can be watched, or profiled."""
        from balance_lab.runners.choosing import with_choices

        runner = getattr(self.runner, "local", self.runner)
        self.notify(*self._model_notices, *edit_notices(self.project, self.overrides))
        tell = partial(getattr(runner, "watch" if watch else "tell"), self.data)
        if profile_seconds:
            tell = partial(cast(Any, runner).profile, self.data, seconds=profile_seconds)
        story = replace(self, logs_choices=not profile_seconds)._seated(self.data, batch, tell)
        return replace(story, notes=list(with_choices(story.notes, story.outcomes.choices.get(0))))

    def _seated(
        self, data: GameData, batch: "Batch", play: Callable[["Batch"], "Story | Outcomes"]
    ) -> "Story":
        """Plays with a trained player in each row, after training some if they prove needed."""
        import numpy as np

        from balance_lab.lab.players_in_use import players_notices, train_missing_players
        from balance_lab.runners.base import Story
        from balance_lab.runners.choosing import PlayersNeededError

        players = None if any(setup.policy for setup in batch.setups) else self.players
        seated, seats = players.seated(batch, logs=self.logs_choices) if players else (batch, None)
        try:
            played = play(seated)
        except PlayersNeededError:
            if self.adapts:  # see `adapting`
                raise
            train_missing_players(self)
            return self._seated(data, batch, play)
        story = played if isinstance(played, Story) else Story(played, ())
        outcomes = story.outcomes
        if outcomes.chose is not None and outcomes.chose.any():
            for log in self.log.counting():
                log.players_chose = True
            if players and seats is not None:
                # One batch may also hold setups with a strategy of their own.
                choosing = sorted(set(batch.setup_of_row[outcomes.chose].tolist()))
                seats[~np.isin(batch.setup_of_row, choosing)] = -1
                outcomes = replace(outcomes, players=seats)
                setups = [batch.setups[index] for index in choosing]
                self.notify(*players_notices(self, players, data, setups))
        return replace(story, outcomes=self._received(data, batch, seated, outcomes))

    def _received(
        self, data: GameData, batch: "Batch", seated: "Batch", outcomes: "Outcomes"
    ) -> "Outcomes":
        from balance_lab.lab.alike import likeness
        from balance_lab.lab.faults import faults_of, void_infinite_runs
        from balance_lab.lab.map_difference import with_map_differences

        outcomes = with_map_differences(batch, void_infinite_runs(outcomes))
        faults = list(faults_of(self, data, seated, outcomes)) if outcomes.status.any() else []
        seen = list(likeness(batch, outcomes, self.log.alike))
        for log in self.log.counting():
            log.runs += len(batch)
            if not outcomes.status.all():
                log.metrics.update(outcomes.metrics)
            for fault in faults:
                log.add_fault(fault)
            for cell, is_alike in seen:
                log.alike[cell] = is_alike and log.alike.get(cell, True)
        self.notify(*self.runner.notices(data))
        if self.observer:
            self.observer(self.runner_name, data, batch, outcomes)
        return outcomes

    @cached_property
    def _model_notices(self) -> list[Notice]:
        is_model = self.runner_name == "kernel"
        return model_notices(self.workspace, self.data) if is_model else []

    def header(self, command: str, game_data_hash: str = "") -> GameHeader:
        """The first fields of a result that reads the game: by default, what the plan reads."""
        header = GameHeader(
            schema_version=1,
            command=command,
            notices=self.log.notices,  # the list itself, so that later ones are in it too
            game_data_hash=game_data_hash or self.data.hash,
        )
        if self.overrides:
            header["overrides"] = dict(self.overrides)
            self.notify(*self._assignments.notices, *edit_notices(self.project, self.overrides))
            notes = {address: self.project.reach_notes(address) for address in self.overrides}
            if any(notes.values()):
                header["override_notes"] = {address: one for address, one in notes.items() if one}
        return header

    def play_header(self, command: str, total_runs: int | None = None) -> PlayHeader:
        """The first fields of a result that plays it, once it has."""
        self.tell_of_alike_runs()
        header: PlayHeader = {
            **self.header(command),  # type: ignore[typeddict-item]
            "seed": self.seed,
            "runner": self.runner_name,
            "total_runs": self.log.runs if total_runs is None else total_runs,
        }
        # `disttest` can roll a game's dice with neither.
        if self.plan.model if self.runner_name == "kernel" else self.plan.bot:
            header["fingerprint"] = self.fingerprint
        if self.log.players_chose and (players := self.workspace.players):
            header["trained_players"] = PlayersUsed(
                count=len(players.each),
                training_runs=players.total_runs,
                hash=players.digest,
                adapted=self.adapts,
            )
        return header


def study(function: Study) -> Study:
    """Gives each call a log of its own, so that a result has all of its notices and no other's."""

    @wraps(function)
    def logged(lab: Lab, *arguments: Any, **options: Any) -> Mapping[str, Any]:
        if not lab.in_study:  # the lab may have been opened before another command was killed
            recover(lab.plan.project)
        own = lab.scoped() if lab.in_study else replace(lab, log=StudyLog(), in_study=True)
        return function(own, *arguments, **options)

    return cast(Study, logged)
