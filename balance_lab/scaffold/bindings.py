"""Proposes where in a game each value that a model needs might be."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.shapes import is_number, is_reference
from balance_lab.gamedata.value import Branch, Tree, Value
from balance_lab.model import Data, Stream, Table
from balance_lab.model.declare import NO_DEFAULT
from balance_lab.model.layout import Field, FormulaField, layout_of
from balance_lab.model.memory import Kind, Number, Reference, View
from balance_lab.scaffold import naming
from balance_lab.scaffold.catalogs import Catalog
from balance_lab.scaffold.findings import Findings, formula_name, last_name, played, row_of

# same_name: applied. guess: written as a comment. default: the model's own. missing: it has none.
Match: TypeAlias = Literal["same_name", "guess", "default", "missing"]
Item = TypeVar("Item")

MIN_SIMILARITY = 0.4
_PLAYABLE = ("characters", "classes", "heroes", "players")


@dataclass(frozen=True)
class Binding:
    """A proposed source in the game for one catalog, field, parameter or formula of a model."""

    section: Literal["catalog", "field", "params", "formula"]
    name: str  # the model's
    match: Match
    source: str = ""  # a found catalog's name, a path in a row, or an address
    fields: list["Binding"] = field(default_factory=list)  # of a catalog's rows
    arguments: Mapping[str, str] = field(default_factory=dict)  # the game's text for each


def propose(game: type[Data], found: Findings) -> list[Binding]:
    layout = layout_of(game)
    fields = _public_fields(game)
    members = _members(found)
    lists = {
        name
        for name, one in fields.items()
        if _row_class(one.kind) and name not in (catalog.name for catalog in found.catalogs)
        if any(isinstance(tree, Branch) and naming.snake(key) == name for key, tree in members)
    }
    tables = {
        name: one for name, one in fields.items() if _row_class(one.kind) and name not in lists
    }
    catalogs = _pair(
        tables, found.catalogs, lambda name, one: _catalog_score(tables[name], one, found)
    )
    wanted = {name: one for name, one in fields.items() if name not in catalogs}
    values = _pair(
        wanted,
        members,
        lambda name, one: naming.stands_for(name, one[0]) * _can_hold(fields[name].kind, one[1]),
    )
    bindings = [_catalog(fields[name], one) for name, one in catalogs.items()]
    for name, one in wanted.items():
        if name in values:
            key, tree = values[name]
            namesakes = sum(naming.snake(other) == name for other, _ in members)
            is_sure = naming.snake(key) == name and namesakes == 1 and _is_setting(tree)
            bindings.append(Binding("params", name, _match(is_sure), tree.address))
        else:
            bindings.append(Binding("catalog" if name in tables else "params", name, _lacking(one)))
    return bindings + _formulas(layout.formulas, found)


def _match(is_sure: bool) -> Match:
    return "same_name" if is_sure else "guess"


def _lacking(wanted: Field) -> Match:
    return "missing" if wanted.declaration.default is NO_DEFAULT else "default"


def _pair(
    names: Iterable[str], items: list[Item], score: Callable[[str, Item], float]
) -> dict[str, Item]:
    """The best pairs first, each name and item once, in the order of the names."""
    names = list(names)
    scored = [(score(name, one), name, index) for name in names for index, one in enumerate(items)]
    paired: dict[str, int] = {}
    for value, name, index in sorted(scored, key=lambda one: -one[0]):
        if value >= MIN_SIMILARITY and name not in paired and index not in paired.values():
            paired[name] = index
    return {name: items[paired[name]] for name in names if name in paired}


def _public_fields(cls: type[View]) -> dict[str, Field]:
    return {name: one for name, one in layout_of(cls).fields.items() if name[0] != "_"}


def _row_class(kind: Kind) -> type[View] | None:
    """Of a Table of records."""
    if isinstance(kind, Reference) and issubclass(kind.target, Table):
        item = kind.target._item
        return item.target if isinstance(item, Reference) else None
    return None


def _can_hold(kind: Kind, tree: Tree) -> bool:
    if not isinstance(kind, Number):
        return isinstance(tree, Branch) and (tree.kind == "array") == issubclass(kind.target, Table)
    if not isinstance(tree, Value):
        return False
    if kind.type in (int, float):
        return is_number(tree) and not tree.label
    return isinstance(tree.value, bool) if kind.type is bool else bool(tree.label)


def _members(found: Findings) -> list[tuple[str, Value | Branch]]:
    """All that could be a parameter, each with its name in the game."""
    trees: list[Tree] = []
    for file in found.lone_files:
        branch = row_of(found.project, file)
        trees += branch.children.values() if isinstance(branch, Branch) else ()
    # A model plays one of the game's characters, so each has a namesake and none is sure.
    for catalog in found.catalogs:
        if catalog.name in _PLAYABLE:
            trees += [tree for row in catalog.rows.values() for tree in row.children.values()]
    trees += [
        value
        for value in found.survey.constants
        if "/" not in value.address.partition("::")[2]
        if value.address not in found.survey.defaults  # resources override these
    ]
    live = (played(found.project, one) if isinstance(one, Value) else [one] for one in trees)
    by_address = {tree.address: tree for some in live for tree in some if tree}
    return [(last_name(address), tree) for address, tree in by_address.items()]


def _is_setting(tree: Value | Branch) -> bool:
    """A variable of a script or a node may only hold a first value, which the game replaces."""
    file = tree.address.partition("::")[0]
    return file.endswith(".tres") or last_name(tree.address).isupper()


def _catalog_score(wanted: Field, catalog: Catalog, found: Findings) -> float:
    if catalog.name == wanted.name:
        return 3
    if wanted.name == "levels" and catalog.name == found.levels.catalog:
        return 2
    fields = _catalog(wanted, catalog).fields
    shared = sum(one.match in ("same_name", "guess") for one in fields) / max(len(fields), 1)
    return naming.similarity(wanted.name, catalog.name) + shared / 3


def _catalog(wanted: Field, catalog: Catalog) -> Binding:
    cls = _row_class(wanted.kind)
    assert cls is not None
    fields = list(_fields(cls, list(catalog.rows.values()), ""))
    return Binding(
        "catalog", wanted.name, _match(catalog.name == wanted.name), catalog.name, fields
    )


def _fields(cls: type[View], rows: list[Branch], prefix: str) -> Iterator[Binding]:
    wanted = _public_fields(cls)
    own = {str(key) for row in rows for key in row.children}
    paths = {path: tree for row in rows for path, tree in _paths(row) if path not in wanted}
    guesses = _pair(
        (name for name in wanted if name not in own),
        list(paths),
        lambda name, path: (
            naming.stands_for(name, path.rpartition(".")[2])
            * _can_hold(wanted[name].kind, paths[path])
            * (0.9 if "." in path else 1)
        ),
    )
    for name, one in wanted.items():
        path = name if name in own else guesses.get(name, "")
        yield Binding("field", prefix + name, _match(name in own) if path else _lacking(one), path)
        # The items of a list inside a row, unless they are resources with a catalog of their own.
        lists = [row.children.get(path) for row in rows]
        items = [item for one in lists if isinstance(one, Branch) for item in one.children.values()]
        inner = [item for item in items if isinstance(item, Branch) and not is_reference(item)]
        if inner and not prefix and (item_class := _row_class(one.kind)):
            yield from _fields(item_class, inner, f"{name}.")


def _paths(row: Branch) -> Iterator[tuple[str, Tree]]:
    """A row's fields, and those of the tables and resources in it, such as `stats.hp`."""
    for key, child in row.children.items():
        if str(key).isidentifier():
            yield str(key), child
            if isinstance(child, Branch) and child.kind != "array":
                inner = child.children.items()
                yield from (
                    (f"{key}.{name}", one) for name, one in inner if str(name).isidentifier()
                )


