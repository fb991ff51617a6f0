"""What a first plan should read from a game: chosen from its survey, and tried out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.folder import DATA_SUFFIXES, SCRIPT_SUFFIXES, suffix
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.relevance import is_noise, is_play
from balance_lab.gamedata.script_listing import Candidate
from balance_lab.gamedata.settings import PROJECT
from balance_lab.gamedata.shapes import is_flat, is_number
from balance_lab.gamedata.survey import Survey, survey
from balance_lab.gamedata.value import Branch, Tree, Value, leaves
from balance_lab.scaffold import naming
from balance_lab.scaffold.catalogs import (
    Catalog,
    Levels,
    find_catalogs,
    find_levels,
    own_numbers,
)

MAX_PARAMS = 24
MAX_PARAM_TABLES = 8
MAX_STAND_INS = 3
MAX_FORMULAS = 8
RESERVED = ("from", "fallbacks")  # keys of [params]
_SETTINGS = frozenset({"balance", "config", "constants", "consts", "rules", "settings", "tuning"})
_SCALING = re.compile(r"[*/]|\b(pow|sqrt|log|exp|sample|lerpf?)\(|\b(max|clamp)[if]?\(\w[^()]* - ")
_ASSIGNMENT = re.compile(r"(?m)^[ \t]+(?:\w+\.)*(\w+) *[-+*/]?=(?!=)")
_GENERIC_SITE = re.compile(r"(return|if|while|when|result|value)?(~.*)?|.*:.*")


@dataclass(frozen=True)
class Findings:
    """The parts of a game that a first plan reads."""

    project: Project
    survey: Survey
    title: str
    main_scene: str
    autoloads: list[str]
    catalogs: list[Catalog]
    levels: Levels
    lone_files: list[str]  # resources and scenes that are the only one of their class
    param_files: Mapping[str, Branch]  # whose members all become parameters
    param_tables: Mapping[str, str]  # the address of each dictionary of plain numbers
    params: Mapping[str, Value]
    replaced: list[Value]  # would be parameters, if the game kept them
    maybe_params: Mapping[str, Value]  # to choose from, where nothing is plainly about play
    formulas: Mapping[str, tuple[BoundFormula, str]]  # each with its text
    other_tables: list[str]  # surveyed tables with numbers that the plan does not read


def find(project: Project, bot: str) -> Findings:
    """The bot plays the game, and is no part of it."""
    own = bot.removeprefix("res://")
    files = [path for path in project.glob("**") if path.removeprefix("res://") != own]
    found = survey(project, files).gist()
    catalogs, lone = find_catalogs(project, found)
    settings = {key: str(term.value) for key, term in project.lookup.loader.folder.settings.items()}
    locate = project.lookup.loader.folder.locate
    autoloads = {
        key.removeprefix("autoload/"): locate(value.removeprefix("*"))
        for key, value in settings.items()
        if key.startswith("autoload/")
    }
    taken = {*RESERVED, *(one.name for one in catalogs)}
    param_files = _param_files(project, found, lone, taken)
    taken |= {str(name) for branch in param_files.values() for name in branch.children}
    param_tables = _param_tables(found, catalogs, param_files, taken)
    taken |= param_tables.keys()
    tabled = {row.address for at in param_tables.values() for row in found.tables[at].values()}
    params: dict[str, Value] = {}
    scripts = {script for one in catalogs for script in one.scripts}
    values = _single_params(project, found, lone, param_files, list(autoloads.values()))
    values = [one for one in values if one.file not in scripts or _is_constant(one)]
    values = [one for one in values if one.address not in tabled]
    replaced = [value for value in values if _is_replaced(value)]
    values = list({live.address: live for one in values for live in played(project, one)}.values())
    for value in values[:MAX_PARAMS]:
        params[_param_name(value, {*taken, *params})] = value
    main_scene = settings.get("application/run/main_scene")
    return Findings(
        project=project,
        survey=found,
        title=settings.get("application/config/name") or project.root.name,
        main_scene=locate(main_scene) if main_scene else "",
        autoloads=[name for name, path in autoloads.items() if "/addons/" not in path],
        catalogs=catalogs,
        levels=find_levels(project, found, catalogs),
        lone_files=lone,
        param_files=param_files,
        param_tables=param_tables,
        params=params,
        replaced=replaced[:MAX_PARAMS],
        maybe_params={} if catalogs or param_files else _maybe_params(found, params),
        formulas=_formulas(project, found.formulas),
        other_tables=list(_other_tables(found, catalogs, [*lone, *param_files], tabled)),
    )


def tree_or_none(project: Project, address: str) -> Tree:
    with suppress(BalanceLabError):
        return project.tree(address)
    return None


def row_of(project: Project, file: str) -> Tree:
    """A resource, or the root of a scene."""
    return tree_or_none(project, f"{file}::.:" if suffix(file) == ".tscn" else file)


def _is_replaced(value: Value) -> bool:
    return bool(value.overwrite and value.overwrite.replaces)


def played(project: Project, value: Value) -> list[Value]:
    """The value or, if the game replaces it, the few properties that it takes in its place."""
    if not value.overwrite or not value.overwrite.replaces:
        return [value]
    live = value.overwrite.live if len(value.overwrite.live) <= MAX_STAND_INS else ()
    trees = (tree_or_none(project, one) for one in live if last_name(one).isidentifier())
    return [
        one for one in trees if isinstance(one, Value) and is_number(one) and not _is_replaced(one)
    ]


def last_name(address: str) -> str:
    return re.split(r"[:./]", address)[-1]


def _is_constant(value: Value) -> bool:
    """Of a script's class, and named as constants are. A variable's first value says little."""
    file, _, path = value.address.partition("::")
    return suffix(file) in SCRIPT_SUFFIXES and "/" not in path and path.partition(".")[0].isupper()


def _param_files(
    project: Project, found: Survey, lone: list[str], taken: set[str]
) -> dict[str, Branch]:
    """Files that are there to hold a game's settings."""
    constants = Counter(one.file for one in found.constants if _is_constant(one))
    chosen: dict[str, Branch] = {}
    for file in (*(one for one in lone if suffix(one) == ".tres"), *constants):
        tree = tree_or_none(project, file)
        if not isinstance(tree, Branch):
            continue
        numbers = [
            str(name)
            for name, child in tree.children.items()
            if isinstance(child, Value) and is_number(child)
        ]
        plays = sum(map(is_play, numbers))
        is_named_so = bool(_SETTINGS & set(naming.words(PurePosixPath(file).stem)))
        if suffix(file) in SCRIPT_SUFFIXES:
            fits = is_named_so and plays >= 4 and constants[file] * 2 > len(tree.children)
        else:
            fits = plays >= 2 - is_named_so
        names = {*taken, *(name for branch in chosen.values() for name in branch.children)}
        if fits and not names & tree.children.keys():
            chosen[file] = tree
    return chosen


