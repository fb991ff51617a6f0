"""The shapes that a game's values come in: rows, tables, and references to other files."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from balance_lab.gamedata.address import join
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, suffix
from balance_lab.gamedata.value import Branch, Tree, Value, leaves

AXES = frozenset("xyz")
_IN_ARM = re.compile(r"(.*::[\w.]+)/\[([^/]*)\]/(\w+)")


def is_number(value: Value) -> bool:
    return type(value.value) in (int, float)


def is_reference(tree: Tree) -> bool:
    """To a resource or a scene in a file of its own."""
    return (
        isinstance(tree, Branch)
        and suffix(tree.identity) in RESOURCE_SUFFIXES
        and "::" not in tree.identity
    )


def own_fields(tree: Branch, path: str = "") -> Iterator[tuple[str, Value | Branch]]:
    """A row's values and its references to other files, each by its path: `waves[0].count`."""
    for key, child in tree.children.items():
        name = join(path, key).removeprefix(".")
        if isinstance(child, Branch) and not is_reference(child):
            yield from own_fields(child, name)
        elif child:
            yield name, child


def is_flat(rows: Mapping[str, Branch]) -> bool:
    """Whether the table is a dictionary with one number for each name."""
    return all(row.address == one.address for row in rows.values() for one in leaves(row))


def is_long_table(tree: Tree) -> bool:
    return isinstance(tree, Branch) and len(tree.children) > 2 and is_table(tree)


def is_table(branch: Branch) -> bool:
    rows = [row for row in branch.children.values() if isinstance(row, Branch)]
    if not 2 <= len(rows) == len(branch.children) or any(row.kind == "array" for row in rows):
        return False
    fields = Counter(name for row in rows for name in row.children)
    if fields.keys() <= AXES:
        return False
    alike = sum(count for count in fields.values() if count > 1) * 2 > fields.total()
    return alike and any(is_number(value) for value in leaves(branch))


def is_numbers_by_name(branch: Branch) -> bool:
    numbers = [isinstance(one, Value) and is_number(one) for one in branch.children.values()]
    return branch.kind == "dictionary" and len(numbers) > 1 and all(numbers)


def match_tables(numbers: list[Value]) -> dict[str, dict[str, Branch]]:
    """A function whose `match` arms each set the same variables."""
    functions: dict[str, dict[str, dict[str | int, Tree]]] = {}
    for one in numbers:
        if found := _IN_ARM.fullmatch(one.address):
            functions.setdefault(found[1], {}).setdefault(found[2], {})[found[3]] = one
    tables = {}
    for function, arms in functions.items():
        place = numbers[0].file, 1
        rows = {
            arm: Branch(f"{function}/[{arm}]", "dictionary", fields, *place)
            for arm, fields in arms.items()
        }
        if is_table(Branch(function, "dictionary", dict(rows.items()), *place)):
            tables[function] = rows
    return tables


def is_row(tree: Tree) -> bool:
    return isinstance(tree, Branch) and tree.kind == "dictionary"