def _formulas(wanted: Mapping[str, FormulaField], found: Findings) -> list[Binding]:
    expressions = [one.address for one in found.survey.formulas]
    functions = {
        f"{address.partition('::')[0]}::{address.partition('::')[2].partition('/')[0]}": None
        for address in expressions
    }
    bound: dict[str, BoundFormula] = {}
    for address in (*functions, *expressions):
        if any(naming.similarity(name, formula_name(address)) >= MIN_SIMILARITY for name in wanted):
            with suppress(BalanceLabError, RecursionError):
                bound[address] = found.project.formula(address)

    def score(name: str, address: str) -> float:
        similarity = naming.similarity(name, formula_name(address))
        return similarity and similarity + _takes(wanted[name], bound[address]) / 4

    chosen = _pair(wanted, list(bound), score)
    bindings = []
    for name, one in wanted.items():
        if name not in chosen:
            bindings.append(Binding("formula", name, "default" if one.fallback else "missing"))
            continue
        formula = bound[chosen[name]]
        is_sure = chosen[name].endswith(f"::{name}") and _takes(one, formula)
        spare = [key for key in formula.arguments if key not in one.arguments]
        free = [key for key in _number_arguments(one) if key not in formula.arguments]
        alike = _pair(free, spare, naming.similarity)
        arguments = {key: formula.syntax.inputs[theirs].text for key, theirs in alike.items()}
        bindings.append(Binding("formula", name, _match(is_sure), chosen[name], [], arguments))
    return bindings


def _number_arguments(wanted: FormulaField) -> dict[str, type]:
    return {name: kind for name, kind in wanted.arguments.items() if kind is not Stream}


def _takes(wanted: FormulaField, formula: BoundFormula) -> bool:
    """Whether the model's arguments are all that it needs, by name."""
    with suppress(BalanceLabError, RecursionError):
        formula.compile(_number_arguments(wanted))
        return True
    return False