def _param_tables(
    found: Survey, catalogs: list[Catalog], param_files: Mapping[str, Branch], taken: set[str]
) -> dict[str, str]:
    """Constants such as `{"mill": 5.0, "forge": 9.0}`. First come those of a catalog's rows."""
    ids = {key for one in catalogs for key in one.rows}
    tables = [
        address
        for address, rows in found.tables.items()
        if is_flat(rows) and address.partition("::")[0] not in param_files
        for value in leaves(next(iter(rows.values())))
        if _is_constant(value) or suffix(value.file) in DATA_SUFFIXES or is_play(address)
    ]
    tables.sort(key=lambda at: -2 * bool(ids & found.tables[at].keys()) - is_play(at))
    chosen: dict[str, str] = {}
    for address in tables[:MAX_PARAM_TABLES]:
        file, _, path = address.partition("::")
        name, owner = naming.snake(last_name(path)), naming.snake(PurePosixPath(file).stem)
        chosen[naming.unused({*taken, *chosen}, name, naming.snake(f"{owner} {path}"))] = address
    return chosen


def _single_params(
    project: Project,
    found: Survey,
    lone: list[str],
    param_files: Mapping[str, Branch],
    autoloads: list[str],
) -> list[Value]:
    values = [
        value
        for file in lone
        if file not in param_files
        for _, value in own_numbers(row_of(project, file))
        if "[" not in value.address
    ]
    changed = _assigned_names(project)

    def is_setting(value: Value) -> bool:
        name = value.address.partition("::")[2]
        if value.file == PROJECT:
            return True
        if "/" in name or value.address in found.defaults:
            return False
        # The player and an autoload are made once, so their first values are the game's start.
        is_single = value.file in autoloads or PurePosixPath(value.file).stem.lower() == "player"
        return (is_single and name.isidentifier()) or name.partition(".")[0] not in changed

    values += [
        value for value in found.constants if value.file not in param_files and is_setting(value)
    ]
    return [
        value
        for value in values
        if is_number(value) and not value.label and is_play(last_name(value.address))
        if value.address not in found.left_out and "debug" not in value.address.lower()
        if tree_or_none(project, value.address)
    ]


