"""Teaches numba the kit's records. A record is a pointer, so nothing is counted or copied."""

# numba has no types to check against.
# mypy: allow-untyped-decorators, allow-subclassing-any

import functools
import operator
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors, rewrites
from numba.core import ir as numba_ir
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    overload_method,
    register_model,
)

from balance_lab import jit
from balance_lab.errors import suggest
from balance_lab.model import memory
from balance_lab.model.declare import ModelError
from balance_lab.model.layout import layout_of, methods_of
from balance_lab.model.lists import Items
from balance_lab.model.memory import WORD, Inline, Kind, Number, Reference, View

INT = ir.IntType(64)
POINTER = cgutils.voidptr_t
_GUARD_ODDS = 2**20
_CLASS_CONSTANTS = ("_capacity", "_stride", "_header")

_types: dict[type[View], Any] = {}

native_overload = functools.partial(overload, jit_options=jit.OPTIONS, strict=False)


class RecordType(types.Type):
    """numba's type for one of the kit's classes."""

    def __init__(self, cls: type[View]) -> None:
        self.cls = cls
        super().__init__(getattr(cls, "_label", cls.__name__))

    @property
    def key(self) -> type[View]:
        return self.cls

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return "Record", (self._code,)


def declare_class(cls: type[View], base: type[RecordType]) -> None:
    """Give a class its own numba type, so that its methods are its own."""
    if cls in _types:
        return
    own_type = type(f"{cls.__name__}Type", (base,), {})
    register_model(own_type)(models.OpaqueModel)
    _types[cls] = own_type(cls)
    for name, method in methods_of(cls).items():
        if body := jit.native_body(method):
            overload_method(own_type, name, jit_options=jit.OPTIONS, strict=False)(_always(body))


def _always(body: Callable[..., Any]) -> Callable[..., Any]:
    return functools.wraps(body)(lambda *args, **kwargs: body)


def type_of(kind: Kind) -> Any:
    if isinstance(kind, Number):
        if issubclass(kind.type, IntEnum):
            return types.IntEnumMember(kind.type, types.int64)
        return {int: types.int64, float: types.float64, bool: types.boolean}[kind.type]
    optional = isinstance(kind, Reference) and kind.optional
    return types.Optional(_types[kind.target]) if optional else _types[kind.target]


