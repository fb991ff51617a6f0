import pytest

from balance_lab import open_lab
from balance_lab.lab.workspace import Workspace
from tests.careers.toy import BINDINGS, CAREER, FILES, SHOP, ToyRunner


@pytest.fixture
def toy(write_files, monkeypatch):
    """Make a lab of the toy game, with `changes` to its data, in the working folder."""

    def make(changes=None, more="", career=CAREER + SHOP, files=None, **options):
        root = write_files({**FILES, "balance_lab.toml": BINDINGS + career + more, **(files or {})})
        runner = ToyRunner()
        monkeypatch.setattr(Workspace, "local_runner", lambda lab, name: runner)
        monkeypatch.chdir(root)
        overrides = {f"game.json::{path}": value for path, value in (changes or {}).items()}
        return open_lab(root, overrides=overrides, **options)

    return make