def _maybe_params(found: Survey, params: Mapping[str, Value]) -> dict[str, Value]:
    chosen: dict[str, Value] = {}
    for value in found.values():
        file, _, path = value.address.partition("::")
        is_declared = suffix(file) not in SCRIPT_SUFFIXES or _is_constant(value)
        is_plain = path.rpartition(":")[2].isidentifier() and is_number(value) and not value.label
        is_plain = is_plain and not _is_replaced(value)
        if is_declared and is_plain and value not in params.values():
            chosen[_param_name(value, {*RESERVED, *params, *chosen})] = value
        if len(chosen) == MAX_PARAMS // 2:
            break
    return chosen


def _assigned_names(project: Project) -> set[str]:
    """Variables that some statement sets, so that their first values may count for nothing."""
    names: set[str] = set()
    for file in (*project.glob("**/*.gd"), *project.glob("**/*.cs")):
        with suppress(BalanceLabError):
            names.update(_ASSIGNMENT.findall(project.text(file)))
    return names


def _param_name(value: Value, taken: set[str]) -> str:
    file, _, path = value.address.partition("::")
    name, owner = naming.snake(path), naming.snake(PurePosixPath(file).stem)
    # `damage` alone does not say whose it is.
    is_clear = "_" in name and _is_constant(value)
    return naming.unused(
        taken, name if is_clear else "", f"{owner}_{name.removeprefix(f'{owner}_')}"
    )


def _formulas(project: Project, candidates: list[Candidate]) -> dict[str, tuple[BoundFormula, str]]:
    chosen: dict[str, tuple[BoundFormula, str]] = {}
    for one in sorted(candidates, key=lambda one: -_rule_score(one)):
        if len(chosen) == MAX_FORMULAS or _rule_score(one) < 2:
            break
        if any(one.text == text for _, text in chosen.values()):
            continue
        with suppress(BalanceLabError, RecursionError):
            formula = _bound(project, one)
            # Trying it out leaves only those that a model could be given.
            _ = formula.fingerprint, formula.coefficients
            name = formula_name(one.address)
            owner = naming.snake(PurePosixPath(formula.file).stem)
            is_clear = "_" in name or "/" not in formula.address.partition("::")[2]
            name = naming.unused(chosen, name if is_clear else f"{owner}_{name}")
            chosen[name] = formula, one.text
    return chosen


def _bound(project: Project, candidate: Candidate) -> BoundFormula:
    """A function that only returns the expression is bound whole, under its own parameters."""
    function, _, site = candidate.address.rpartition("/")
    if site == "return":
        with suppress(BalanceLabError):
            project.formula(function, candidate.text)
            return project.formula(function)
    return project.formula(candidate.address)


def formula_name(address: str) -> str:
    """What an expression is assigned to, or else its function."""
    function, *sites = address.partition("::")[2].split("/")
    site = sites[-1] if sites else ""
    return naming.snake(function if _GENERIC_SITE.fullmatch(site) else site.partition("~")[0])


def _rule_score(candidate: Candidate) -> float:
    """Two or more for arithmetic that scales something about play."""
    path = candidate.address.partition("::")[2]
    is_test = re.fullmatch(r"(if|while|when)(~.*)?", path.rpartition("/")[2])
    scales = _SCALING.search(candidate.text) and candidate.text[0] not in "[{"
    if is_test or not scales:
        return 0
    if {"draw", "paint", "x", "y", "z"} & set(naming.words(path)):
        return 0
    names = set(re.findall(r"\w+", candidate.text))
    if any(is_noise(name) or name == "delta" for name in (*names, formula_name(candidate.address))):
        return 0
    score = 2 * is_play(formula_name(candidate.address)) + is_play(path)
    return score + min(sum(map(is_play, names)), 2) + bool(candidate.numbers) / 2


def _other_tables(
    found: Survey, catalogs: list[Catalog], files: list[str], bound: set[str]
) -> Iterator[str]:
    """`files` and the values in `bound` are the plan's parameters."""
    rows = [row for one in catalogs for row in one.rows.values()]
    read = {value.address for row in rows for value in leaves(row)} | bound
    for name, table in found.tables.items():
        values = [value for row in table.values() for _, value in own_numbers(row)]
        # A number inside a text, `dice#1`, is read with that text.
        unread = [
            one.address
            for one in values
            if read.isdisjoint((one.address, one.address.rpartition("#")[0]))
        ]
        if "/addons/" not in name and any(at.partition("::")[0] not in files for at in unread):
            yield name
