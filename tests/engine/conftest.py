import shutil
from pathlib import Path

import pytest

from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.engine.worker import Worker

BROKEN_SCRIPT = "extends RefCounted\n\nfunc play(run):\n\treturn nothing_of_that_name\n"


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    root = tmp_path_factory.mktemp("engine") / "a gäme"
    shutil.copytree(Path(__file__).parent / "game", root)
    (root / "broken.gd").write_text(BROKEN_SCRIPT)
    return root


@pytest.fixture
def runner(godot):
    """Makes runners, and closes each before the next, so that they share one private copy."""
    made = []

    def make(bot="bots/function.gd", jobs=1, **settings):
        if made:
            made[-1].close()
        made.append(
            EngineRunner(bot, jobs, godot, EngineSettings(**{"repeat_check": False, **settings}))
        )
        return made[-1]

    yield make
    if made:
        made[-1].close()


@pytest.fixture
def played(monkeypatch):
    """The seeds that are sent to Godot."""
    seeds = []
    play = Worker.play

    def counting(worker, jobs, **options):
        seeds.extend(job.seed for job in jobs)
        return play(worker, jobs, **options)

    monkeypatch.setattr(Worker, "play", counting)
    return seeds
