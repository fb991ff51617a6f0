"""GameData: everything that a plan reads from a game, and the hash that names it."""

import hashlib
import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.editing import destination
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch, Scalar, Tree, Value, leaves

HASH_VERSION = 1


@dataclass(frozen=True, eq=False)
class GameData:
    """The catalogs, parameters and formulas that a plan reads from one version of a game."""

    project: Project  # with the overrides applied
    catalogs: Mapping[str, Mapping[str, Branch]] = field(default_factory=dict)  # rows by id
    params: Mapping[str, Tree] = field(default_factory=dict)
    formulas: Mapping[str, BoundFormula] = field(default_factory=dict)
    overrides: Mapping[str, Scalar] = field(default_factory=dict)  # by address

    def values(self) -> Sequence[Value]:
        """Every value that was read, each address once."""
        trees = [row for rows in self.catalogs.values() for row in rows.values()]
        found = [value for tree in (*trees, *self.params.values()) for value in leaves(tree)]
        found += [value for one in self.formulas.values() for value in one.coefficients.values()]
        return list({value.address: value for value in found}.values())

    def files(self) -> Iterator[str]:
        """Where its rows, the resources that they refer to, and its values are. Some repeat."""
        trees: list[Tree] = [row for rows in self.catalogs.values() for row in rows.values()]
        trees += self.params.values()
        for tree in filter(None, trees):
            yield from (tree.address.partition("::")[0], tree.file)
            trees += tree.children.values() if isinstance(tree, Branch) else ()

    def place(self, address: str) -> Hashable:
        """The same for every route to one value, of which a shared resource's has several."""
        lookup = self.project.lookup
        try:
            return destination(lookup, lookup.location(address)) or address
        except BalanceLabError:  # a fallback or a formula, which is no value of the game
            return address

    @cached_property
    def hash(self) -> str:
        """Covers what a model can see: names, values, types, order, references and formulas.

        Where a value is written and how its file is laid out are not part of it.
        """
        catalogs = sorted(self.catalogs.items())
        # A resource counts by where it is first met, so that moving its file changes nothing.
        resources = {"": 0}
        for _, rows in catalogs:
            for row in rows.values():
                resources.setdefault(row.identity, len(resources))
        content = [
            HASH_VERSION,
            [[name, list(_members(rows, resources))] for name, rows in catalogs],
            list(_members(dict(sorted(self.params.items())), resources)),
            [[name, formula.fingerprint] for name, formula in sorted(self.formulas.items())],
        ]
        if references := self._references_by_spelling():
            content.append(references)
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def _references_by_spelling(self) -> list[tuple[int, str]]:
        """The CSV cells that name another row where their number would not: 1.10 is not 1.1."""
        rows = [pair for _, rows in sorted(self.catalogs.items()) for pair in rows.items()]
        ids = {row_id for row_id, _ in rows}
        trees = [*rows, *(("", tree) for _, tree in sorted(self.params.items()))]
        cells = ((own_id, value) for own_id, tree in trees for value in leaves(tree))
        return [
            (index, value.spelling)
            for index, (own_id, value) in enumerate(cells)
            if value.spelling in ids and value.spelling not in ("", own_id, str(value.value))
        ]


def _members(rows: Mapping[Any, Tree], resources: dict[str, int]) -> Iterator[object]:
    return ([name, _content(tree, resources)] for name, tree in rows.items())


def _content(tree: Tree, resources: dict[str, int]) -> object:
    if tree is None:
        return None
    if isinstance(tree, Value):
        return [tree.value, tree.label]
    number = resources.setdefault(tree.identity, len(resources))
    return [tree.kind, number, list(_members(tree.children, resources))]
