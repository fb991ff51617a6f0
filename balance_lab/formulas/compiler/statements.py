"""Compiles statements."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.analysis.inputs import changed_in
from balance_lab.formulas.compiler.arithmetic import refuse
from balance_lab.formulas.compiler.expressions import Expressions, Local
from balance_lab.formulas.compiler.kinds import Operand, Row, constant, join, zero
from balance_lab.formulas.interpreter.effects import EMITTING, IDLE, has_effect
from balance_lab.formulas.interpreter.evaluator import locate
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.conversion import default_of, type_of
from balance_lab.formulas.runtime.values import VARIANT, Array, Type, UnsupportedError


class Statements(Expressions):
    """The compiler's layer for statements."""

    @abstractmethod
    def emit_return(self, value: Operand) -> None:
        """`return value`"""

    def run(self, block: Node) -> None:
        outer = dict(self.body.local)
        for statement in block.children:
            try:
                self._statement(statement)
            except BalanceLabError as error:
                locate(error, statement, self.body.frame)
                raise
        self.body.local = outer

    def _statement(self, node: Node) -> None:
        parts = node.children
        match node.kind:
            case "var" | "const":
                self.declare(node, self.expression(parts[1]) if parts[1].present else None)
            case "assign":
                self._assign(node)
            case "return" if parts[0].present:
                self.emit_return(self.expression(parts[0]))
            case "return":
                self.emit("raise ScriptError('a formula returns no value')")
            case "break" | "continue":
                self.emit(node.kind)
            case "if":
                pairs = zip(parts[:-1:2], parts[1::2], strict=True)
                branches = [(partial(self.test, test), block) for test, block in pairs]
                self._first_of(branches, parts[-1])
            case "while":
                with self.block("while True:"):
                    self._pass_unless(f"not {self.test(parts[0])}")
                    self.run(parts[1])
            case "for":
                self._for(node)
            case "match":
                subject = self.expression(parts[0])
                subject = subject if subject.options else self.keep(*subject)
                arms = [(partial(self._takes, arm, subject), arm.children[2]) for arm in parts[1:]]
                self._first_of(arms, Node("block"))
            case "call" | "method" if node.value in IDLE | EMITTING:
                if any(has_effect(part, self.body.frame.actual_class) for part in parts):
                    raise UnsupportedError(f"an argument of {node.value}() has effects")
            case _:
                self.expression(node)

    def declare(self, node: Node, value: Operand | None) -> None:
        written = node.children[0].value if node.children else ""
        declared = self.body.frame.script.resolve_type(written)
        if written == ":=" and value:
            declared = self.inferred_type(value)
        local = Local(self.new_name("v"), id(node), declared)
        if value is None and declared == VARIANT:
            local.may_be_null = True
            self.emit(f"{local.code} = {zero(self.body.kinds.get(id(node), 'int'))}")
            self.emit(f"{local.code}_set = False")
        else:
            value = self.coerce(value or constant(default_of(declared)), declared)
            function = self.body.frame.function
            if value.is_constant and function and node.value not in changed_in(function):
                local.fixed = value
            else:
                self._set(local, value)
        self.body.local[node.value] = local

    def hold(self, key: int, value: Operand) -> str:
        """The value as the kind of a variable or a result, which grows to take it."""
        value, kinds = self.settle(value), self.body.kinds
        before = kinds.get(key)
        kinds[key] = value.kind if before is None else join(before, value.kind)
        self.body.widened |= kinds[key] != before
        return self.widen(value, kinds[key])

    def _set(self, local: Local, value: Operand) -> None:
        self.emit(f"{local.code} = {self.hold(local.declaration, value)}")
        if local.may_be_null:
            self.emit(f"{local.code}_set = True")

    def _assign(self, node: Node) -> None:
        target, source = node.children
        local = self.body.local.get(target.value) if target.kind == "name" else None
        if local is None:
            raise UnsupportedError(
                f"it changes {show(target)}, which is not a plain local variable",
                hint="Address the expression that is assigned, as in function/name.",
            )
        value = self.expression(source)
        if node.value != "=":
            value = self.binary(node.value[:-1], self.expression(target), value)
        self._set(local, self.coerce(value, local.type))

    def _first_of(
        self, branches: Sequence[tuple[Callable[[], str], Node]], otherwise: Node
    ) -> None:
        """A flag keeps a long chain flat, where nested `else` blocks would run out of depth."""
        pending = self.keep("True", "bool").code
        for condition, block in branches:
            outer = dict(self.body.local)
            with self.block(f"if {pending}:"), self.block(f"if {condition()}:"):
                self.emit(f"{pending} = False")
                self.run(block)
            self.body.local = outer
        if otherwise.children:
            with self.block(f"if {pending}:"):
                self.run(otherwise)

    def _takes(self, arm: Node, subject: Operand) -> str:
        patterns, guard, _ = arm.children
        tests = (self._fits(pattern, subject) for pattern in patterns.children)
        result = self.keep(" or ".join(tests), "bool").code
        if guard.present:
            with self.block(f"if {result}:"):
                self.emit(f"{result} = {self.test(guard)}")
        return result

    def _fits(self, pattern: Node, subject: Operand) -> str:
        if pattern.kind in ("array", "dictionary"):
            raise UnsupportedError(f"a pattern is an {pattern.kind}")
        if pattern.kind == "bind":
            self.declare(pattern, subject)
        if pattern.kind in ("bind", "wildcard"):
            return "True"
        return self.truth(self.same(subject, self.expression(pattern)))

    def _pass_unless(self, finished: str) -> None:
        with self.block(f"if {finished}:"):
            self.emit("break")
        self.emit("fuel = spend(fuel)")

    def _for(self, node: Node) -> None:
        over = node.children[1]
        is_range = over[:2] == ("call", "range") and 1 <= len(over.children) <= 3
        bounds = [self.settle(one) for one in self._all(over.children if is_range else (over,))]
        container = None
        if not is_range and bounds[0].kind != "int":
            container = self._iterable(bounds[0])
            bounds = [self.size(container)]
        codes = [self.keep(*self.convert(bound, "int")).code for bound in bounds]
        start, stop, step = ("0", codes[0], "1") if len(codes) == 1 else (*codes, "1")[:3]
        if len(codes) == 3:
            self.fail_if(f"{step} == 0", "the step of a range is zero")
        upcoming, outer = self.keep(start, "int").code, dict(self.body.local)
        with self.block("while True:"):
            self._pass_unless(f"{upcoming} >= {stop} if {step} > 0 else {upcoming} <= {stop}")
            counter = self.keep(upcoming, "int")
            self.emit(f"{upcoming} = add_ints({upcoming}, {step})")
            self.declare(node, self.item(container, counter) if container else counter)
            self.run(node.children[2])
        self.body.local = outer

    def _iterable(self, operand: Operand) -> Operand:
        if operand.options:
            return self.lift(lambda table: Array(ops.items_of(table)), operand)
        if isinstance(operand.kind, Row) and not operand.is_vector:
            return self.keep(*operand)
        raise refuse("a loop", [operand])

    @staticmethod
    def inferred_type(value: Operand) -> Type:
        """The type that `:=` gives."""
        if value.options:
            types = {type_of(option) for option in value.options}
            return types.pop() if len(types) == 1 else VARIANT
        return Type(str(value.kind)) if value.kind in ("bool", "int", "float") else VARIANT
