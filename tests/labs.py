import functools
from dataclasses import replace

from balance_lab.lab.monitor import Monitor


def listening(lab, kind, hear):
    """The lab, with a monitor that calls `hear` with each event of this kind."""

    class Listener(Monitor):
        def emit(self, event):
            if isinstance(event, kind):
                hear(event)

    return replace(lab, monitor=Listener())


def codes(result):
    return [notice["code"] for notice in result["notices"]]


def seeded(lab, count):
    return [replace(lab, seed=seed) for seed in range(count)]


def remember_games(lab):
    """For a test that goes through the same what-ifs at many seeds."""
    lab.workspace._game = functools.cache(lab.workspace._extract)
