"""Guards the reads of variables that may have no value yet. numba would read them as zero."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from balance_lab.jit import kernel
from balance_lab.model.declare import ModelError

_SCOPES = (
    *(ast.FunctionDef, ast.ClassDef, ast.Lambda),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
_LEAVING = (ast.Return, ast.Raise, ast.Break, ast.Continue)


@kernel
def _has_value(is_set: bool) -> bool:
    if not is_set:
        raise ModelError("a variable was read before it was given a value")
    return True


GLOBALS: dict[str, Any] = {"_has_value": _has_value}


def guard_unbound(tree: ast.Module) -> ast.Module:
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        given = {one.arg for one in ast.walk(function.args) if isinstance(one, ast.arg)}
        declared = (node for node in ast.walk(function) if isinstance(node, ast.Global))
        own = _stored(function.body) - {name for node in declared for name in node.names}
        doubtful: set[ast.Name] = set()
        _follow(function.body, own - given, doubtful)
        # `:=` binds in the middle of an expression, where no flag can be set.
        named = {node.target.id for node in ast.walk(function) if isinstance(node, ast.NamedExpr)}
        doubtful = {node for node in doubtful if node.id not in named}
        if doubtful:
            flags = _Flags(doubtful)
            flags.generic_visit(function)
            function.body[:0] = _flags(flags.names, False, function)
    return tree


def _in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        if not isinstance(node, _SCOPES):
            yield node
            yield from _in_scope(ast.iter_child_nodes(node))


def _stored(nodes: Iterable[ast.AST]) -> set[str]:
    names = (node for node in _in_scope(nodes) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _follow(block: list[ast.stmt], unset: set[str], doubtful: set[ast.Name]) -> set[str]:
    """Gives the variables that may still have no value after the block."""

    def read(*nodes: ast.AST) -> None:
        names = (node for node in _in_scope(nodes) if isinstance(node, ast.Name))
        doubtful.update(one for one in names if one.id in unset and isinstance(one.ctx, ast.Load))

    for statement in block:
        match statement:
            case ast.If(test=test, body=body, orelse=orelse):
                read(test)
                unset = _follow(body, unset, doubtful) | _follow(orelse, unset, doubtful)
            case ast.While(test=test, body=body, orelse=orelse):
                read(test)
                _follow(body, unset, doubtful)
                _follow(orelse, unset, doubtful)
            case ast.For(target=target, iter=items, body=body, orelse=orelse):
                read(items)
                _follow(body, unset - _stored([target]), doubtful)
                _follow(orelse, unset, doubtful)
            case ast.Match(subject=subject, cases=cases):
                read(subject)
                for case in cases:
                    _follow(case.body, unset, doubtful)
            case ast.Assign() | ast.AnnAssign(value=ast.expr()) | ast.AugAssign():
                read(statement)
                changed = statement.target if isinstance(statement, ast.AugAssign) else None
                if isinstance(changed, ast.Name) and changed.id in unset:
                    doubtful.add(changed)
                unset = unset - _stored([statement])
            case _:
                read(statement)
                if isinstance(statement, _LEAVING):
                    return set()
    return unset


class _Flags(ast.NodeTransformer):
    """A rewrite that keeps a flag for each doubtful variable, and tests it at each such read."""

    def __init__(self, doubtful: set[ast.Name]) -> None:
        self.doubtful = doubtful
        self.names = {node.id for node in doubtful}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _SCOPES):
            return node
        self.generic_visit(node)
        match node:
            case ast.Name(ctx=ast.Load()) if node in self.doubtful:
                return ast.copy_location(ast.IfExp(_check(node).value, node, node), node)
            case ast.AugAssign(target=ast.Name() as target) if target in self.doubtful:
                return [_check(target), node]
            case ast.Assign() | ast.AnnAssign(value=ast.expr()):
                return [node, *_flags(_stored([node]) & self.names, True, node)]
            case ast.For():
                node.body[:0] = _flags(_stored([node.target]) & self.names, True, node)
        return node


def _check(name: ast.Name) -> Any:
    return statement_at(name, f"_has_value(_is_set_{name.id})")


def _flags(names: set[str], value: bool, place: ast.AST) -> list[ast.stmt]:
    return [statement_at(place, f"_is_set_{name} = {value}") for name in sorted(names)]


def statement_at(place: ast.AST, text: str) -> ast.stmt:
    """Added code, which a traceback shows at the line of `place`."""
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement
