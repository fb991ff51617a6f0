"""How a script reaches the rest of its project."""

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from balance_lab.formulas.interpreter.script import Member, ScriptClass


class Loader(Protocol):
    """A script's view of its project. A BalanceLabError here makes whatever asked unknown."""

    def load(self, path: str) -> Any:
        """The ScriptClass, Instance, Curve or Unknown at a `res://` path or a `uid://`.

        One path gives the same object every time.
        """

    def global_class(self, name: str) -> "ScriptClass | None":
        """The script that declares this `class_name`."""

    def mutator_of(self, member: "Member") -> str:
        """A file and line where another script changes the variable, or ""."""

    def autoload(self, name: str) -> "ScriptClass | None":
        """The script of this autoload, or of its scene's root."""
