"""Marks functions that run both as plain Python and, compiled by numba, inside a kernel.

Marking imports nothing, so code that only reads a game never pays for numba or numpy.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# Without forceinline a kernel runs at half the speed. fastmath would change results.
OPTIONS: dict[str, Any] = {"forceinline": True, "boundscheck": True, "no_cfunc_wrapper": True}

_NATIVE = "__balance_lab_native__"
_unregistered: list[tuple[Callable[..., Any], str]] = []


class _Deferred:
    def __init__(self, make: Callable[[Any], Callable[..., Any]]) -> None:
        self._make = make

    @cached_property
    def made(self) -> Callable[..., Any]:
        import numpy

        return self._make(numpy)


def kernel(function: Function) -> Function:
    """Let compiled code call this function. It stays an ordinary Python function."""
    return _mark(function, function, "python")


def with_native(native: Callable[..., Any]) -> Callable[[Function], Function]:
    """Like `kernel`, where Python and machine arithmetic differ: compiled code runs `native`.

    In `native`, dividing by zero gives an infinity or NaN and does not raise.
    """
    return lambda function: _mark(function, native, "numpy")


def with_numpy(make: Callable[[Any], Callable[..., Any]]) -> Callable[[Function], Function]:
    """Like `with_native`, for a body that needs numpy: `make` gets the module when it is due."""
    return lambda function: _mark(function, _Deferred(make), "numpy")


def is_marked(function: object) -> bool:
    return hasattr(function, _NATIVE)


def native_body(function: object) -> Callable[..., Any] | None:
    """The function that compiled code runs in this one's place, if it is marked."""
    body = getattr(function, _NATIVE, None)
    return body.made if isinstance(body, _Deferred) else body


def replace_native_body(function: Callable[..., Any], native: Callable[..., Any]) -> None:
    setattr(function, _NATIVE, native)


def register_marked() -> None:
    """Tell numba of every function marked so far. Call it before compiling."""
    while _unregistered:
        _register(*_unregistered.pop())


def _mark(function: Function, native: object, error_model: str) -> Function:
    setattr(function, _NATIVE, native)
    _unregistered.append((function, error_model))
    return function


def _register(function: Callable[..., Any], error_model: str) -> None:
    from numba.extending import overload

    options = {**OPTIONS, "error_model": error_model}
    native = native_body(function)
    overload(function, jit_options=options, strict=False)(lambda *args, **kwargs: native)
