"""Gives a catalog's rows the field names that the model uses, and the plan's fallbacks."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from balance_lab.errors import suggest
from balance_lab.gamedata.address import Step, parse_steps
from balance_lab.gamedata.extraction import Place, Placed
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.row_paths import follow_path
from balance_lab.gamedata.value import Branch, Scalar, Tree, Value

Children: TypeAlias = dict[str | int, Tree]
Rows: TypeAlias = dict[str, Branch]


def is_lacking(tree: Tree) -> bool:
    return tree is None or (isinstance(tree, Value) and tree.value is None)


def fallback_for(lacking: Tree, name: str, fallback: Placed[Scalar]) -> Value:
    """It keeps an unknown value's address. What the game has no place for goes by its name."""
    address, place = lacking.address if lacking else name, fallback.place
    return Value(address, fallback.value, "fallback", place.file, place.line or 0)


def rename_fields(
    project: Project,
    rows: Rows,
    fields: Mapping[str, Placed[str]],
    fallbacks: Mapping[str, Placed[Scalar]],
) -> Rows:
    """`waves.count = "amount"` renames inside `waves`, or inside each of its items."""
    groups: dict[tuple[str, ...], dict[str, Placed[str]]] = {}
    for dotted, source in fields.items():
        *parents, name = dotted.split(".")
        groups.setdefault(tuple(parents), {})[name] = source
    for path in sorted(groups, key=len):
        renames = groups[path]
        records = _records(rows, path, next(iter(renames.values())).place)
        steps = {}
        for name, source in renames.items():
            with source.place.blamed():
                steps[name] = parse_steps(source.value)
            if ".".join((*path, name)) not in fallbacks:
                _require_somewhere(project, records, steps[name], source)
        rename = partial(_renamed, project, steps)
        rows = {row_id: _change(row, path, rename) for row_id, row in rows.items()}
    return rows


def supply_fallbacks(rows: Rows, catalog: str, fallbacks: Mapping[str, Placed[Scalar]]) -> Rows:
    for dotted, fallback in fallbacks.items():
        *path, name = dotted.split(".")
        _records(rows, path, fallback.place)
        rows = {
            row_id: _change(row, path, partial(_supplied, name, fallback, f"{catalog}.{row_id}"))
            for row_id, row in rows.items()
        }
    return rows


def _renamed(
    project: Project, steps: Mapping[str, Sequence[Step]], record: Branch, _: str
) -> Children:
    taken = {*steps, *(path[0] for path in steps.values() if len(path) == 1)}
    children = {key: child for key, child in record.children.items() if key not in taken}
    for name, path in steps.items():
        with suppress(KeyError):
            children[name] = follow_path(project, record, path)
    return children


def _supplied(name: str, fallback: Placed[Scalar], row: str, record: Branch, at: str) -> Children:
    children = dict(record.children)
    if is_lacking(children.get(name)):
        children[name] = fallback_for(children.get(name), f"{row}{at}.{name}", fallback)
    return children


def _has(project: Project, record: Branch, steps: Sequence[Step]) -> bool:
    try:
        follow_path(project, record, steps)
    except KeyError:
        return False
    return True


def _require_somewhere(
    project: Project, records: list[Branch], steps: Sequence[Step], source: Placed[str]
) -> None:
    if records and not any(_has(project, record, steps) for record in records):
        raise source.place.error(
            f"no row has the field '{source.value}'",
            f'{_suggest_field(str(steps[0]), records)} Write model_name = "game_name".'.strip(),
        )


def _suggest_field(name: str, records: list[Branch]) -> str:
    return suggest(name, (str(key) for record in records for key in record.children))


def _records(rows: Rows, path: Sequence[str], place: Place) -> list[Branch]:
    """Every record at the path, through any arrays on the way."""
    records = list(rows.values())
    for name in path:
        if records and not any(name in record.children for record in records):
            raise place.error(f"no row has the field '{name}'", _suggest_field(name, records))
        records = [item for record in records for item in _items(record.children.get(name))]
    return records


def _items(tree: Tree) -> list[Branch]:
    if not isinstance(tree, Branch):
        return []
    if tree.kind != "array":
        return [tree]
    return [item for child in tree.children.values() for item in _items(child)]


def _change(
    branch: Branch, path: Sequence[str], edit: Callable[[Branch, str], Children], at: str = ""
) -> Branch:
    """Give each record at `path` the children `edit(record, where it is in the row)`."""
    children = dict(branch.children)
    if branch.kind == "array":
        for index, item in branch.children.items():
            if isinstance(item, Branch):
                children[index] = _change(item, path, edit, f"{at}[{index}]")
    elif not path:
        children = edit(branch, at)
    elif isinstance(inner := children.get(path[0]), Branch):
        children[path[0]] = _change(inner, path[1:], edit, f"{at}.{path[0]}")
    return replace(branch, children=children)
