"""The streams and the player draw the same in GDScript as in a kernel."""

import json
import re
import struct
import subprocess

import pytest

from balance_lab.formulas.runtime import rng
from balance_lab.runners.seeds import run_seeds, stream_seed
from tests.kernel.support import CASUAL_ON_TOUCH, batch, game_data, runner_for

DRAWS = [
    "player.reaction()",
    "player.pickup_reaction()",
    "float(player.misses_pickup())",
    "player.tap_interval()",
    "float(player.tap_lands())",
    "float(player.blunders())",
    "player.drag_time(3.0)",
    "float(player.away(time))",
    "dice.randf()",
    "dice.randf_range(0.85, 1.15)",
    "dice.randfn(100.0, 7.3)",
    "dice.randi_range(-3, 1000)",
]
FIELDS = "\n".join(f"    sum{n}: float = metric()" for n in range(len(DRAWS)))
MODEL = f"""
class Game(Data): pass
class Trial(Run):
    time: float
    dice: Stream
{FIELDS}
@kernel
def start(game, run): pass
@kernel
def step(game, run):
    run.time += 3.0
    player, dice, time = run.player, run.dice, run.time
    {"; ".join(f"run.sum{n} += {draw}" for n, draw in enumerate(DRAWS))}
    if time >= 300.0: run.finish(True)
MODEL = Model(Game, Trial, start=start, step=step)
"""
SCRIPT = """extends SceneTree
func _init():
	for run_seed in {seeds}:
		var streams = load("res://streams.gd").new(run_seed)
		var player = load("res://player.gd").new({figures}, streams)
		var dice = streams.stream("dice")
		var sums = PackedFloat64Array()
		sums.resize({count})
		for step in 100:
			var time = 3.0 * (step + 1)
			{draws}
		sums.append(float(player.interrupted_near(300.0)))
		sums.append(player.interruptions)
		print("sums ", sums.to_byte_array().hex_encode())
	quit()
"""


@pytest.mark.parametrize("pauses", [0, 1])
def test_gdscript_draws_what_the_kernel_draws(godot, repository, write_files, pauses):
    figures = {**CASUAL_ON_TOUCH, "pauses": pauses}
    rows = batch(100, player=figures)
    script = SCRIPT.format(
        seeds=rows.seeds.tolist(),
        figures=json.dumps(figures),
        count=len(DRAWS),
        draws="; ".join(f"sums[{n}] += {draw}" for n, draw in enumerate(DRAWS)),
    )
    shipped = (repository / "balance_lab/runners/gdscript").glob("*.gd")
    files = {file.name: file.read_bytes() for file in shipped}
    folder = write_files({**files, "project.godot": "config_version=5\n", "main.gd": script})
    command = [godot, "--headless", "--path", folder, "--quit-after", "1", "-s", "main.gd"]
    printed = subprocess.check_output(command, text=True, timeout=120)
    engine = [
        struct.unpack(f"<{len(DRAWS) + 2}d", bytes.fromhex(line))
        for line in re.findall(r"sums (\w+)", printed)
    ]
    metrics = runner_for(folder, MODEL).play(game_data(), rows).metrics
    names = [*(f"sum{n}" for n in range(len(DRAWS))), "ended_interrupted", "interruptions"]
    assert len(engine) == 100
    for name, expected in zip(names, zip(*engine, strict=True), strict=True):
        assert metrics[name].tolist() == pytest.approx(expected, rel=1e-7), name


def test_the_player_has_the_figures_that_it_was_given(tmp_path):
    metrics = runner_for(tmp_path, MODEL).play(game_data(), batch(4000)).metrics
    away_share = 15 / (15 + 60 / 0.2)
    expected = [1.1 * 1.1 + 0.15 + 0.22 * 1.4, 1.6 * 1.1 + 0.15, 0.22, 1 / 5, 0.94, 0.25, 4.0]
    means = [metrics[f"sum{n}"].mean() / 100 for n in range(8)]
    assert means[:7] == pytest.approx(expected, rel=0.01)
    assert means[7] == pytest.approx(away_share, rel=0.08)


def test_the_documented_vectors_hold(repository):
    page = (repository / "docs/statistics.md").read_text(encoding="utf-8")
    vectors = re.findall(
        r"\| (-?\d+) \| (\w+) \| (\S+) \| (\d+) \| (\S+) \| (\S+) \| (\d+) \|", page
    )
    assert len(vectors) == 3
    for seed, phase, level, run, run_seed, spawns, first in vectors:
        assert run_seeds(int(seed), phase, level, int(run), int(run) + 1)[0] == int(run_seed)
        assert stream_seed(int(run_seed), "spawns") == int(spawns)
        assert rng.randi(rng.Generator(int(spawns))) == int(first)
