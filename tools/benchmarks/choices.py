"""`choices` on a draft with a planted dominant card and a useless one, among six equal cards.

Each seed trains players of its own.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from balance_lab import choices, open_lab, train
from tools.benchmarks.figure import Figure

GAME = Path(__file__).parents[2] / "tests/learning/games/draft"
PLANTED = {("bomb", "MUST_PICK"), ("dud", "NEVER_WORTH_IT"), ("relic", "NEVER_OFFERED")}
SEEDS = range(1, 21)


def measure() -> list[Figure]:
    found = wrong = runs = 0
    with tempfile.TemporaryDirectory() as folder:
        game = shutil.copytree(GAME, Path(folder) / "game")
        with open_lab(game) as opened:
            for lab in (replace(opened, seed=seed) for seed in SEEDS):
                train(lab)
                result = choices(lab)
                flags = {(one["name"], flag) for one in result["options"] for flag in one["flags"]}
                found += flags >= PLANTED
                wrong += bool(flags - PLANTED)
                runs += result["total_runs"]
    detail = f"of {len(SEEDS)} seeds, at {runs / len(SEEDS):,.0f} runs each besides training"
    return [
        Figure("every planted card flagged", found, "seeds", at_least=19, detail=detail),
        Figure("a false flag", wrong, "seeds", at_most=1),
    ]
