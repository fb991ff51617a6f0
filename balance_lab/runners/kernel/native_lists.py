"""Teaches numba the kit's Tables and Pools: length, checked indexing and iteration."""

# numba has no types to check against.
# mypy: allow-untyped-decorators, allow-subclassing-any

import operator
from typing import Any

from numba import types
from numba.core import cgutils, errors
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from balance_lab.model import lists
from balance_lab.model.declare import ModelError
from balance_lab.model.layout import layout_of, reachable_classes
from balance_lab.model.lists import Items
from balance_lab.model.memory import View
from balance_lab.runners.kernel import native_checks  # noqa: F401 (it registers itself)
from balance_lab.runners.kernel.native_types import (
    INT,
    RecordType,
    assignment_fault,
    declare_class,
    fail_if,
    is_record,
    load,
    native_overload,
    store,
    type_of,
    word_at,
)


class ListType(RecordType, types.IterableType):
    """numba's type for a Table or a Pool."""

    cls: type[Items[Any]]

    @property
    def iterator_type(self) -> "CursorType":
        return CursorType(self)


class CursorType(types.SimpleIteratorType):
    """numba's type for an iterator over a Table or a Pool."""

    def __init__(self, over: ListType) -> None:
        self.over = over
        super().__init__(f"iter({over})", type_of(over.cls._item))

    @property
    def key(self) -> ListType:
        return self.over


@register_model(CursorType)
class _CursorModel(models.StructModel):
    """An iterator's layout in memory."""

    def __init__(self, manager: Any, cursor: CursorType) -> None:
        members = [("items", cursor.over), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, cursor, members)


def declare_classes(*roots: type[View]) -> None:
    for cls in reachable_classes(*roots):
        declare_class(cls, ListType if issubclass(cls, Items) else RecordType)


def _count(context: Any, builder: Any, cls: type[Items[Any]], pointer: Any) -> Any:
    field = layout_of(cls).fields["_count"]
    return load(context, builder, word_at(builder, pointer, INT(0)), field.kind, cls, field.label)


def _item_word(builder: Any, cls: type[Items[Any]], pointer: Any, index: Any) -> Any:
    offset = builder.add(INT(cls._header), builder.mul(index, INT(cls._stride)))
    return word_at(builder, pointer, offset)


def _checked_word(context: Any, builder: Any, cls: type[Items[Any]], args: Any) -> Any:
    # Compared without sign, a negative index is a huge one.
    outside = builder.icmp_unsigned(">=", args[1], _count(context, builder, cls, args[0]))
    fail_if(context, builder, outside, lists.bad_index(cls._label))
    return _item_word(builder, cls, args[0], args[1])


def _item_label(cls: type[Items[Any]]) -> str:
    return f"an item of {cls._label}"


def _check_index(items: ListType, index: Any) -> None:
    if not isinstance(index, types.Integer | types.IntEnumMember):
        raise errors.TypingError(f"an index into {items} must be an int, and this is {index}")


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    """The typing rule for `items[index]`."""

    def generic(self, args: Any, keywords: Any) -> Any:
        if not isinstance(args[0], ListType):
            return None
        _check_index(*args)
        return type_of(args[0].cls._item)(args[0], types.int64)


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    """The typing rule for `items[index] = value`."""

    def generic(self, args: Any, keywords: Any) -> Any:
        items, index, given = args
        if not isinstance(items, ListType):
            return None
        _check_index(items, index)
        cls = items.cls
        if fault := assignment_fault(self.context, cls, cls._item, _item_label(cls), given):
            raise errors.TypingError(fault)
        return types.none(items, types.int64, type_of(cls._item))


@infer_global(len)
class _Length(AbstractTemplate):
    """The typing rule for `len(items)`."""

    def generic(self, args: Any, keywords: Any) -> Any:
        return types.int64(args[0]) if isinstance(args[0], ListType) else None


@lower_builtin(len, ListType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _count(context, builder, signature.args[0].cls, args[0])


@lower_builtin(operator.getitem, ListType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cls = signature.args[0].cls
    word = _checked_word(context, builder, cls, args)
    return load(context, builder, word, cls._item, cls, _item_label(cls))


@lower_builtin(operator.setitem, ListType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cls = signature.args[0].cls
    word = _checked_word(context, builder, cls, args)
    store(context, builder, word, cls._item, cls, _item_label(cls), args[2])
    return context.get_dummy_value()


@lower_builtin("getiter", ListType)
def _begin(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.items, cursor.index = args[0], cgutils.alloca_once_value(builder, INT(0))
    return cursor._getvalue()


@lower_builtin("iternext", CursorType)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    cls = signature.args[0].over.cls
    cursor = context.make_helper(builder, signature.args[0], value=args[0])
    index = builder.load(cursor.index)
    inside = builder.icmp_signed("<", index, _count(context, builder, cls, cursor.items))
    result.set_valid(inside)
    with builder.if_then(inside):
        word = _item_word(builder, cls, cursor.items, index)
        result.yield_(load(context, builder, word, cls._item, cls, _item_label(cls)))
        builder.store(builder.add(index, INT(1)), cursor.index)


@native_overload(bool)
def _truth(value: Any) -> Any:
    if isinstance(value, ListType):
        return lambda value: len(value) > 0
    return (lambda value: value is not None) if is_record(value) else None


@native_overload(operator.not_)
def _falsehood(value: Any) -> Any:
    return (lambda value: not bool(value)) if is_record(value) else None


@native_overload(operator.contains)
def _contains(items: Any, item: Any) -> Any:
    return (lambda items, item: items.find(item) >= 0) if isinstance(items, ListType) else None


@native_overload(lists.refuse_to_grow)
def _refuse_to_grow(pool: Any) -> Any:
    message = lists.full(pool.cls._label, pool.cls._capacity)

    def refuse(pool: Any) -> Any:
        raise ModelError(message)

    return refuse
