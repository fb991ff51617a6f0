"""What the user is told of how the engine's runs are played, which changes no figure."""

from collections.abc import Collection, Iterator, Sequence

from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.repeat_check import are_slow
from balance_lab.runners.engine.shortcut_trial import SHORTCUTS, ShortcutTrial

TIMED_RUNS = 2  # the first run of a process also compiles the scripts


def cost_news(first_runs: Sequence[Record], processes: int) -> Iterator[str]:
    """Nothing, unless there are enough and all were slow."""
    if len(first_runs) < TIMED_RUNS or not are_slow(first_runs):
        return
    seconds = min(record["seconds"] for record in first_runs)
    yield (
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
