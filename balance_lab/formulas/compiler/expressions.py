"""Compiles expressions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.compiler.arithmetic import refuse
from balance_lab.formulas.compiler.kinds import NUMBER, VECTORS, Kind, Operand, Row, constant, row
from balance_lab.formulas.compiler.tables import Tables
from balance_lab.formulas.interpreter.evaluator import locate
from balance_lab.formulas.interpreter.frame import GENERATOR, EngineName, Frame, Random
from balance_lab.formulas.interpreter.script import Function, Instance, method_of
from balance_lab.formulas.interpreter.statements import Interpreter
from balance_lab.formulas.runtime import library
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.constructors import construct
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES, coerce
from balance_lab.formulas.runtime.values import (
    VARIANT,
    Array,
    Dictionary,
    Type,
    Unknown,
    UnsupportedError,
)

_VARIABLE_HINT = (
    "Make it an argument of the formula, or address the formula through the resource that holds "
    "the value, as in data/level.tres::function."
)
_LEAVES = ("literal", "string_name", "node_path", "name", "get_node", "lambda", "await")

Arguments = Sequence[Operand | None]  # one that is None or missing takes its default


@dataclass
class Local:
    """A local variable of the function that is being compiled."""

    code: str
    declaration: int  # the id of its node
    type: Type = VARIANT
    fixed: Operand | None = None  # its value, if nothing assigns to it again
    may_be_null: bool = False


@dataclass
class Body:
    """One function, being compiled for one set of argument kinds."""

    frame: Frame
    local: dict[str, Local] = field(default_factory=dict)
    kinds: dict[int, Kind] = field(default_factory=dict)  # of variables, by their declarations
    widened: bool = False  # whether a kind grew after code was written for it


class Expressions(Tables, ABC):
    """The compiler's layer for expressions."""

    def __init__(self, formula: Formula) -> None:
        super().__init__()
        self.formula = formula
        self.given: dict[int, Operand] = {}  # arguments, by the ids of the nodes they stand for
        self.body = Body(Frame(formula.function.owner, formula.owner, formula.function.node))
        self.interpreter = Interpreter(strict=True, in_play=True, own_class=formula.script)

    @abstractmethod
    def call(self, function: Function, on: Instance | None, arguments: Arguments) -> Operand:
        """Compile a script's function, and a call of it."""

    def expression(self, node: Node) -> Operand:
        if self.body.frame.instance is self.formula.owner:
            if id(node) in self.given:
                return self.given[id(node)]
            if id(node) in self.formula.fixed:
                return constant(self.formula.fixed[id(node)])
        try:
            return self._expression(node)
        except BalanceLabError as error:
            locate(error, node, self.body.frame)
            if Unknown.of(error).varies:
                error.hint = _VARIABLE_HINT
            raise

    def _all(self, nodes: Sequence[Node]) -> list[Operand]:
        return [self.expression(node) for node in nodes]

    def test(self, node: Node) -> str:
        return self.truth(self.expression(node))

    def _expression(self, node: Node) -> Operand:
        name, parts, frame = node.value, node.children, self.body.frame
        if node.kind == "name" and name in self.body.local:
            return self._read(self.body.local[name])
        if node.kind in _LEAVES:
            return constant(self.interpreter.evaluate(node, frame))
        match node.kind:
            case "unary":
                return self.unary(name, self.expression(parts[0]))
            case "binary":
                return self._binary(name, *parts)
            case "ternary":
                yes, no = (lambda: self.expression(parts[0])), (lambda: self.expression(parts[2]))
                return self.choose(self.test(parts[1]), yes, no)
            case "attribute" | "index":
                receiver, *keys = self._all(parts)
                key = keys[0] if keys else constant(name)
                if self.can_lift([receiver, key]):
                    return self.lift(self.interpreter.fetch, receiver, key)
                return self.item(receiver, key)
            case "array" | "dictionary":
                return self._collection(node.kind, self._all(parts))
            case "cast":
                return self.coerce(self.expression(parts[0]), frame.script.resolve_type(name))
            case "is":
                return self._is(self.settle(self.expression(parts[0])), name)
            case "call":
                return self._call(node)
        return self._method(name, parts[0], parts[1:])

    def _read(self, local: Local) -> Operand:
        if local.fixed:
            return local.fixed
        if local.declaration not in self.body.kinds:
            raise UnsupportedError("a variable is read before it has a value")
        if local.may_be_null:
            self.fail_if(f"not {local.code}_set", "a variable is read while it is null")
        return Operand(local.code, self.body.kinds[local.declaration])

    def _binary(self, operator: str, left: Node, right: Node) -> Operand:
        if operator in ("and", "or"):
            result = self.keep(self.test(left), "bool")
            with self.block(f"if {'not ' * (operator == 'or')}{result.code}:"):
                self.emit(f"{result.code} = {self.test(right)}")
            return result
        first, second = self.expression(left), self.expression(right)
        if operator in ("in", "not in"):
            found = self.contains(second, first)
            return found if operator == "in" else self.unary("not", found)
        return self.binary(operator, first, second)

    def _collection(self, kind: str, parts: list[Operand]) -> Operand:
        if all(part.is_constant for part in parts):
            values = [part.options[0] for part in parts]
            pairs = zip(values[::2], values[1::2], strict=False)
            return constant(Array(values) if kind == "array" else Dictionary(pairs))
        if kind == "dictionary":
            raise UnsupportedError("a dictionary is built from values that vary")
        return self.keep(*row("Array", [self.settle(part) for part in parts]))

    def _is(self, operand: Operand, name: str) -> Operand:
        if name not in ("int", "float", "bool") or not isinstance(operand.kind, str):
            raise refuse(f"'is {name}'", [operand])
        if operand.kind == NUMBER and name != "bool":
            return self.keep(f"{operand.code}[0] == {name == 'float'}", "bool")
        return constant(operand.kind == name)

    def coerce(self, operand: Operand, declared: Type) -> Operand:
        """The value as a variable of the declared type holds it."""
        if declared.name == "Variant":
            return operand
        if self.can_lift([operand]):
            return self.lift(lambda value: coerce(value, declared), operand)
        if declared.name in ("bool", "int", "float"):
            return self.convert(operand, declared.name)
        if isinstance(operand.kind, Row) and not operand.is_vector:
            if declared.name == "PackedFloat32Array":
                return self.keep(*row(declared.name, [self.single(one) for one in operand.items]))
            if declared.name in ("Array", "PackedFloat64Array", "PackedInt64Array"):
                items = [self.settle(self.coerce(item, declared.item)) for item in operand.items]
                return self.keep(*row(declared.name, items))
        if isinstance(operand.kind, Row) and operand.kind.name == declared.name:
            return operand
        raise refuse(f"conversion to {declared.class_name or declared.name}", [operand])

    def _call(self, node: Node) -> Operand:
        name, frame = node.value, self.body.frame
        if name in ("preload", "load") and node.children[0].kind == "literal":
            return constant(self.interpreter.evaluate(node, frame))
        if name == "super" and frame.function:
            return self._method(frame.function.value, Node("name", "super"), node.children)
        arguments = self._all(node.children)
        if name == "len" and len(arguments) == 1:
            return self.size(arguments[0])
        if name in ops.PURE_FUNCTIONS:
            return self.function(name, arguments)
        if name in library.GLOBAL_RANDOM:
            return self.apply(f"{name}()", library.GLOBAL_RANDOM[name], arguments, ["rng"])
        if name in BUILT_IN_TYPES:
            if self.can_lift(arguments):
                return self.lift(lambda *values: construct(name, values), *arguments)
            if name in VECTORS and len(arguments) == int(name[-1]):
                return self.vector(arguments)
            if len(arguments) == 1:
                return self.coerce(arguments[0], Type(name))
            raise refuse(f"{name}()", arguments)
        return self._call_own(name, arguments)

    def _call_own(self, name: str, arguments: list[Operand]) -> Operand:
        frame = self.body.frame
        if function := self.interpreter.own_function(name, frame):
            return self.call(function, frame.instance, arguments)
        raise UnsupportedError(f"{name}() is a call into the engine that is not compiled")

    def _method(self, name: str, target: Node, nodes: Sequence[Node]) -> Operand:
        frame = self.body.frame
        if target[:2] == ("name", "self"):
            return self._call_own(name, self._all(nodes))
        if target[:2] == ("name", "super"):
            if inherited := method_of(frame.script.base, name):
                return self.call(inherited, frame.instance, self._all(nodes))
            raise UnsupportedError(f"super.{name}() needs the running game")
        receiver, *arguments = self._all([target, *nodes])
        held = receiver.options[0] if receiver.is_constant else None
        if held == EngineName(GENERATOR) and name == "new":
            return constant(Random())
        if isinstance(held, Random):
            if held.own:
                raise UnsupportedError("it draws from a generator that the script seeds itself")
            if name == "rand_weighted" and len(arguments) == 1:
                return self.weighted(arguments[0])
            signatures = library.GENERATOR_METHODS.get(name, [])
            return self.apply(f"{name}()", signatures, arguments, ["rng"])
        if function := method_of(held, name):
            return self.call(function, held if isinstance(held, Instance) else None, arguments)
        return self.method(receiver, name, arguments)
