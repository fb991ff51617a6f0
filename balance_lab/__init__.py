"""Tells a Godot 4 developer whether their game is balanced.

A name's module is imported on first use, so that importing the package costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError as BalanceLabError

__version__ = "0.1.0"

# Each public name and its module. Every entry is repeated below for type checkers.
_PUBLIC = {
    "ablate": "studies.ablate.study",
    "arrow_table": "results.arrow",
    "bruteforce": "studies.bruteforce.study",
    "calibrate": "studies.calibrate.study",
    "career": "studies.career.study",
    "choices": "studies.choices.study",
    "compare": "studies.compare.study",
    "curve": "studies.curve.study",
    "diff": "studies.diff.study",
    "disttest": "studies.disttest.study",
    "drift": "studies.drift.study",
    "experiment": "studies.experiment.study",
    "gate": "studies.gate.study",
    "generate_dungeon": "studies.gen_dungeon.study",
    "generate_level": "studies.gen_level.study",
    "history_diff": "results.history.commands",
    "history_list": "results.history.commands",
    "history_save": "results.history.commands",
    "history_show": "results.history.commands",
    "generate_map": "studies.gen_map.study",
    "inspect": "editing.inspect",
    "matchups": "studies.matchups.study",
    "mode": "studies.mode.study",
    "open_lab": "lab.lab",
    "open_project": "editing.open_project",
    "population": "studies.population.study",
    "query": "results.query",
    "recommend": "results.recommend",
    "profile": "studies.profile.study",
    "replay": "studies.replay.study",
    "report": "views.report.building",
    "set_values": "editing.set_values",
    "simulate": "studies.simulate.study",
    "sweep": "studies.sweep.study",
    "train": "studies.train.study",
    "tune": "studies.tune.study",
}
__all__ = ["BalanceLabError", *_PUBLIC]

if TYPE_CHECKING:
    from balance_lab.editing.inspect import inspect as inspect
    from balance_lab.editing.open_project import open_project as open_project
    from balance_lab.editing.set_values import set_values as set_values
    from balance_lab.lab.lab import open_lab as open_lab
    from balance_lab.results.arrow import arrow_table as arrow_table
    from balance_lab.results.history.commands import history_diff as history_diff
    from balance_lab.results.history.commands import history_list as history_list
    from balance_lab.results.history.commands import history_save as history_save
    from balance_lab.results.history.commands import history_show as history_show
    from balance_lab.results.query import query as query
    from balance_lab.results.recommend import recommend as recommend
    from balance_lab.studies.ablate.study import ablate as ablate
    from balance_lab.studies.bruteforce.study import bruteforce as bruteforce
    from balance_lab.studies.calibrate.study import calibrate as calibrate
    from balance_lab.studies.career.study import career as career
    from balance_lab.studies.choices.study import choices as choices
    from balance_lab.studies.compare.study import compare as compare
    from balance_lab.studies.curve.study import curve as curve
    from balance_lab.studies.diff.study import diff as diff
    from balance_lab.studies.disttest.study import disttest as disttest
    from balance_lab.studies.drift.study import drift as drift
    from balance_lab.studies.experiment.study import experiment as experiment
    from balance_lab.studies.gate.study import gate as gate
    from balance_lab.studies.gen_dungeon.study import generate_dungeon as generate_dungeon
    from balance_lab.studies.gen_level.study import generate_level as generate_level
    from balance_lab.studies.gen_map.study import generate_map as generate_map
    from balance_lab.studies.matchups.study import matchups as matchups
    from balance_lab.studies.mode.study import mode as mode
    from balance_lab.studies.population.study import population as population
    from balance_lab.studies.profile.study import profile as profile
    from balance_lab.studies.replay.study import replay as replay
    from balance_lab.studies.simulate.study import simulate as simulate
    from balance_lab.studies.sweep.study import sweep as sweep
    from balance_lab.studies.train.study import train as train
    from balance_lab.studies.tune.study import tune as tune
    from balance_lab.views.report.building import report as report
else:

    def __getattr__(name: str) -> object:
        if name not in _PUBLIC:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_PUBLIC[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
