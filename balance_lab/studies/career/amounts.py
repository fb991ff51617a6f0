"""How a plan names one of the game's numbers for a career: `price(item.cost, owned)`."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.value import Branch, Scalar, Tree, Value
from balance_lab.runners.base import Column
from balance_lab.runners.seeds import mix_many

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Seeds: TypeAlias = NDArray[np.int64]

ROW = "#row"  # the column that says which level, item or mode is in hand
METRIC = "metric."
MAX_LENGTH = 300
MAX_REMEMBERED = 100_000

_Part: TypeAlias = Callable[[Mapping[str, Any]], Any]
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Scope:
    """What an amount may name, besides the plan's parameters and formulas."""

    row_name: str = ""  # "level", "item" or "mode"
    rows: Mapping[str, Tree] = field(default_factory=dict)  # by id
    variables: Collection[str] = ()
    has_metrics: bool = False
    constants: Mapping[str, int] = field(default_factory=dict)


class Amount:
    """An expression of the plan. It gives a number for each row, working out each case once."""

    def __init__(self, text: str, place: Place, data: GameData, scope: Scope) -> None:
        self._text, self.place, self._data, self._scope = text, place, data, scope
        self.needs: list[str] = []  # the columns that it reads
        self._remembered: dict[tuple[float, ...], float] = {}
        if len(text) > MAX_LENGTH:
            raise self.place.error(f"an amount may have {MAX_LENGTH} characters at most")
        try:
            node = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError):
            raise self._unreadable() from None
        self._node, self._part = node, self._compile(node)
        self._is_a_column = self.needs == [ast.unparse(node)]

    def __call__(self, size: int, column: Callable[[str], Column]) -> Floats:
        if not self.needs:
            return np.full(size, self.at())
        if self.needs == [ROW]:
            return self._by_row[column(ROW)]
        columns = [np.asarray(column(name), np.float64) for name in self.needs]
        if any(one.ndim > 1 for one in columns):
            raise self._error("needs numbers, and names a list that runs carry")
        if self._is_a_column:
            return columns[0]
        keys = np.zeros(size, np.int64)
        for one in columns:
            keys = mix_many(keys, one.view(np.int64))
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        cases = zip(*(one[first].tolist() for one in columns), strict=True)
        return np.array([self._at(case) for case in cases], np.float64)[inverse]

    @cached_property
    def _by_row(self) -> Floats:
        return np.array([self.at(row) for row in range(len(self._scope.rows))])

    def at(self, value: int = 0) -> float:
        """Of an amount that reads one column at most, where that column has this value."""
        return self._at((value,) * len(self.needs))

    def tree(self) -> Tree:
        """What it names, which need be no number. Its scope has one row."""
        return self._tree(self._node)({ROW: 0})

    def _at(self, case: tuple[float, ...]) -> float:
        if case not in self._remembered:
            if len(self._remembered) >= MAX_REMEMBERED:
                self._remembered.clear()
            whole = (int(value) if value == int(value) else value for value in case)
            try:
                result = self._part(dict(zip(self.needs, whole, strict=True)))
            except (ZeroDivisionError, TypeError, OverflowError) as error:
                raise self._error(f"cannot be worked out: {error}") from None
            if not isinstance(result, int | float) or not math.isfinite(result):
                raise self._error(f"gives {result!r}, which is not a finite number")
            self._remembered[case] = float(result)
        return self._remembered[case]

    def _compile(self, node: ast.expr, in_index: bool = False) -> _Part:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                if not in_index and number not in (0, 1):  # as in `owned + 1`, or no pay at all
                    hint = "Read it from the game under [params], and write param.NAME."
                    raise self._error(f"holds the number {number}, which belongs in the game", hint)
                return lambda _: number
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                first, second = self._compile(left, in_index), self._compile(right, in_index)
                return lambda values: _OPERATORS[type(op)](first(values), second(values))
            case ast.Call(func=ast.Name(name), keywords=[]):
                return self._call(name, [self._compile(one) for one in node.args])
            case ast.Name(name) if name in self._scope.constants:
                return lambda _: self._scope.constants[name]
            case ast.Name(name) if name != self._scope.row_name:
                if name not in self._scope.variables:
                    raise self._unknown(name)
                return self._column(name)
            case ast.Attribute(ast.Name(name), "id") if name == self._scope.row_name:
                ids, row = [id_of(*one) for one in self._scope.rows.items()], self._column(ROW)
                return lambda values: ids[row(values)]
            case ast.Attribute(ast.Name("metric"), name) if self._scope.has_metrics:
                return self._column(METRIC + name)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                tree = self._tree(node)
                return lambda values: self._scalar(tree(values), node)
        raise self._unreadable()

    def _column(self, name: str) -> _Part:
        if name not in self.needs:
            self.needs.append(name)
        return operator.itemgetter(name)

    def _call(self, name: str, arguments: Sequence[_Part]) -> _Part:
        formula = self._data.formulas.get(name)
        if formula is None:
            hint = suggest(name, self._data.formulas)
            raise self._error(f"calls '{name}', and there is no [formula.{name}]", hint)
        if formula.uses_random:
            hint = "Draw it in the model or bot, and report it as a metric."
            raise self._error(f"calls '{name}', which draws random numbers", hint)

        def call(values: Mapping[str, Any]) -> Any:
            given = [argument(values) for argument in arguments]
            try:
                return formula(*given)
            except BalanceLabError as error:
                raise self._error(f"fails for {given}: {error}") from None

        return call

    def _tree(self, node: ast.expr) -> Callable[[Mapping[str, Any]], Tree]:
        scope = self._scope
        match node:
            case ast.Attribute(ast.Name("param"), name):
                if name not in self._data.params:
                    hint = suggest(name, self._data.params)
                    raise self._error(f"names '{name}', which is not in [params]", hint)
                return lambda _: self._data.params[name]
            case ast.Name(name) if name == scope.row_name:
                if not all(rows := list(scope.rows.values())):
                    hint = f"Read them with [catalog.{name}s], under the same ids."
                    raise self._error(f"needs a catalog row for every {name}", hint)
                row = self._column(ROW)
                return lambda values: rows[row(values)]
            case ast.Name(name):
                raise self._unknown(name)
            case ast.Attribute(owner, name):
                parent = self._tree(owner)
                return lambda values: self._child(parent(values), name)
            case ast.Subscript(owner, index):
                parent, key = self._tree(owner), self._compile(index, in_index=True)
                return lambda values: self._child(parent(values), key(values))
        raise self._unreadable()

    def _child(self, tree: Tree, key: str | int) -> Tree:
        children = tree.children if isinstance(tree, Branch) else {}
        key = key if key in children else str(key)  # JSON has only text for keys
        if key not in children:
            where = tree.address if tree else "a null"
            hint = suggest(str(key), map(str, children))
            raise self._error(f"asks for '{key}', which {where} does not have", hint)
        return children[key]

    def _scalar(self, tree: Tree, node: ast.expr) -> Any:
        if not isinstance(tree, Value):
            raise self._error(f"needs a number, and {ast.unparse(node)} is not one")
        if tree.value is None:
            raise self._error(f"needs {tree.address}, which is unknown: {tree.reason}")
        return tree.value

    def _unknown(self, name: str) -> BalanceLabError:
        scope = self._scope
        owners = ["param", scope.row_name, "metric" if scope.has_metrics else ""]
        known = [
            *(f"{owner}.NAME" for owner in owners if owner),
            *scope.variables,
            *scope.constants,
        ]
        return self._error(f"names '{name}'", f"Here it can name {', '.join(known)}.")

    def _unreadable(self) -> BalanceLabError:
        hint = "Write names such as level.reward, calls such as price(item.cost), and + - * /."
        return self._error("cannot be read", hint)

    def _error(self, message: str, hint: str = "") -> BalanceLabError:
        return self.place.error(f"'{self._text}' {message}", hint)


def id_of(row_id: str, row: Tree) -> Scalar:
    """The row's own field, as the game types it. Else its key, index or file name."""
    own = row.children.get("id") if isinstance(row, Branch) else None
    if isinstance(own, Value) and own.value is not None:
        return own.value
    return int(row_id) if row_id.isdecimal() else row_id
