import shutil

import pytest

from tests.cli.running import balance_lab


@pytest.fixture
def game(tmp_path, repository):
    """The workbench's game of two coins, with the dock, in a folder of an awkward name."""
    folder = shutil.copytree(repository / "tests/workbench/game", tmp_path / "é $game's").resolve()
    assert balance_lab("init", "--dock", "--project", folder).code == 0
    return folder
