"""Compiles operators and built-in functions, from the same table that the interpreter uses."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from balance_lab.formulas.compiler.emitter import Emitter
from balance_lab.formulas.compiler.kinds import (
    NUMBER,
    NUMERIC,
    Choice,
    Operand,
    Row,
    constant,
    describe,
    row,
    zero,
)
from balance_lab.formulas.compiler.support import NAME_OF
from balance_lab.formulas.runtime import library
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.values import ScriptError, UnsupportedError, strict_key

MAX_COMBINATIONS = 20_000


def refuse(what: str, operands: Sequence[Operand]) -> UnsupportedError:
    return UnsupportedError(f"{what} on ({', '.join(describe(one.kind) for one in operands)})")


class Arithmetic(Emitter):
    """The compiler's layer for operators and built-in functions, with constant folding."""

    def can_lift(self, operands: Sequence[Operand]) -> bool:
        """Numbers that are picked from a table are worked on while running, not before."""
        if not all(isinstance(operand.kind, Choice) for operand in operands):
            return False
        varying = [operand for operand in operands if not operand.is_constant]
        return not any(isinstance(one, int | float) for each in varying for one in each.options[:1])

    def lift(self, function: Callable[..., Any], *operands: Operand) -> Operand:
        """Let the interpreter work out the result for every combination of options."""
        if math.prod(len(operand.options) for operand in operands) > MAX_COMBINATIONS:
            raise UnsupportedError(f"its tables combine in more than {MAX_COMBINATIONS:,} ways")
        index = "0"
        for operand in operands:
            if not operand.is_constant:
                scaled = f"{index} * {len(operand.options)} + " if index != "0" else ""
                index = self.keep(scaled + operand.code, "int").code
        results: list[Any] = []
        for values in itertools.product(*(operand.options for operand in operands)):
            try:
                results.append(ops.known(function(*map(ops.known, values))))
            except ScriptError as error:
                results.append(error)
        failed = [isinstance(result, ScriptError) for result in results]
        if all(failed):
            raise results[0]
        if any(failed):
            self.fail_if(self.column(failed, "bool", index).code, "a table has no such entry")
            filler = results[failed.index(False)]
            results = [filler if bad else one for one, bad in zip(results, failed, strict=True)]
        return Operand(index, Choice(results))

    def truth(self, operand: Operand) -> str:
        if isinstance(operand.kind, Choice):
            operand = self.lift(ops.truth, operand)
        return self.convert(operand, "bool").code

    def apply(
        self,
        name: str,
        signatures: Sequence[library.Signature],
        operands: Sequence[Operand],
        leading: Sequence[str] = (),
        convert: bool = True,
    ) -> Operand:
        """Call the signature that fits. If that depends on a NUMBER, decide while running."""
        operands = [self.settle(operand) for operand in operands]
        kinds = (
            ("int", "float") if one.kind == NUMBER else (describe(one.kind),) for one in operands
        )
        picked = {library.pick(signatures, types, convert) for types in itertools.product(*kinds)}
        matching = [signature for signature in picked if signature]
        if not matching:
            raise refuse(f"'{name}'", operands)
        if len(picked) == 1:
            pairs = zip(operands, matching[0].parameters, strict=True)
            codes = [*leading, *(self.convert(operand, wanted).code for operand, wanted in pairs)]
            call = f"{NAME_OF[matching[0].function]}({', '.join(codes)})"
            return self.keep(call, matching[0].result)
        at = [operand.kind for operand in operands].index(NUMBER)
        code = operands[at].code

        def given(narrow: Operand) -> Operand:
            narrowed = [*operands[:at], narrow, *operands[at + 1 :]]
            try:
                return self.apply(name, signatures, narrowed, leading, convert)
            except UnsupportedError:
                self.fail_if(
                    f"{code}[0] == {narrow.kind == 'float'}", "a number has the wrong type"
                )
                return Operand(f"{matching[0].result}(0)", matching[0].result)

        return self.choose(
            f"{code}[0]",
            lambda: given(Operand(f"{code}[2]", "float")),
            lambda: given(Operand(f"{code}[1]", "int")),
        )

    def unary(self, operator: str, operand: Operand) -> Operand:
        if self.can_lift([operand]):
            return self.lift(lambda value: ops.unary(operator, value), operand)
        if operator == "not":
            return self.keep(f"not {self.truth(operand)}", "bool")
        if operand.is_vector:
            return self.vector([self.unary(operator, part) for part in operand.items])
        return self.apply(operator, library.OPERATORS[f"unary {operator}"], [operand], (), False)

    def binary(self, operator: str, left: Operand, right: Operand) -> Operand:
        if self.can_lift([left, right]):
            return self.lift(lambda a, b: ops.binary(operator, a, b), left, right)
        if operator in ("==", "!=") and constant(None) in (left, right):
            held = self.settle(right if left == constant(None) else left)
            if isinstance(held.kind, Choice):
                return self.lift(lambda one: ops.binary(operator, one, None), held)
            return constant(operator == "!=")
        left, right = self.settle(left), self.settle(right)
        if operator in ("+", "-", "*", "/") and (left.is_vector or right.is_vector):
            return self._on_vectors(operator, left, right)
        return self.apply(operator, library.OPERATORS[operator], [left, right], (), False)

    def single(self, operand: Operand) -> Operand:
        return self.keep(f"f32({self.convert(operand, 'float').code})", "float")

    def vector(self, parts: Sequence[Operand]) -> Operand:
        return self.keep(*row(f"Vector{len(parts)}", [self.single(part) for part in parts]))

    def _on_vectors(self, operator: str, left: Operand, right: Operand) -> Operand:
        vector, other = (left, right) if left.is_vector else (right, left)
        parts = other.items
        if operator == "*" or (operator == "/" and left.is_vector):
            parts = parts or [self.single(other)] * len(vector.items)
        if len(parts) != len(vector.items) or (isinstance(other.kind, Row) and not other.is_vector):
            raise refuse(f"'{operator}'", [left, right])
        pairs = zip(vector.items, parts, strict=True)
        return self.vector([self.binary(operator, a, b) for a, b in pairs])

    def vector_method(self, name: str, vector: Operand, arguments: list[Operand]) -> Operand:
        others = [self.settle(argument) for argument in arguments]
        if [other.kind for other in others] == [vector.kind]:
            if name == "dot":
                return self.keep(f"dot({vector.code}, {others[0].code})", "float")
            onward = {"distance_to": "length", "distance_squared_to": "length_squared"}
            if then := (onward | {"direction_to": "normalized"}).get(name):
                return self.vector_method(then, self.binary("-", others[0], vector), [])
        if name == "length_squared" and not others:
            return self.vector_method("dot", vector, [vector])
        if name in ("length", "normalized") and not others:
            size = self.keep(f"length({vector.code})", "float")
            if name == "length":
                return size
            blank = vector if len(vector.items) == 2 else Operand(zero(vector.kind), vector.kind)
            has_size = f"{size.code} != 0"
            return self.choose(has_size, lambda: self.binary("/", vector, size), lambda: blank)
        raise refuse(f"{name}()", [vector, *others])

    def function(self, name: str, operands: list[Operand]) -> Operand:
        if self.can_lift(operands):
            return self.lift(lambda *values: ops.call_function(name, values), *operands)
        if steps := name in library.SELECTORS and library.selector_steps(name, len(operands)):
            held = self.settle(operands[0])
            for operator, other in zip(steps, map(self.settle, operands[1:]), strict=True):
                held = self._select(operator, held, other)
            return held
        return self.apply(f"{name}()", library.FUNCTIONS.get(name, []), operands)

    def _select(self, operator: str, held: Operand, other: Operand) -> Operand:
        takes_over = self.truth(self.binary(operator, held, other))
        return self.choose(takes_over, lambda: other, lambda: held)

    def same(self, left: Operand, right: Operand) -> Operand:
        """Equal in type as well as in value, as `match` and `in` ask."""
        if isinstance(left.kind, Choice) and isinstance(right.kind, Choice):
            return self.lift(lambda a, b: strict_key(a) == strict_key(b), left, right)
        left, right = self.settle(left), self.settle(right)
        if NUMBER in (left.kind, right.kind) and {left.kind, right.kind} <= set(NUMERIC):
            a, b = self.widen(left, NUMBER), self.widen(right, NUMBER)
            return self.keep(f"{a} == {b}", "bool")
        if not isinstance(left.kind, str) or not isinstance(right.kind, str):
            raise refuse("a comparison", [left, right])
        return self.binary("==", left, right) if left.kind == right.kind else constant(False)
