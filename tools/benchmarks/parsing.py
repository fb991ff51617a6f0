"""Parsing `.tres` text, against godot-parser and against ten times the size."""

import time
from collections.abc import Callable

import godot_parser

from balance_lab.formats.resource_text import parse_resource
from balance_lab.formats.terms import Source
from tools.benchmarks.figure import Figure

WAVES = 300


def level(waves: int) -> str:
    """A level as the editor saves one, without the Godot 4 syntax that godot-parser lacks."""
    lines = [
        '[gd_resource type="Resource" script_class="Level" format=3 uid="uid://b15u7wj7e64um"]',
        "",
        '[ext_resource type="Script" uid="uid://ot3vpdjdydq0" path="res://level.gd" id="1_l"]',
        '[ext_resource type="Script" uid="uid://66kl3nd4avjv" path="res://wave.gd" id="2_w"]',
    ]
    for index in range(waves):
        lines += [
            "",
            f'[sub_resource type="Resource" id="Resource_{index}"]',
            'script = ExtResource("2_w")',
            f'title = "Wave {index}"',
            f"count = {index % 17}",
            f"delay = {index / 8}",
            f"boss = {'true' if index % 5 == 0 else 'false'}",
            f"spawn = Vector2({index}, -12.5)",
            f"weights = [1, 2, {index}]",
            f'drops = {{\n"gem": 0.25,\n"gold": {index}\n}}',
        ]
    references = ", ".join(f'SubResource("Resource_{index}")' for index in range(waves))
    lines += ["", "[resource]", 'script = ExtResource("1_l")', f"waves = [{references}]", ""]
    return "\n".join(lines)


def _seconds(parse: Callable[[str], object], text: str, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        parse(text)
        times.append(time.process_time() - start)
    return min(times)


def _ours(text: str) -> object:
    return parse_resource(Source("res://level.tres", text))


def measure() -> list[Figure]:
    small, large = level(WAVES), level(10 * WAVES)
    ours, ours_large = _seconds(_ours, small, 9), _seconds(_ours, large, 5)
    theirs = _seconds(godot_parser.parse, small, 3)
    return [
        Figure(
            ".tres parsing against godot-parser",
            theirs / ours,
            at_least=20,
            detail=f"{len(small) / 1e3:.0f} kB in {ours * 1e3:.1f} ms against {theirs:.2f} s",
        ),
        Figure(
            ".tres parsing, time per byte at ten times the size",
            (ours_large / len(large)) / (ours / len(small)),
            at_most=1.5,
            detail=f"{len(large) / 1e3:.0f} kB in {ours_large * 1e3:.0f} ms",
        ),
    ]
