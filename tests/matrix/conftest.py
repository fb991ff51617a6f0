import pytest

from balance_lab import open_lab
from balance_lab.lab.workspace import Workspace
from tests.matrix.scripted import ScriptedRunner

REAL = Workspace.local_runner  # for a study that brings a bot of its own
MATRIX = '[matrix]\nlevels = [1]\nstyles = ["average"]\ninputs = ["mouse"]\n'


@pytest.fixture
def game(write_files, monkeypatch):
    """Make a lab, and a working folder for commands, whose runs are played by `rules`."""

    def make(rules, plan="", matrix=MATRIX, **options):
        root = write_files(
            {
                "project.godot": "config_version=5\n",
                "data.json": '{"hp": 10, "name": "rat", "elite": false}',
                "balance_lab.toml": f'[runner]\nmodel = "scripted"\n{matrix}\n{plan}',
            }
        )
        runner = ScriptedRunner(rules)
        monkeypatch.setattr(
            Workspace, "local_runner", lambda own, name: REAL(own, name) if own.plan.bot else runner
        )
        monkeypatch.chdir(root)
        return open_lab(root, **options)

    return make
