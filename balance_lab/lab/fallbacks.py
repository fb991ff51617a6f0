"""The numbers that the plan or the model supplied, and not the game."""

from typing import Protocol, runtime_checkable

from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Value
from balance_lab.lab.lab import Lab


@runtime_checkable
class _HasFallbacks(Protocol):
    """A runner whose model may supply values of its own."""

    def fallbacks(self, data: GameData) -> list[Value]: ...


def defaults_used(lab: Lab) -> list[str]:
    return list(fallback_values(lab))


def fallback_values(lab: Lab) -> dict[str, Value]:
    """By address. A bot plays the game itself, so no fallback reaches it."""
    runner = lab.workspace.local_runner(lab.runner_name)
    if not isinstance(runner, _HasFallbacks):
        return {}
    values = (*lab.data.values(), *runner.fallbacks(lab.data))
    return {value.address: value for value in values if value.origin == "fallback"}
