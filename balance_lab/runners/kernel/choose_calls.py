"""Rewrites each `run.choose(...)` of a model as calls with keys, since a kernel has no text."""

import ast
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.runners.choosing import MAX_NUMBERS
from balance_lab.runners.kernel import chooser
from balance_lab.runners.seeds import name_key

GLOBALS: dict[str, Any] = {"_chooser": chooser}


class ChooseCalls(ast.NodeTransformer):
    """The rewrite of one file. `texts` gathers the names that its calls spell out."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.texts: set[str] = set()

    def visit_Module(self, module: ast.Module) -> ast.AST:
        """A file with a method of that name is left alone."""
        classes = (one for one in ast.walk(module) if isinstance(one, ast.ClassDef))
        has_own = any(getattr(one, "name", "") == "choose" for cls in classes for one in cls.body)
        return module if has_own else self.generic_visit(module)

    def visit_Call(self, call: ast.Call) -> ast.expr:
        self.generic_visit(call)
        match call:
            case ast.Call(ast.Attribute(run, "choose"), [ast.Constant(str(decision)), *given]):
                given += [one.value for one in call.keywords if one.arg in ("options", "state")]
                if not decision or not 1 <= len(given) <= 2:
                    raise self._error(call, "takes a decision's name, the options and the state")
                made = _step("begin", run, self._key(decision))
                made = self._with_options(self._with_state(made, given[1:]), given[0])
                made = _step("pick", made)
                for node in ast.walk(made):
                    if not hasattr(node, "lineno"):
                        ast.copy_location(node, call)
                return made
        return call

    def _with_state(self, made: ast.expr, given: list[ast.expr]) -> ast.expr:
        numbers = self._entries(given[0]) if given else {}
        for name, value in numbers.items():
            made = _step("with_state", made, self._key(name), value)
        return made if numbers else _step("with_own_state", made)

    def _with_options(self, made: ast.expr, options: ast.expr) -> ast.expr:
        if not isinstance(options, ast.List | ast.Tuple):
            return _step("with_options", made, options)
        for option in options.elts:
            numbers = self._entries(option) if isinstance(option, ast.Dict) else {"name": option}
            match numbers.pop("name", None):
                case None:
                    raise self._error(option, "needs a 'name' in each option")
                case ast.Constant(str(name)):
                    made = _step("with_option", made, self._key(name))
                case ast.Starred(several):
                    made = _step("with_options", made, several)
                case named:
                    made = _step("with_options", made, ast.Tuple([named], ast.Load()))
            for name, value in numbers.items():
                made = _step("with_number", made, self._key(name), value)
        return made

    def _entries(self, table: ast.expr) -> dict[str, ast.expr]:
        keys = [getattr(key, "value", None) for key in getattr(table, "keys", [None])]
        if not isinstance(table, ast.Dict) or not all(isinstance(key, str) for key in keys):
            raise self._error(table, 'needs its numbers written out in the call: {"hp": run.hp}')
        if len(keys) > MAX_NUMBERS:
            raise self._error(table, f"takes {MAX_NUMBERS} numbers at most")
        return dict(zip(map(str, keys), table.values, strict=True))

    def _key(self, text: str) -> ast.expr:
        self.texts.add(text)
        return ast.Constant(name_key(text))

    def _error(self, node: ast.expr, message: str) -> BalanceLabError:
        return BalanceLabError(f"run.choose {message}", file=self.file, line=node.lineno)


def _step(name: str, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name("_chooser", ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), [])
