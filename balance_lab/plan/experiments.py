"""[experiment.NAME]: a sweep or a comparison, kept so that it can be run again."""

from dataclasses import dataclass

from balance_lab.plan.document import Document

_ONLY_OF = {"sweep": ("knobs", "method", "points", "metrics"), "compare": ("revision",)}


@dataclass(frozen=True)
class Experiment:
    """One [experiment.NAME]: a command, with its options under the names that Python gives them."""

    command: str
    set: tuple[str, ...] = ()  # ADDRESS=VALUE
    seed: int | None = None
    runner: str | None = None
    on: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    loadouts: tuple[str, ...] = ()
    runs: int | None = None
    rule: str | None = None
    precision: float | None = None
    knobs: tuple[str, ...] = ()
    method: str | None = None
    points: int | None = None
    metrics: tuple[str, ...] = ()
    revision: str | None = None


def read_experiments(document: Document) -> dict[str, Experiment]:
    for name, table in document.section("experiment").items():
        for command, keys in _ONLY_OF.items():
            for key in (key for key in keys if key in table and table["command"] != command):
                raise document.error(
                    ("experiment", name, key),
                    f"'{key}' goes with {command}, and this experiment is a {table['command']}",
                )
    return document.read("experiment", dict[str, Experiment])
