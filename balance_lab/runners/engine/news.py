"""What the user is told of how the engine's runs are played, which changes no figure."""

from collections.abc import Collection, Iterator

from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.repeat_check import are_slow
from balance_lab.runners.engine.shortcut_trial import SHORTCUTS, ShortcutTrial


def cost_news(record: Record, processes: int) -> str:
    """Empty unless the run was slow."""
    if not are_slow([record]):
        return ""
    seconds = record["seconds"]
    return (
        f"A run took {seconds:.1f} s, so expect about {seconds * 1000 / processes / 60:,.0f} min "
        f"for each 1,000 with --jobs {processes}, less what shortcuts save. "
        "`balance_lab profile` shows where that time goes."
    )


def shortcut_news(trial: ShortcutTrial) -> Iterator[str]:
    if taken := {name for names in trial.verdicts.values() for name in names}:
        yield f"Shortcuts, which changed none of the runs played both ways: {_described(taken)}."
    if trial.refused:
        yield f"Shortcuts not taken, since a run ended otherwise: {_described(trial.refused)}."


def _described(names: Collection[str]) -> str:
    return ", ".join(text for name, text in SHORTCUTS.items() if name in names)
