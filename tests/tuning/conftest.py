import pytest

from balance_lab import open_lab
from balance_lab.lab.workspace import Workspace
from tests.tuning import toy as game


@pytest.fixture
def toy(write_files, monkeypatch):
    """Lay out the toy game as the working folder, and give a lab on it."""

    def make(plan=game.BAND + game.HP, rules=game.usual, hp=(1.0, 1.0), **options):
        root = write_files(game.files(plan, *hp))
        runner = game.ToyRunner(rules)
        monkeypatch.setattr(Workspace, "local_runner", lambda lab, name: runner)
        monkeypatch.chdir(root)
        return open_lab(root, **options)

    return make
