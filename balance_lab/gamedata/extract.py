"""Reads what a plan asks for from a project."""

from collections.abc import Mapping

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.catalog import Found, catalog_of, find_rows
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extraction import Extraction, ParamSource, Place
from balance_lab.gamedata.fields import fallback_for, is_lacking
from balance_lab.gamedata.kept_rows import kept_rows
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch, Scalar, Tree


def extract(
    project: Project, extraction: Extraction, overrides: Mapping[str, Scalar] | None = None
) -> GameData:
    """The game as it would be read from disk after `overrides` were written."""
    kept: Mapping[str, Found] = {}
    if overrides:
        base, project = project, project.edited(overrides)
        kept = kept_rows(base, project, extraction, overrides)
    catalogs = {
        name: catalog_of(project, name, source, kept.get(name) or find_rows(project, source))
        for name, source in extraction.catalogs.items()
    }
    formulas = {}
    for name, source in extraction.formulas.items():
        with source.place.blamed():
            formulas[name] = project.formula(source.at, source.shape, source.args)
    params = _read_params(project, extraction)
    return GameData(project, catalogs, params, formulas, dict(overrides or {}))


def _read_params(project: Project, extraction: Extraction) -> dict[str, Tree]:
    source = extraction.params
    params: dict[str, Tree] = {}
    owners = {name: f"[catalog.{name}]" for name in extraction.catalogs}

    def add(name: str, tree: Tree, owner: str, place: Place) -> None:
        if name in owners:
            raise place.error(
                f"the name '{name}' is defined twice: by {owners[name]} and by {owner}",
                'Bind single values under names of your choice: name = "FILE::PATH".',
            )
        params[name], owners[name] = tree, owner

    for table in source.sources:
        with table.place.blamed():
            members = _table(project, table.value).children
        for name, tree in members.items():
            add(str(name), tree, table.value, table.place)
    for name, address in source.addresses.items():
        with address.place.blamed():
            add(name, project.tree(address.value), address.value, address.place)
    _supply_fallbacks(params, source)
    return params


def _table(project: Project, address: str) -> Branch:
    tree = project.tree(address)
    if not isinstance(tree, Branch) or tree.kind == "array":
        raise BalanceLabError(
            f"{address} has no named members",
            hint=f'To bind it as one parameter, write name = "{address}".',
        )
    return tree


def _supply_fallbacks(params: dict[str, Tree], source: ParamSource) -> None:
    for name, fallback in source.fallbacks.items():
        if is_lacking(params.get(name)):
            params[name] = fallback_for(params.get(name), f"params.{name}", fallback)
