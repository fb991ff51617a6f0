"""Runs a model's file, and the user's files that it imports, always from their source.

A `.pyc` can be stale when a file changes twice in a second, so none is read or written. On the
way, `while` loops get a guard, classes learn the lines of their fields, and each `@kernel`
function gets a twin for numba to compile, which has no `note(...)` statements and guards the
reading of variables that may be unset.
"""

import ast
import contextlib
import importlib.abc
import importlib.util
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from enum import IntEnum
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.jit import native_body, replace_native_body, with_native
from balance_lab.model.declare import ModelError
from balance_lab.model.run import note
from balance_lab.runners.kernel import choose_calls
from balance_lab.runners.kernel.data_files import is_users
from balance_lab.runners.kernel.unbound import GLOBALS, guard_unbound, statement_at

MAX_LOOP_TURNS = 1_000_000
MODULE_NAME = "_balance_lab_model"

# Plain Python is too slow to reach the real limit again, so a replay of that fault lowers it.
loop_limit: ContextVar[int] = ContextVar("loop_limit", default=MAX_LOOP_TURNS)
_importing = threading.RLock()


class EndlessLoopError(ModelError):
    """The error for a `while` loop that does not end. Its argument is the line."""

    def __str__(self) -> str:
        return f"a while loop was still going after {MAX_LOOP_TURNS:,} turns"


def _native_count_turn(turns: int, line: int) -> int:
    if turns >= MAX_LOOP_TURNS:
        raise EndlessLoopError(line)
    return turns + 1


@with_native(_native_count_turn)
def _count_turn(turns: int, line: int) -> int:
    if turns >= loop_limit.get():
        raise EndlessLoopError(line)
    return turns + 1


class _Instrument(ast.NodeTransformer):
    """A rewrite that guards `while` loops, and tells classes the lines of their fields."""

    def __init__(self, file: str) -> None:
        self.file = file

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        turns = f"_turns_{loop.lineno}"
        loop.body.insert(0, statement_at(loop, f"{turns} = _count_turn({turns}, {loop.lineno})"))
        return [statement_at(loop, f"{turns} = 0"), loop]

    def visit_ClassDef(self, cls: ast.ClassDef) -> ast.ClassDef:
        self.generic_visit(cls)
        lines = {"": cls.lineno}
        for statement in cls.body:
            match statement:
                case ast.AnnAssign(target=ast.Name(id=name)) if name in lines:
                    message = f"{cls.name}.{name} is declared twice"
                    raise BalanceLabError(message, file=self.file, line=statement.lineno)
                case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign([ast.Name(id=name)]):
                    lines[name] = statement.lineno
        cls.body.append(statement_at(cls, f"__file__, __lines__ = {self.file!r}, {lines!r}"))
        return cls


