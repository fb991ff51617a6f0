"""From a folder to its Plan, with every check that needs no game data."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from balance_lab.errors import suggest
from balance_lab.files import recover
from balance_lab.gamedata.extraction import (
    CatalogSource,
    Extraction,
    FormulaSource,
    ParamSource,
    Placed,
)
from balance_lab.plan.career import CareerSettings
from balance_lab.plan.cells import CAMPAIGN, DEFAULT, read_loadouts
from balance_lab.plan.choices import ChoiceSettings
from balance_lab.plan.discovery import GODOT_NAME, find_root, godot_project_in
from balance_lab.plan.document import PLAN_NAME, Document, listed, read_document
from balance_lab.plan.drift import DriftSettings
from balance_lab.plan.experiments import read_experiments
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.matchups import MatchupSettings
from balance_lab.plan.plan import Matrix, Plan
from balance_lab.plan.players import Platform, read_input_models, read_platform, read_styles
from balance_lab.plan.population import PopulationSettings
from balance_lab.plan.sections import EngineSettings, GateSettings, KnobSettings, Mode
from balance_lab.plan.targets import read_target_rules

DEFAULT_RUNS = 300


def load_plan(path: str | Path | None = None) -> Plan:
    """The plan of the folder, or of the one found from here. A game without one gets defaults."""
    root = find_root(path)
    recover(root)
    document, files = read_document(root) if (root / PLAN_NAME).is_file() else (Document(), [])
    return plan_of(root, _godot_project(document, root), document, files)


def draft_plan(root: Path, drafts: Mapping[str, str]) -> Plan:
    """The plan as it would be if these texts were saved."""
    document, files = read_document(root, drafts)
    return plan_of(root, _godot_project(document, root), document, files)


def plan_of(root: Path, project: Path, document: Document, files: list[str]) -> Plan:
    """Reads nothing of the game."""
    platform, styles = read_platform(document), read_styles(document)
    runner = document.section("runner")
    plan = Plan(
        root=root,
        project=project,
        files=tuple(files),
        document=document,
        model=_model(runner.get("model"), root),
        bot=_bot(runner.get("bot")),
        godot=_godot(runner.get("godot"), root),
        extraction=_extraction(document),
        matrix=_matrix(document, tuple(styles), platform),
        styles=styles,
        input_models=read_input_models(document),
        platform=platform,
        loadouts=read_loadouts(document),
        modes={CAMPAIGN: Mode(), **document.read("mode", dict[str, Mode])},
        target_rules=read_target_rules(document),
        engine=document.read("engine", EngineSettings),
        gate=document.read("gate", GateSettings),
        knobs=document.read("knob", dict[str, KnobSettings]),
        experiments=read_experiments(document),
        career=document.optional("career", CareerSettings),
        population=document.read("population", PopulationSettings),
        drift=document.optional("drift", DriftSettings),
        matchups=document.optional("matchups", MatchupSettings),
        choices=document.read("choices", ChoiceSettings),
    )
    recover(plan.project)
    plan.check_names("style", plan.styles)
    plan.check_names("input", plan.input_models)
    plan.check_names("loadout", plan.loadouts)
    plan.check_names("mode", plan.modes)
    if platform.mobile and not any(plan.input_models[name].mobile for name in plan.matrix.inputs):
        raise document.error(
            ("matrix", "inputs"),
            "the game ships on mobile, but the matrix has no touch input",
            'Add "touch" or "one_hand" to matrix.inputs.',
        )
    return plan


def _godot_project(document: Document, root: Path) -> Path:
    if "project" not in document.sections:
        return godot_project_in(root)
    name: str = document.sections["project"]
    folder = (root / name.replace("\\", "/")).resolve()
    if not (folder / GODOT_NAME).is_file():
        raise document.error(
            ("project",),
            f"there is no {GODOT_NAME} in '{name}'",
            f"'project' is the game's folder, relative to {PLAN_NAME}.",
        )
    return folder


def _model(name: str | None, root: Path) -> str | Path | None:
    return root / name.replace("\\", "/") if name and name.lower().endswith(".py") else name


def _bot(name: str | None) -> str | None:
    return name and "res://" + name.replace("\\", "/").removeprefix("res://").removeprefix("./")


def _godot(name: str | None, root: Path) -> str | None:
    """A bare name is looked up on PATH later. A path is relative to the plan."""
    if name and ("/" in name or "\\" in name):
        return str(root / Path(name).expanduser())
    return name


def _matrix(document: Document, styles: tuple[str, ...], platform: Platform) -> Matrix:
    table, catalogs = document.section("matrix"), document.section("catalog")
    levels = table.get("levels", "levels" if "levels" in catalogs else [DEFAULT])
    if isinstance(levels, str) and levels not in catalogs:
        raise document.error(
            ("matrix", "levels"),
            f"there is no [catalog.{levels}] to take the levels from",
            f'{suggest(levels, catalogs)} To name levels, write a list: ["{levels}"].'.strip(),
        )
    has_mouse = not platform.ships or {"desktop", "web"} & set(platform.ships)
    inputs = [] if platform.ships == ("mobile",) else ["mouse" if has_mouse else "gamepad"]
    inputs += ["touch"] if platform.mobile else []
    return Matrix(
        levels=levels if isinstance(levels, str) else tuple(dict.fromkeys(map(str, levels))),
        styles=tuple(table.get("styles", styles)),
        inputs=tuple(table.get("inputs", inputs)),
        loadouts=tuple(table.get("loadouts", [DEFAULT])),
        runs=table.get("runs", DEFAULT_RUNS),
        most_runs=table.get("runs"),
        rule=table.get("rule", "fixed"),
        default_bands=table.get("default_bands", True),
        training_runs=table.get("training_runs"),
    )


def _extraction(document: Document) -> Extraction:
    catalogs = {
        name: CatalogSource(
            sources=_sources(document, ("catalog", name), table),
            id_field=Placed(table.get("id"), document.place("catalog", name, "id")),
            fields=_dotted(document, ("catalog", name, "fields"), table.get("fields", {})),
            fallbacks=_dotted(document, ("catalog", name, "fallbacks"), table.get("fallbacks", {})),
        )
        for name, table in document.section("catalog").items()
    }
    table = document.section("params")
    params = ParamSource(
        sources=_sources(document, ("params",), table),
        addresses={
            name: Placed(address, document.place("params", name))
            for name, address in table.items()
            if name not in ("from", "fallbacks")
        },
        fallbacks=_dotted(document, ("params", "fallbacks"), table.get("fallbacks", {})),
    )
    formulas = {
        name: FormulaSource(
            table["at"], table.get("shape"), table.get("args"), document.place("formula", name)
        )
        for name, table in document.section("formula").items()
    }
    return Extraction(catalogs, params, formulas)


def _sources(document: Document, path: KeyPath, table: Mapping[str, Any]) -> list[Placed[str]]:
    return [
        Placed(source, document.place(*path, "from", index))
        for index, source in enumerate(listed(table.get("from", [])))
    ]


def _dotted(document: Document, path: KeyPath, table: Mapping[str, Any]) -> dict[str, Placed[Any]]:
    """One flat table, whether the plan says `waves.count` or `"waves.count"`."""
    flat: dict[str, Placed[Any]] = {}
    for keys, value in _leaves(table):
        name = ".".join(keys)
        if name in flat:
            raise document.error((*path, *keys), f"'{name}' is defined twice")
        flat[name] = Placed(value, document.place(*path, *keys))
    return flat


def _leaves(table: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from (((key, *keys), leaf) for keys, leaf in _leaves(value))
        else:
            yield (key,), value