def view_maker(cls: type[View]) -> Any:
    """The compiled twin of `cls._at(address)`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], POINTER)

    return intrinsic(lambda typing_context, address: (_types[cls](types.int64), generate))


def fail_if(context: Any, builder: Any, condition: Any, message: str) -> None:
    before = builder.block
    with builder.if_then(condition):
        context.call_conv.return_user_exc(builder, ModelError, (message,))
    # At numba's "unlikely", 1 in 100, LLVM would take all that follows many guards for cold code.
    before.terminator.set_weights([1, _GUARD_ODDS])


def word_at(builder: Any, record: Any, offset: Any) -> Any:
    return builder.gep(builder.bitcast(record, INT.as_pointer()), [offset], inbounds=True)


def _describe_access(builder: Any, instruction: Any, owner: type[View], label: str) -> None:
    """Tell LLVM that different fields never overlap and that game data never changes."""
    module = builder.module
    if owner._read_only:
        instruction.set_metadata("invariant.load", module.add_metadata([]))
    else:
        field = module.add_metadata([label, module.add_metadata(["balance_lab"]), INT(0)])
        instruction.set_metadata("tbaa", module.add_metadata([field, field, INT(0)]))


def _stored_type(kind: Kind) -> Any:
    if isinstance(kind, Number):
        return ir.DoubleType() if kind.type is float else INT
    return POINTER


def load(context: Any, builder: Any, word: Any, kind: Kind, owner: type[View], label: str) -> Any:
    if isinstance(kind, Inline):
        return builder.bitcast(word, POINTER)
    value = builder.load(builder.bitcast(word, _stored_type(kind).as_pointer()))
    _describe_access(builder, value, owner, label)
    if isinstance(kind, Number):
        return builder.trunc(value, ir.IntType(1)) if kind.type is bool else value
    if kind.optional:
        optional = context.make_helper(builder, type_of(kind))
        optional.data, optional.valid = value, cgutils.is_not_null(builder, value)
        return optional._getvalue()
    if not owner._read_only:
        fail_if(context, builder, cgutils.is_null(builder, value), memory.unset(label))
    return value


def store(
    context: Any, builder: Any, word: Any, kind: Kind, owner: type[View], label: str, value: Any
) -> None:
    if kind == Number(float):
        is_nan = builder.fcmp_unordered("uno", value, value)
        fail_if(context, builder, is_nan, memory.not_a_number(label))
    elif kind == Number(bool):
        value = builder.zext(value, INT)
    elif isinstance(kind, Reference) and kind.optional:
        optional = context.make_helper(builder, type_of(kind), value=value)
        value = builder.select(optional.valid, optional.data, POINTER(None))
    stored = builder.store(value, builder.bitcast(word, _stored_type(kind).as_pointer()))
    _describe_access(builder, stored, owner, label)


def assignment_fault(context: Any, owner: type[View], kind: Kind, label: str, given: Any) -> str:
    """Why this type cannot be stored there, or nothing."""
    if owner._read_only:
        return memory.read_only(label)
    if isinstance(kind, Inline):
        return memory.not_assignable(label)
    wanted, given = type_of(kind), types.unliteral(given)
    if kind == Number(int) and isinstance(given, types.Float):
        return f"{label} is an int, and this is a float: use int(...) to cut it as Godot does"
    if kind == Number(bool) and given != types.boolean:
        return f"{label} is a bool, and this is {given}"
    if wanted != given and not context.can_convert(given, wanted):
        return f"{label} holds {wanted}, and this is {given}"
    return ""


@infer_getattr
class _Attributes(AttributeTemplate):
    """The typing rule for `record.name`."""

    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        cls = record.cls
        fields, methods = layout_of(cls).fields, methods_of(cls)
        if name in fields:
            return type_of(fields[name].kind)
        if name == "_address" or (name in _CLASS_CONSTANTS and issubclass(cls, Items)):
            return types.int64
        if name in methods and not jit.native_body(methods[name]):
            raise errors.TypingError(f"{record}.{name} needs @kernel to be called from a kernel")
        if name in methods:
            return None
        hint = suggest(name, (known for known in (*fields, *methods) if known[0] != "_"))
        if name == "note":  # as a bot would write it
            hint = "Import `note`, and call it as note(text)."
        if name == "choose":
            hint = 'Write the name of the decision in the call: run.choose("card", ...).'
        raise errors.TypingError(f"{record} has no field or method '{name}'. {hint}")


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, pointer: Any, name: str) -> Any:
    if name == "_address":
        return builder.ptrtoint(pointer, INT)
    field = layout_of(record.cls).fields.get(name)
    if field is None:
        return INT(getattr(record.cls, name))
    word = word_at(builder, pointer, INT(field.offset))
    return load(context, builder, word, field.kind, record.cls, field.label)


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    cls = signature.args[0].cls
    field = layout_of(cls).fields[name]
    word = word_at(builder, args[0], INT(field.offset))
    store(context, builder, word, field.kind, cls, field.label, args[1])


@rewrites.register_rewrite("after-inference")
class _CheckStatements(rewrites.Rewrite):
    """A numba pass that refuses what numba would accept and get wrong in silence."""

    def __init__(self, state: Any) -> None:
        self.context = state.typingctx

    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        # numba types an assignment without looking at the value, and would cut a float.
        for statement in block.find_insts(numba_ir.SetAttr):
            record, given = typemap[statement.target.name], typemap[statement.value.name]
            if isinstance(record, RecordType):
                field = layout_of(record.cls).fields[statement.attr]
                fault = assignment_fault(self.context, record.cls, field.kind, field.label, given)
                if fault:
                    raise errors.TypingError(fault, loc=statement.loc)
        # Two Python views of one record are not the same object, so a replay would differ.
        for test in block.find_exprs("binop"):
            sides = (typemap[test.lhs.name], typemap[test.rhs.name])
            if test.fn in (operator.is_, operator.is_not) and all(map(is_record, sides)):
                raise errors.TypingError("compare records with == and !=, not `is`", loc=test.loc)
            if test.fn in (operator.eq, operator.ne) and sum(map(_is_text, sides)) == 1:
                other = next(side for side in sides if not _is_text(side))
                if is_record(other) or isinstance(other, types.Number | types.IntEnumMember):
                    message = f"{other} never equals text: compare with an IntEnum's member"
                    raise errors.TypingError(message, loc=test.loc)
        return False


def _is_text(kind: Any) -> bool:
    return isinstance(kind, types.UnicodeType | types.StringLiteral)


def is_record(kind: Any) -> bool:
    return isinstance(kind.type if isinstance(kind, types.Optional) else kind, RecordType)


@intrinsic
def _address_or_zero(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not isinstance(record, types.Optional):
            return builder.ptrtoint(args[0], INT)
        optional = context.make_helper(builder, record, value=args[0])
        return builder.select(optional.valid, builder.ptrtoint(optional.data, INT), INT(0))

    return types.int64(record), generate


@native_overload(operator.eq)
def _same(left: Any, right: Any) -> Any:
    if is_record(left) and is_record(right):
        return lambda left, right: _address_or_zero(left) == _address_or_zero(right)
    return None


@native_overload(operator.ne)
def _different(left: Any, right: Any) -> Any:
    if is_record(left) and is_record(right):
        return lambda left, right: _address_or_zero(left) != _address_or_zero(right)
    return None


@intrinsic
def _move(typing_context: Any, target: Any, source: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, start = (builder.inttoptr(address, POINTER) for address in args[:2])
        cgutils.raw_memmove(builder, to, start, args[2], WORD)

    return types.none(types.int64, types.int64, types.int64), generate


@intrinsic
def _zero(typing_context: Any, target: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        size = builder.mul(args[1], INT(WORD))
        cgutils.memset(builder, builder.inttoptr(args[0], POINTER), size, 0)

    return types.none(types.int64, types.int64), generate


native_overload(memory.move_words)(
    _always(lambda target, source, count: _move(target, source, count))
)
native_overload(memory.zero_words)(_always(lambda target, count: _zero(target, count)))


# numba lacks float(bool), which a model writes to turn a condition into a number.
@native_overload(float)
def _bool_to_float(value: Any) -> Any:
    return (lambda value: 1.0 if value else 0.0) if isinstance(value, types.Boolean) else None
