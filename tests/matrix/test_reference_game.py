"""The main job, on a copy of the reference game."""

import re
import shutil

import pytest

from balance_lab.runners.kernel import compiling
from tests.cli.running import balance_lab

pytestmark = pytest.mark.slow  # compiles a whole model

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


@pytest.mark.parametrize(
    ("file", "pattern", "replacement"),
    [
        ("data/levels/level_3.tres", r"hp_scale = [\d.]+", "hp_scale = 2.5"),
        ("rules/battle.gd", r"(var growth.* 1\.0 \+ \()[\d.]+", r"\g<1>0.75"),
    ],
)
def test_a_number_changes_the_hash_and_the_result_and_compiles_nothing(
    copy, monkeypatch, file, pattern, replacement
):
    before = simulate(copy, *ONE_CELL).document
    path = copy / "godot_project" / file
    text, edits = re.subn(pattern, replacement, path.read_text("utf-8"))
    assert edits == 1
    path.write_text(text, "utf-8")
    monkeypatch.setattr(compiling, "_compile", lambda *_: pytest.fail("it compiled again"))
    after = simulate(copy, *ONE_CELL).document
    assert after["game_data_hash"] != before["game_data_hash"]
    assert after["cells"][0]["win_rate_ci_high"] < before["cells"][0]["win_rate_ci_low"]


def test_comments_and_crlf_change_nothing(copy):
    before = simulate(copy, *ONE_CELL).out
    for pattern, comment in (("*.gd", b"# a remark\n"), ("*.tres", b"; a remark\n")):
        for path in copy.rglob(pattern):
            remarked = path.read_bytes().replace(b"\n", b"\n" + comment, 1)
            path.write_bytes(remarked.replace(b"\n", b"\r\n"))
    assert simulate(copy, *ONE_CELL).out == before
