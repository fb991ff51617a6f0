"""Tells a Godot 4 developer whether their game is balanced.

A name's module is imported on first use, so that importing the package costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError as BalanceLabError

__version__ = "0.1.0"

# Each public name and its module. Every entry is repeated below for type checkers.
_PUBLIC = {
    "ablate": "studies.ablate",
    "bruteforce": "studies.bruteforce",
    "calibrate": "studies.calibrate",
    "career": "studies.career",
    "compare": "studies.compare",
    "diff": "studies.diff",
    "disttest": "studies.disttest",
    "drift": "studies.drift",
    "gate": "studies.gate",
    "generate_dungeon": "studies.gen_dungeon",
    "generate_level": "studies.gen_level",
    "inspect": "studies.inspect",
    "matchups": "studies.matchups",
    "mode": "studies.mode",
    "open_lab": "studies.lab",
    "open_project": "studies.open_project",
    "population": "studies.population",
    "query": "results.query",
    "recommend": "results.recommend",
    "replay": "studies.replay",
    "report": "views.page.building",
    "set_values": "studies.set_values",
    "simulate": "studies.simulate",
    "sweep": "studies.sweep",
    "tune": "studies.tune",
}
__all__ = ["BalanceLabError", *_PUBLIC]

if TYPE_CHECKING:
    from balance_lab.results.query import query as query
    from balance_lab.results.recommend import recommend as recommend
    from balance_lab.studies.ablate import ablate as ablate
    from balance_lab.studies.bruteforce import bruteforce as bruteforce
    from balance_lab.studies.calibrate import calibrate as calibrate
    from balance_lab.studies.career import career as career
    from balance_lab.studies.compare import compare as compare
    from balance_lab.studies.diff import diff as diff
    from balance_lab.studies.disttest import disttest as disttest
    from balance_lab.studies.drift import drift as drift
    from balance_lab.studies.gate import gate as gate
    from balance_lab.studies.gen_dungeon import generate_dungeon as generate_dungeon
    from balance_lab.studies.gen_level import generate_level as generate_level
    from balance_lab.studies.inspect import inspect as inspect
    from balance_lab.studies.lab import open_lab as open_lab
    from balance_lab.studies.matchups import matchups as matchups
    from balance_lab.studies.mode import mode as mode
    from balance_lab.studies.open_project import open_project as open_project
    from balance_lab.studies.population import population as population
    from balance_lab.studies.replay import replay as replay
    from balance_lab.studies.set_values import set_values as set_values
    from balance_lab.studies.simulate import simulate as simulate
    from balance_lab.studies.sweep import sweep as sweep
    from balance_lab.studies.tune import tune as tune
    from balance_lab.views.page.building import report as report
else:

    def __getattr__(name: str) -> object:
        if name not in _PUBLIC:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_PUBLIC[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
