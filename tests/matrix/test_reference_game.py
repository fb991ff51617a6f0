"""The main job, on a copy of the reference game."""

import re
import shutil

import pytest

from balance_lab.files import cache_dir
from tests.cli.running import balance_lab

ONE_CELL = ("--level", 3, "--style", "casual", "--input", "touch")


@pytest.fixture
def copy(repository, tmp_path):
    shutil.copy(repository / "balance_lab.toml", tmp_path)
    for folder in ("extract", "godot_project"):
        shutil.copytree(repository / folder, tmp_path / folder, ignore=shutil.ignore_patterns(".*"))
    return tmp_path


def simulate(root, *arguments):
    ran = balance_lab("--json", "--project", root, "simulate", *arguments)
    assert ran.code == 0, ran.err
    return ran


def test_the_matrix_is_the_same_on_any_number_of_cores_and_for_a_cell_alone(repository):
    one, two = (simulate(repository, "--runs", 1000, "--jobs", jobs) for jobs in (1, 2))
    assert one.out == two.out
    cells = one.document["cells"]
    assert [(cell["session_id"], cell["style"], cell["input_model"]) for cell in cells] == [
        (level, style, input_model)
        for level in "12345"
        for style in ("afk", "casual", "average", "pro")
        for input_model in ("mouse", "touch")
    ]
    assert simulate(repository, "--runs", 1000, *ONE_CELL).document["cells"] == [cells[19]]
