"""A runner whose outcomes have known chances."""

import numpy as np

from balance_lab.runners.base import Failure, Outcomes, Status, Story
from balance_lab.runners.seeds import mix_many, name_key

FAILURE = Failure("index 9 is out of range", "res://rules.gd", 12)


class ScriptedRunner:
    """`rules(setup, luck)` gives a dict of columns. `luck(purpose)` is uniform, one for each run.

    As in the engine, a batch has a metric's or a tag's column only if one of its runs reports it.
    """

    name = "kernel"

    def __init__(self, rules):
        self.rules = rules
        self.batch_sizes = []

    def play(self, data, batch, on_progress=None):
        self.batch_sizes.append(len(batch))
        columns = {}
        for index, setup in enumerate(batch.setups):
            rows = batch.setup_of_row == index

            def luck(purpose, seeds=batch.seeds[rows]):
                return mix_many(seeds, name_key(purpose)).view(np.uint64) / 2.0**64

            for name, values in self.rules(setup, luck).items():
                is_tag = np.asarray(values).dtype.kind == "U"
                blank = np.full(len(batch), "", object) if is_tag else np.full(len(batch), np.nan)
                columns.setdefault(name, blank)[rows] = values
        status = np.zeros(len(batch), np.int8)
        status[columns.pop("timed_out", status) == 1] = Status.TIMED_OUT
        status[columns.pop("broken", np.zeros(len(batch))) == 1] = Status.BROKEN
        won, grade, time = (columns.pop(name, None) for name in ("won", "grade", "time"))
        return Outcomes(
            status,
            won == 1,
            None if grade is None else grade.astype(np.int64),
            time,
            {name: column for name, column in columns.items() if column.dtype != object},
            {name: column for name, column in columns.items() if column.dtype == object},
            {},
            dict.fromkeys(np.flatnonzero(status == Status.BROKEN).tolist(), FAILURE),
        )

    def out_of_reach(self, games, setups, evidence):
        return [False] * len(setups)

    def notices(self, data):
        return []

    def fingerprint(self, data):
        return "scripted"

    def fallbacks(self, data):
        return []

    def tell(self, data, batch):
        return Story(self.play(data, batch), [(0.0, "it starts"), (61.25, "[bold]it ends")])


def wins(chance, **columns):
    """Rules with this chance of a win. Each further column is a constant or `column(luck)`."""

    def rules(setup, luck):
        rate = chance(setup) if callable(chance) else chance
        more = {name: made(luck) if callable(made) else made for name, made in columns.items()}
        return {"won": luck("win") < rate, **more}

    return rules


def matrix_of(levels=1, styles=("average",), inputs=("mouse",)):
    lists = {"levels": range(1, levels + 1), "styles": styles, "inputs": inputs}
    return "[matrix]\n" + "".join(f"{key} = {list(items)}\n" for key, items in lists.items())


def target(metric, band, **more):
    lines = [f'metric = "{metric}"', f"band = {band}", *(f"{k} = {v}" for k, v in more.items())]
    return "[[target]]\n" + "\n".join(lines) + "\n"