class _Silence(ast.NodeTransformer):
    """A rewrite that drops calls of the kit's `note`, by any name. A model's own `note` stays."""

    def __init__(self, module: types.ModuleType) -> None:
        self.module = module

    def visit_Expr(self, statement: ast.Expr) -> ast.stmt:
        if isinstance(statement.value, ast.Call) and self._named(statement.value.func) is note:
            return ast.copy_location(ast.Pass(), statement)
        return statement

    def _named(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            owner = self._named(node.value)
            return vars(owner).get(node.attr) if isinstance(owner, types.ModuleType) else None
        return vars(self.module).get(node.id) if isinstance(node, ast.Name) else None


def is_model_code(function: Callable[..., object]) -> bool:
    return "_count_turn" in function.__globals__ and function.__globals__ is not globals()


def _code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _code_objects(constant)


def _silence_kernels(module: types.ModuleType, silent: types.CodeType) -> None:
    twins = {(code.co_qualname, code.co_firstlineno): code for code in _code_objects(silent)}
    members = list(vars(module).values())
    members += [method for cls in members if isinstance(cls, type) for method in vars(cls).values()]
    for member in members:
        if not isinstance(member, types.FunctionType) or native_body(member) is not member:
            continue
        code = member.__code__
        twin = twins.get((code.co_qualname, code.co_firstlineno))
        if twin and member.__globals__ is vars(module) and twin.co_freevars == code.co_freevars:
            body = types.FunctionType(
                twin, vars(module), None, member.__defaults__, member.__closure__
            )
            body.__module__ = __name__  # numba's cache imports it, so it must stay importable
            replace_native_body(member, body)


class Sources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """The files of one model, as they were when they ran."""

    def __init__(self, main: Path) -> None:
        self.main = main
        self.files: dict[str, bytes] = {}
        self.choice_texts: set[str] = set()  # the names in its calls of `run.choose`
        self.enums: set[type[IntEnum]] = set()
        self._modules: list[str] = []
        self._hidden: dict[str, types.ModuleType] = {}

    @contextlib.contextmanager
    def imported(self) -> Iterator[types.ModuleType]:
        """The model's module. It is in `sys.modules` only inside the block."""
        with _importing:
            search_path = list(sys.path)
            sys.meta_path.insert(0, self)
            try:
                yield importlib.import_module(MODULE_NAME)
            finally:
                sys.meta_path.remove(self)
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.modules.update(self._hidden)
                sys.path[:] = search_path

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == MODULE_NAME:
            return importlib.util.spec_from_file_location(name, self.main, loader=self)
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, path or [str(self.main.parent), *sys.path])
        if spec is None:
            return None
        if spec.origin is None:  # a folder with no __init__.py
            folders = list(spec.submodule_search_locations or ())
            # An installed package of that name, which another finder knows, comes first.
            if not all(map(is_users, folders)) or self._is_found_otherwise(name, path):
                return None
            spec.submodule_search_locations = folders
            self._modules.append(name)
            return spec
        is_beside = Path(spec.origin).parent == self.main.parent
        if not spec.origin.endswith(".py") or not (is_beside or is_users(spec.origin)):
            return None
        file = os.path.abspath(spec.origin)  # noqa: PTH100
        return importlib.util.spec_from_file_location(
            name, file, loader=self, submodule_search_locations=spec.submodule_search_locations
        )

    def _is_found_otherwise(self, name: str, path: Sequence[str] | None) -> bool:
        others = (finder for finder in sys.meta_path if finder not in (self, PathFinder))
        return any(finder.find_spec(name, path) for finder in others)

    def _hide_imported_before(self, tree: ast.AST) -> None:
        """A module of the user's that the caller has imported would be neither read nor hashed."""
        names = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module.partition(".")[0])
        names -= {"__main__", *self._modules, *sys.stdlib_module_names}
        for package in names & sys.modules.keys():
            known = getattr(sys.modules[package], "__dict__", {})
            places = [known["__file__"]] if known.get("__file__") else known.get("__path__", ())
            if any(map(is_users, places)):
                for name in [one for one in sys.modules if one.partition(".")[0] == package]:
                    self._hidden[name] = sys.modules.pop(name)

    def exec_module(self, module: types.ModuleType) -> None:
        file = str(module.__file__)
        self._modules.append(module.__name__)
        self.files[file] = Path(file).read_bytes()
        choices = choose_calls.ChooseCalls(file)
        tree = _Instrument(file).visit(choices.visit(ast.parse(self.files[file], file)))
        self.choice_texts |= choices.texts
        self._hide_imported_before(tree)
        vars(module).update(GLOBALS | choose_calls.GLOBALS, _count_turn=_count_turn)
        exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
        enums = (one for one in vars(module).values() if isinstance(one, type))
        self.enums |= {one for one in enums if issubclass(one, IntEnum)}
        silent = guard_unbound(_Silence(module).visit(tree))
        _silence_kernels(module, compile(silent, file, "exec", dont_inherit=True))
