"""Makes the game's compiled formulas methods of the model's game class."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Value
from balance_lab.jit import kernel
from balance_lab.model import Data, Stream, Table
from balance_lab.model.declare import ModelError
from balance_lab.model.layout import FormulaField, declaration_error, declared_at, layout_of

_FRACTION_HINT = "use int(...), or declare a float"


class FormulaBinder:
    """A maker of game classes: one for each set of formula shapes, whatever their numbers."""

    def __init__(self, game_class: type[Data]) -> None:
        self._base = game_class
        self._classes: dict[tuple[tuple[str, str], ...], type[Data]] = {}

    def bind(self, data: GameData) -> tuple[type[Data], dict[str, Sequence[float]]]:
        """The class, and the numbers for the fields that it adds."""
        declared = layout_of(self._base).formulas
        bound = {
            name: field for name, field in declared.items() if not _falls_back(name, field, data)
        }
        compiled = {name: self._compile(name, field, data) for name, field in bound.items()}
        tables: dict[str, Sequence[float]] = {}
        for name, formula in compiled.items():
            tables |= {f"_{name}_ints": formula.ints, f"_{name}_floats": formula.floats}
        shapes = tuple((name, formula.source) for name, formula in compiled.items())
        if shapes not in self._classes:
            hints = {
                name: Table[int] if name.endswith("_ints") else Table[float] for name in tables
            }
            body = {
                name: _method(name, field, compiled.get(name)) for name, field in declared.items()
            }
            self._classes[shapes] = type(
                self._base.__name__, (self._base,), {**body, "__annotations__": hints}
            )
        return self._classes[shapes], tables

    def fallbacks(self, data: GameData) -> Iterator[Value]:
        for name, field in layout_of(self._base).formulas.items():
            if field.fallback and _falls_back(name, field, data):
                file, line = declared_at(self._base, name)
                yield Value(name, f"{field.fallback.__name__}()", "fallback", file or "", line or 0)

    def _compile(self, name: str, field: FormulaField, data: GameData) -> Any:
        def refuse(message: str, hint: str) -> BalanceLabError:
            return declaration_error(self._base, name, message, hint.strip())

        if name not in data.formulas:
            hint = f"Add `[formula.{name}]` to the plan. {suggest(name, data.formulas)}"
            raise refuse("is not bound by the plan", hint)
        formula = data.formulas[name]
        numbers = {key: kind for key, kind in field.arguments.items() if kind is not Stream}
        for key, kind in numbers.items():
            if kind not in (int, float, bool):
                raise refuse(f"cannot take '{key}'", "An argument is int, float, bool or Stream.")
        if formula.uses_random and len(numbers) == len(field.arguments):
            hint = "Give it a stream to draw from, as in `formula(dice=Stream, ...)`."
            raise refuse(f"is bound to {formula.address}, which draws random numbers", hint)
        compiled = formula.compile(numbers)
        if compiled.returns is not field.returns and field.returns is not float:
            actual = compiled.returns.__name__
            raise refuse(
                f"promises {field.returns.__name__}, but {formula.address} gives {actual}",
                f"Declare it as Formula[{actual}].",
            )
        return compiled


def _falls_back(name: str, field: FormulaField, data: GameData) -> bool:
    return field.fallback is not None and name not in data.formulas


def _method(name: str, field: FormulaField, compiled: Any) -> Callable[..., Any]:
    """Its text holds only names from the model's own Python, never the game's or the plan's."""
    arguments = field.arguments.items()
    if compiled:
        stream = next((key for key, kind in arguments if kind is Stream), "None")
        passed = [f"_game._{name}_ints", f"_game._{name}_floats", stream]
        passed += [f"_{kind.__name__}({key})" for key, kind in arguments if kind is not Stream]
    else:
        passed = list(field.arguments)
    checks = ""
    for key in (key for key, kind in arguments if kind is int):
        fault = f"{name}() was given a fraction for its int '{key}': {_FRACTION_HINT}"
        checks += f"    if {key} != _int({key}): raise _Error({fault!r})\n"
    source = (
        f"def {name}({', '.join(['_game', *field.arguments])}):\n{checks}"
        f"    return _{field.returns.__name__}(_function({', '.join(passed)}))"
    )
    function = compiled.function if compiled else field.fallback
    names: dict[str, Any] = {"_function": function, "_int": int, "_float": float, "_bool": bool}
    names |= {"__name__": __name__, "_Error": ModelError}
    exec(compile(source, f"<formula {name}>", "exec"), names)
    method: Callable[..., Any] = kernel(names[name])
    return method
