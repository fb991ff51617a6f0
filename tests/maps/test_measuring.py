import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from balance_lab import gate, open_lab, report, simulate
from balance_lab.runners.base import Batch, Setup
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.map_range import map_picture
from balance_lab.workbench.drawing import result_html
from tests.cli.running import balance_lab
from tests.maps.checking import measures


@pytest.fixture(scope="module")
def lab(godot, tmp_path_factory):
    root = shutil.copytree(Path(__file__).parent / "game", tmp_path_factory.mktemp("maps") / "game")
    with open_lab(root, jobs=1) as opened:
        yield opened


def play(lab, level, **inputs):
    setup = Setup(level, "average", "mouse", {}, inputs=inputs)
    return lab.play(lab.data, Batch.of([(setup, np.array([1]))]))


def on_level(lab, level):
    lab.workspace.plan = replace(lab.plan, matrix=replace(lab.plan.matrix, levels=[level]))
    return replace(lab)


def test_every_metric_is_what_brute_force_finds(lab):
    rng, given, expected = np.random.default_rng(5), [], []
    for number in range(240):
        grid = rng.random(rng.integers(3, 13, 2)) < rng.uniform(0.5, 0.8)
        grid[0, 0] = grid[-1, -1] = True
        start, exit = (tuple(map(int, at[::-1])) for at in rng.permutation(np.argwhere(grid))[:2])
        rows = ["".join(".#"[not tile] for tile in row) for row in grid]
        given.append({"rows": rows, "start": start, "exit": exit, "diagonal": number % 2})
        expected.append(measures(grid, start, exit, number % 2))
    outcomes = play(lab, "given", maps=given)
    assert [one.metrics for one in outcomes.maps[0]] == list(map(pytest.approx, expected))
    assert sum(one.get("map_choke_points", 0) > 1 for one in expected) > 5
    assert outcomes.metrics["map_broken"] == [1]
    assert outcomes.metrics["map_loops"] == pytest.approx(
        np.mean([m["map_loops"] for m in expected])
    )


def test_rows_dictionaries_layers_and_grid_maps_read_alike(lab):
    first, *others = (map_picture(one) for one in play(lab, "forms").maps[0])
    assert [row.replace("*", ".") for row in first["rows"]][2:5] == ["#.#.#", "#...#", "##.##"]
    counted = {"map_path_length": 5, "map_loops": 1, "map_dead_ends": 1, "map_choke_points": 1}
    assert counted.items() <= first["metrics"].items()
    assert [one["origin"] for one in others] == [[0, 0], *[[-7, 3]] * 5]
    assert all({**one, "origin": [0, 0]} == first for one in others)


@pytest.mark.parametrize(
    ("source", "options", "fault"),
    [
        ('["..#."]', "{}", "1 of its 3 open tiles are cut off"),
        ('["..#."]', '{"start": Vector2i(0, 0), "exits": [Vector2i(1, 0)]}', ""),
        ('["..#."]', '{"start": Vector2i(0, 0), "items": [Vector2i(3, 0)]}', "cannot be reached"),
        ('["..#."]', '{"start": Vector2i(0, 0), "exits": [Vector2i(9, 9)]}', "not on open ground"),
        ('["..#."]', '{"start": Vector2i(0, 0), "exits": []}', "no exit"),
        ('["..#."]', '{"start": Vector2i(2, 0)}', "not on open ground"),
        ('["##"]', "{}", "no open ground"),
        ("[]", "{}", "empty"),
        ("null", "{}", "gave no map"),
    ],
)
def test_what_counts_as_broken(lab, source, options, fault):
    outcomes = play(lab, "typed", source=source, options=options)
    assert fault in outcomes.maps[0][0].fault
    assert outcomes.won[0] == (not fault) != outcomes.metrics["map_broken"][0]


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("[[0, 1]]", "{}", "cannot tell whether 1 is walkable"),
        ('["S.."]', "{}", 'cannot tell whether "S" is walkable'),
        ("[0, 1]", "{}", "flat array"),
        ('["."]', '{"exit": 1}', "'exit' is not one of its options"),
        ('["."]', '{"start": Vector2(8, 8)}', "local_to_map"),
        ('["."]', '{"exits": [Vector2i(0, 0)]}', "need a 'start'"),
        ("Vector2i(4, 4)", "{}", "a function of a cell"),
        ("{Vector2i(0, 0): true, Vector2i(9999, 9999): true}", "{}", "at most"),
        ("3.5", "{}", "not float"),
    ],
)
def test_what_cannot_be_read_breaks_the_run(lab, source, options, words):
    failure = play(lab, "typed", source=source, options=options).failures[0]
    assert words in failure.message and failure.file == "res://bot.gd"


@pytest.mark.parametrize("level", ["dug", "stuck"])
def test_a_fault_in_one_seed_of_a_hundred_is_caught_and_named(lab, level):
    (found,) = simulate(on_level(lab, level), runs=500)["maps"]
    planted = [str(seed) for seed in run_seeds(42, "signoff", level, 0, 500) if seed % 100 == 0]
    assert [one["run_seed"] for one in found["broken_maps"]] == planted != []
    assert len(found["points"]) == 500 - len(planted)


def test_a_broken_seed_is_shown_replayed_and_fails_the_gate(lab, tmp_path):
    where = ("--project", lab.plan.root, "--jobs", "1")
    shown = balance_lab("simulate", "--runs", "500", "--out", tmp_path, *where).out
    assert (
        "of 500 maps are broken" in shown and "Expressive range" in shown and "! cut off" in shown
    )
    assert "maps are broken" in report(tmp_path)["answer"]
    assert (tmp_path / "report.html").read_text().count('<figure class="tiles">') == 6

    result = gate(on_level(lab, "dug"))
    assert result_html(result).count('<figure class="tiles">') == 6  # in the workbench
    checks = {one["name"]: one["status"] for one in result["checks"]}
    assert (checks["repeatability"], checks["matrix"]) == ("passed", "passed")
    assert checks["maps"] == "failed"
    worst = next(one for one in result["maps"][0]["pictures"] if one["rank"] == "broken")
    replayed = balance_lab("--json", *shlex.split(worst["replay"])[1:], *where).document
    assert (replayed["run_seed"], replayed["maps"][0]["rows"]) == (worst["run_seed"], worst["rows"])


@pytest.mark.filterwarnings("ignore:all its runs ended")
def test_the_difference_is_jaccards_distance_between_pairs_of_runs(lab):
    same = simulate(on_level(lab, "same"), runs=40)
    assert same["cells"][0]["metrics"]["map_difference"]["max"] == 0
    assert [one["code"] for one in same["notices"]] == ["RUNS_ALIKE"]
    result = simulate(on_level(lab, "dug"), runs=2)
    first, second = (
        {(x, y) for y, row in enumerate(one["rows"]) for x, tile in enumerate(row) if tile != "#"}
        for one in result["maps"][0]["pictures"][:2]
    )
    measured = result["cells"][0]["metrics"]["map_difference"]
    assert measured["n"] == 1
    assert measured["mean"] == pytest.approx(len(first ^ second) / len(first | second))
