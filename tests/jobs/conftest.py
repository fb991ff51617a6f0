import shutil
from contextlib import closing
from pathlib import Path

import pytest

from balance_lab.jobs.job_queue import JobQueue


@pytest.fixture
def game(tmp_path):
    """A throw of a die, with a model and a bot."""
    return shutil.copytree(Path(__file__).parents[1] / "engine" / "dice", tmp_path / "dice")


@pytest.fixture
def jobs():
    with closing(JobQueue()) as queue:
        yield queue
