"""A key that covers all the code and constants that a kernel can reach.

numba's own cache looks at one file, and serves stale code when a helper in another changes.
"""

import enum
import hashlib
import importlib.metadata
import sys
import types
from pathlib import Path

import numpy as np

import balance_lab
from balance_lab.errors import BalanceLabError
from balance_lab.jit import native_body
from balance_lab.model.layout import layout_of, methods_of
from balance_lab.model.memory import Inline, Number, Reference, View

_LIBRARIES = ("numba", "llvmlite", "numpy")
_VERSIONED = {"builtins", "math", "cmath", "operator", "_operator", "balance_lab", *_LIBRARIES}
_OWN_SOURCES = ("jit.py", "formulas/*/*.py", "model/*.py", "runners/*.py", "runners/kernel/*.py")
_UNSEEDED = ("random", "numpy.random", "_random")


class _Walk:
    """A traversal of all that some code can reach, which hashes it on the way."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.sure = True
        self.names: set[str] = set()  # all that the code could look up, also by `getattr`
        self._seen: dict[int, tuple[int, object]] = {}
        self._inside: types.CodeType | None = None

    def say(self, *facts: object) -> None:
        self.digest.update(repr(facts).encode(errors="backslashreplace"))

    def visit(self, thing: object, names: tuple[str, ...] = ()) -> None:
        """`names` are those that the code which mentions `thing` could look up in it."""
        self._refuse_unseeded(thing)
        if isinstance(thing, enum.Enum):
            self.say(thing.name)
            self.visit(type(thing))
        elif thing is None or isinstance(thing, int | float | complex | str | bytes | np.generic):
            self.say(type(thing).__name__, thing)
            self.names.add(str(thing))
        elif isinstance(thing, np.ndarray):
            self.say(thing.dtype.descr, thing.shape, thing.tobytes())
        elif isinstance(thing, tuple | frozenset):
            self.say("tuple", len(thing), getattr(thing, "_fields", ()))
            for item in thing if isinstance(thing, tuple) else sorted(thing, key=repr):
                self.visit(item, names)
        elif isinstance(thing, types.ModuleType):
            self._visit_module(thing, names)
        elif id(thing) in self._seen:
            self.say("again", self._seen[id(thing)][0])
        else:
            self._seen[id(thing)] = (len(self._seen), thing)
            self._visit_once(thing)

    def _visit_module(self, module: types.ModuleType, names: tuple[str, ...]) -> None:
        self.say("module", module.__name__)
        for name in names:
            if name in vars(module) or (module is np and name == "random"):
                self.say(name)
                self.visit(getattr(module, name), tuple(other for other in names if other != name))

    def _visit_once(self, thing: object) -> None:
        home = str(getattr(thing, "__module__", "numpy" if isinstance(thing, np.ufunc) else ""))
        if isinstance(thing, types.FunctionType) and (body := native_body(thing)):
            self._visit_function(body)  # type: ignore[arg-type]
        elif isinstance(thing, type) and issubclass(thing, View):
            self._visit_record(thing)
        elif isinstance(thing, type) and issubclass(thing, enum.Enum):
            self.say([(name, member.value) for name, member in thing.__members__.items()])
        elif home.partition(".")[0] in _VERSIONED and hasattr(thing, "__name__"):
            self.say(home, getattr(thing, "__qualname__", thing.__name__))
        else:
            self.sure = False

    def _visit_function(self, function: types.FunctionType) -> None:
        outer, self._inside = self._inside, function.__code__
        names = self._visit_code(function.__code__)
        self.visit(function.__defaults__)
        for cell in function.__closure__ or ():
            self.visit(cell.cell_contents, names)
        for name in names:
            if name in function.__globals__:
                self.say(name)
                self.visit(function.__globals__[name], names)
        self._inside = outer

    def _visit_code(self, code: types.CodeType) -> tuple[str, ...]:
        self.say(code.co_code, code.co_names, code.co_varnames, code.co_argcount, code.co_flags)
        self.say(code.co_exceptiontable)
        names = code.co_names
        self.names.update(names)
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                names += self._visit_code(constant)
            else:
                self.visit(constant)
        return names

    def _visit_record(self, cls: type[View]) -> None:
        self.say(
            cls.__name__, cls._read_only, getattr(cls, "_label", ""), getattr(cls, "_capacity", 0)
        )
        kinds = {name: field.kind for name, field in layout_of(cls).fields.items()}
        for name, kind in (*kinds.items(), ("", getattr(cls, "_item", None))):
            self.say(name, type(kind).__name__, getattr(kind, "optional", False))
            if isinstance(kind, Number | Reference | Inline):
                self.visit(kind.type if isinstance(kind, Number) else kind.target)
        for name, method in methods_of(cls).items():
            if native_body(method):
                self.say(name)
                self.visit(method)

    def _refuse_unseeded(self, thing: object) -> None:
        owner = getattr(thing, "__self__", None)
        home = thing.__name__ if isinstance(thing, types.ModuleType) else type(owner).__module__
        if self._inside and (home in _UNSEEDED or home.startswith("numpy.random.")):
            raise BalanceLabError(
                f"{self._inside.co_name} uses {home.lstrip('_')}, so its runs would not repeat",
                file=self._inside.co_filename,
                line=self._inside.co_firstlineno,
                hint="Declare a `Stream` field in the run, and draw from that.",
            )


def cache_key(*roots: object) -> str | None:
    """None where the kernel reaches something that could change unseen."""
    walk = _Walk()
    walk.say(sys.version, [importlib.metadata.version(library) for library in _LIBRARIES])
    package = Path(balance_lab.__file__).parent
    for pattern in _OWN_SOURCES:
        for file in sorted(package.glob(pattern)):
            walk.digest.update(file.read_bytes())
    walk.visit(roots)
    return walk.digest.hexdigest()[:32] if walk.sure else None


def names_used(*roots: object) -> set[str] | None:
    """Every name and text in the code that a kernel reaches. None where some of it is unseen."""
    walk = _Walk()
    walk.visit(roots)
    return walk.names if walk.sure else None
