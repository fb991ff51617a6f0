"""The add-on's generators in Godot: the time for a map, and for ten times its tiles."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from balance_lab.bundled import maps_addon_files
from balance_lab.files import create_all
from balance_lab.godot import find_godot, private_environment
from balance_lab.plan.dungeons import MAP_KINDS
from tools.benchmarks.figure import Figure

SMALL, LARGE = 64, 204  # 10.16 times the tiles, and a multiple of a piece of `wfc`
MAPS = {SMALL: 200, LARGE: 20}


def _cpu_seconds(game: Path, *arguments: object) -> float:
    command = [find_godot().path, "--headless", "--path", game, *map(str, arguments)]
    environment, before = private_environment(game.parent / "home"), sum(os.times()[2:4])
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=600)
    return sum(os.times()[2:4]) - before


def measure() -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        game = Path(scratch, "game")
        create_all(game, {**maps_addon_files(), "project.godot": b"config_version=5\n"}, "")
        shutil.copy(Path(__file__).with_suffix(".gd"), game)
        _cpu_seconds(game, "--import")
        for kind in MAP_KINDS:
            script = ("--script", "maps.gd", "--", kind)
            start = _cpu_seconds(game, *script, SMALL, 0)
            small, large = (
                1e3 * (_cpu_seconds(game, *script, side, count) - start) / count
                for side, count in MAPS.items()
            )
            detail = f"{small:.1f} ms for {SMALL} x {SMALL}, {large:.0f} ms for {LARGE} x {LARGE}"
            name = f"{kind}, time at ten times the tiles"
            figures.append(Figure(name, large / small, at_most=15, detail=detail))
    return figures
