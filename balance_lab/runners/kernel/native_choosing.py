"""Teaches numba the steps of `run.choose` that depend on a type."""

# numba has no types to check against.
# mypy: allow-untyped-decorators

from typing import Any

from numba import types
from numba.core import errors

from balance_lab.model.declare import ModelError
from balance_lab.runners.kernel import chooser
from balance_lab.runners.kernel.native_types import RecordType, native_overload, view_maker
from balance_lab.runners.kernel.options import describer

_as_chooser, _as_policy = view_maker(chooser.Chooser), view_maker(chooser.PackedPolicy)


@native_overload(chooser.chooser_of)
def _chooser_of(run: Any) -> Any:
    return lambda run: _as_chooser(run._chooser)


@native_overload(chooser.policy_of)
def _policy_of(run: Any) -> Any:
    return lambda run: _as_policy(run._policy)


@native_overload(chooser.offer)
def _offer(chooser: Any, option: Any) -> Any:
    cls: type = str
    if isinstance(option, RecordType):
        cls = option.cls
    elif isinstance(option, types.IntEnumMember):
        cls = option.instance_class
    elif isinstance(option, types.Number):
        cls = float
    try:
        return describer(cls)
    except ModelError as error:
        raise errors.TypingError(str(error)) from None
