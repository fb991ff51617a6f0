"""Compiles reads from arrays, dictionaries and Curves."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from balance_lab.formulas.compiler.arithmetic import Arithmetic, refuse
from balance_lab.formulas.compiler.kinds import Choice, Operand, Row, constant, join, row
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.formulas.runtime.methods import CHANGING, call_method
from balance_lab.formulas.runtime.values import STRUCT_FIELDS, Array, Dictionary, UnsupportedError


def _all_are(operand: Operand, wanted: type) -> bool:
    options = operand.options
    return bool(options) and all(isinstance(ops.known(option), wanted) for option in options)


class Tables(Arithmetic):
    """The compiler's layer for reading arrays, dictionaries and Curves."""

    def _starts(self, groups: Sequence[Sequence[Any]], index: str, stored_as: str = "") -> str:
        """Where the chosen group begins, when all are laid end to end, perhaps in a table."""
        first = self.store(list(itertools.chain(*groups)), stored_as) if stored_as else 0
        starts = list(itertools.accumulate(map(len, groups), initial=first))
        return self.column(starts[:-1], "int", index).code

    def _entry(self, groups: Sequence[Sequence[Any]], index: str, offset: str) -> Operand:
        items = [ops.known(item) for group in groups for item in group]
        if not items:
            raise UnsupportedError("it reads from a table that is empty")
        place = self.keep(f"{self._starts(groups, index)} + {offset}", "int")
        return Operand(place.code, Choice(items))

    def size(self, container: Operand) -> Operand:
        if isinstance(container.kind, Row) and not container.is_vector:
            return Operand(str(len(container.items)), "int")
        if not container.options:
            raise refuse("size()", [container])
        return self.settle(self.lift(lambda one: ops.call_function("len", [one]), container))

    def item(self, container: Operand, key: Operand) -> Operand:
        if isinstance(container.kind, Row):
            return self._row_item(container, key)
        if _all_are(container, Array):
            offset = f"position({self.convert(key, 'int').code}, {self.size(container).code})"
            return self._entry([one.items for one in container.options], container.code, offset)
        if not _all_are(container, Dictionary):
            raise refuse("indexing", [container, key])
        found = self._search(container, key)
        self.fail_if(f"{found} < 0", "a dictionary has no such key")
        values = [[value for _, value in table.items()] for table in container.options]
        return self._entry(values, container.code, found)

    def _row_item(self, container: Operand, key: Operand) -> Operand:
        items = container.items
        if key.is_constant and container.is_vector and isinstance(key.options[0], str):
            fields = STRUCT_FIELDS[f"Vector{len(items)}"]
            if key.options[0] in fields:
                return items[fields.index(key.options[0])]
        place = f"position({self.convert(key, 'int').code}, {len(items)})"
        alike = self._alike(items)
        return self.keep(f"{alike.code}[{place}]", alike.items[0].kind)

    def _alike(self, items: list[Operand]) -> Operand:
        kind = functools.reduce(join, (item.kind for item in items))
        return self.keep(*row("Array", [Operand(self.widen(one, kind), kind) for one in items]))

    def _search(self, container: Operand, key: Operand) -> str:
        """The position of a number among the keys or items of a constant table, or -1."""
        key = self.settle(key)
        groups = [list(table) for table in container.options]
        kinds = {type(one).__name__ for group in groups for one in group}
        if key.kind not in ("int", "float") or not kinds <= {key.kind}:
            raise refuse("a search among entries of another type", [container, key])
        start, size = self._starts(groups, container.code, str(key.kind)), self.size(container).code
        return self.keep(f"find({key.kind}s, {start}, {size}, {key.code})", "int").code

    def contains(self, container: Operand, key: Operand) -> Operand:
        if self.can_lift([container, key]):
            return self.lift(ops.contains, container, key)
        if _all_are(container, Array) or _all_are(container, Dictionary):
            return self.keep(f"{self._search(container, key)} >= 0", "bool")
        if not isinstance(container.kind, Row) or container.kind.name != "Array":
            raise refuse("'in'", [key, container])
        tests = [self.truth(self.same(item, key)) for item in container.items]
        return self.keep(" or ".join(tests), "bool")

    def index(self, container: Operand, key: Operand) -> Operand:
        if self.can_lift([container, key]):
            return self.lift(ops.get_item, container, key)
        return self.item(container, key)

    def method(self, receiver: Operand, name: str, arguments: list[Operand]) -> Operand:
        if name in CHANGING:
            raise UnsupportedError(f"{name}() changes an array or dictionary")
        if name == "pick_random" and not arguments:
            size = self.size(receiver).code
            self.fail_if(f"{size} == 0", "pick_random() on an empty array")
            return self.item(receiver, self.keep(f"randi(rng) % {size}", "int"))
        if self.can_lift([receiver, *arguments]):
            return self.lift(lambda one, *rest: call_method(one, name, rest), receiver, *arguments)
        if _all_are(receiver, Curve) and name in ("sample", "sample_baked") and len(arguments) == 1:
            start = self._starts([one.numbers for one in receiver.options], receiver.code, "float")
            offset = self.convert(arguments[0], "float").code
            return self.keep(f"{name}(floats, {start}, {offset})", "float")
        if (receiver := self.settle(receiver)).is_vector:
            return self.vector_method(name, receiver, arguments)
        if name == "size" and not arguments:
            return self.size(receiver)
        if name == "has" and len(arguments) == 1:
            return self.contains(receiver, arguments[0])
        if name in ("min", "max") and receiver.items and not arguments:
            return self.function(name, [receiver.items[0], *receiver.items])
        if name == "get" and len(arguments) == 2 and _all_are(receiver, Dictionary):
            key, default = arguments
            found = self.contains(receiver, key)
            if found.options and not any(found.options):
                return default
            return self.choose(
                self.truth(found), lambda: self.index(receiver, key), lambda: default
            )
        if name == "get" and len(arguments) == 1:
            return self.index(receiver, arguments[0])
        raise refuse(f"{name}()", [receiver, *arguments])

    def weighted(self, weights: Operand) -> Operand:
        items = weights.items
        if weights.is_constant and _all_are(weights, Array):
            items = [constant(item) for item in ops.fully_known(weights.options[0])]
        if not items:
            raise refuse("rand_weighted()", [weights])
        numbers = row("Array", [self.single(item) for item in items])
        return self.keep(f"rand_weighted(rng, {numbers.code})", "int")
