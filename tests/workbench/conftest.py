import shutil
from contextlib import closing
from pathlib import Path

import pytest

from tests.workbench.serving import Server

GAME = Path(__file__).with_name("game")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One for a file's tests, so that its workers start once."""
    with closing(Server(cwd=tmp_path_factory.mktemp("nowhere"))) as started:
        yield started


@pytest.fixture
def game(tmp_path):
    """Two levels, each won at the odds of its file, by a model and by a bot."""
    return shutil.copytree(GAME, tmp_path / "game").resolve()


@pytest.fixture
def bench(server, game):
    """The server, with the game open."""
    server.post("scope", scope={})
    server.post("open_game", folder=str(game))
    return server
