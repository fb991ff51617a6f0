"""The plan: what to read from a game, who plays it, and what should come of that."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from balance_lab.errors import suggest
from balance_lab.gamedata.extraction import Extraction
from balance_lab.plan.career import CareerSettings
from balance_lab.plan.cells import CAMPAIGN, DEFAULT, Cell, Loadout, choose
from balance_lab.plan.choices import ChoiceSettings
from balance_lab.plan.distributions import Distribution, read_distributions
from balance_lab.plan.document import Document
from balance_lab.plan.drift import DriftSettings
from balance_lab.plan.dungeons import DungeonKind, read_dungeons
from balance_lab.plan.experiments import Experiment
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.matchups import MatchupSettings
from balance_lab.plan.players import InputModel, Platform, Style
from balance_lab.plan.population import PopulationSettings
from balance_lab.plan.sections import EngineSettings, GateSettings, KnobSettings, Mode
from balance_lab.plan.targets import Target, TargetRule, default_target, select_targets

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData

Choice: TypeAlias = Iterable[str | int] | str | int | None


STOPPING_RULES = ("fixed", "sequential")


@dataclass(frozen=True)
class Matrix:
    """The [matrix] section: the cells that are played when the user chooses none."""

    levels: str | tuple[str, ...]  # a catalog's name, or the levels themselves
    styles: tuple[str, ...]
    inputs: tuple[str, ...]
    loadouts: tuple[str, ...]
    runs: int
    most_runs: int | None  # the same, where the plan gives it: the sequential rule's limit
    rule: str
    default_bands: bool
    training_runs: int | None = None  # where a command gives no budget


@dataclass(frozen=True)
class Plan:
    """A game's balance_lab.toml, section by section. A study checks its own more closely."""

    root: Path  # the folder of balance_lab.toml
    project: Path  # the folder of project.godot
    files: tuple[str, ...]  # the plan and its includes, relative to root; none without a plan
    document: Document  # every section as written, with its lines
    model: str | Path | None  # a built-in name, or a Python file
    bot: str | None  # a res:// path
    godot: str | None
    extraction: Extraction
    matrix: Matrix
    styles: Mapping[str, Style]
    input_models: Mapping[str, InputModel]
    platform: Platform
    loadouts: Mapping[str, Loadout]
    modes: Mapping[str, Mode]  # the campaign first
    target_rules: tuple[TargetRule, ...]
    engine: EngineSettings
    gate: GateSettings
    knobs: Mapping[str, KnobSettings]
    experiments: Mapping[str, Experiment]
    career: CareerSettings | None
    population: PopulationSettings
    drift: DriftSettings | None
    matchups: MatchupSettings | None
    choices: ChoiceSettings

    @cached_property
    def distributions(self) -> Mapping[str, Distribution]:
        return read_distributions(self.document)

    @cached_property
    def dungeons(self) -> Mapping[str, DungeonKind]:
        return read_dungeons(self.document)

    def levels(self, data: "GameData") -> list[str]:
        levels = self.matrix.levels
        return list(data.catalogs[levels] if isinstance(levels, str) else levels)

    def mode_levels(self, data: "GameData", mode: str) -> list[str]:
        return list(self.modes.get(mode, Mode()).levels) or self.levels(data)

    def mode_inputs(self, mode: str) -> Mapping[str, Any]:
        return self.modes.get(mode, Mode()).inputs

    def cells(
        self,
        data: "GameData",
        levels: Choice = None,
        styles: Choice = None,
        inputs: Choice = None,
        loadouts: Choice = None,
        mode: str = CAMPAIGN,
    ) -> list[Cell]:
        """The matrix, level by level. A choice replaces the plan's list for that axis."""
        known_levels, matrix = self.levels(data), self.matrix
        (mode,) = choose("mode", mode, self.modes)
        of_mode = self.mode_levels(data, mode)
        levels = choose("level", _or(levels, of_mode), known_levels)
        for level in (one for one in levels if one not in of_mode):
            raise self.document.error(("mode", mode, "levels"), f"{mode} has no level '{level}'")
        styles = choose("style", _or(styles, matrix.styles), self.styles)
        inputs = choose("input", _or(inputs, matrix.inputs), self.input_models)
        loadouts = choose("loadout", _or(loadouts, matrix.loadouts), self.loadouts)
        cells = (
            Cell(level, style, input_model, self.loadout_id(level, loadout), mode)
            for level in levels
            for style in styles
            for input_model in inputs
            for loadout in loadouts
        )
        return list(dict.fromkeys(cells))

    def loadout_id(self, level: str, asked: str = DEFAULT) -> str:
        """The loadout's name, where "default" stands for the level's own."""
        if asked != DEFAULT:
            return asked
        return next((name for name, one in self.loadouts.items() if level in one.levels), DEFAULT)

    def player(self, style: str, input_model: str) -> dict[str, float]:
        """The figures of the style, the input model and the platform, in one table."""
        device = self.input_models[input_model]
        return {**self.styles[style].figures, **device.figures, **self.platform.figures(device)}

    def targets_for(self, cell: Cell) -> list[Target]:
        default = None
        if self.matrix.default_bands and cell.mode == CAMPAIGN:
            default = default_target(self.styles[cell.style], self.input_models[cell.input_model])
        return select_targets(self.target_rules, cell, default)

    def check_levels(self, data: "GameData") -> None:
        """Refuse a level in the plan that the game lacks: its rule would never apply."""
        self.check_names("level", set(self.levels(data)))

    def check_names(self, axis: str, known: Collection[str]) -> None:
        for path, names in self._mentions(axis):
            for name in (one for one in names if one not in known):
                hint = suggest(name, sorted(known))
                raise self.document.error(path, f"unknown {axis} '{name}'", hint)

    def _mentions(self, axis: str) -> Iterator[tuple[KeyPath, Iterable[str]]]:
        for index, rule in enumerate(self.target_rules):
            yield ("target", index, axis), rule.filters.get(axis, ())
        if axis == "level":
            for name, loadout in self.loadouts.items():
                yield ("loadout", name, "levels"), loadout.levels
            for name, mode in self.modes.items():
                yield ("mode", name, "levels"), mode.levels
        else:
            yield ("matrix", f"{axis}s"), getattr(self.matrix, f"{axis}s", ())


def _or(choice: Choice, otherwise: Iterable[str]) -> Iterable[str | int] | str | int:
    if isinstance(choice, str | int):
        return choice
    return list(choice or ()) or otherwise
