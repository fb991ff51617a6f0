"""A two-level game whose chance of a win is a known function of its files."""

from tests.matrix.scripted import ScriptedRunner

SCRIPT = """extends Resource
enum Kind { RAT, BAT }
@export_range(0.1, 3.0, 0.01) var hp := 1.0
@export_range(10, 200, 5) var wall := 100
@export var count := 3
@export var paint := 4
@export var kind := Kind.RAT
@export var title := "one"
var doubled := 2 * 3
"""
LEVEL = """[gd_resource type="Resource" format=3]

[ext_resource type="Script" path="res://level.gd" id="1"]
[ext_resource type="Resource" path="res://gun.tres" id="2"]

[resource]
script = ExtResource("1")
hp = {hp}
metadata/gun = ExtResource("2")
"""
GUN = '[gd_resource type="Resource" format=3]\n\n[resource]\nmetadata/damage = 8\n'
PLAN = """[runner]
model = "scripted"
[catalog.levels]
from = "levels/*.tres"
[params]
from = "rules.json"
[matrix]
styles = ["average"]
inputs = ["mouse"]
default_bands = false
"""
BAND = '[[target]]\nmetric = "win_rate"\nband = [0.55, 0.7]\n'
HP = '[knob.hp]\naddress = "levels/{level}.tres::hp"\nrange = [0.2, 2.0]\n'
WALL = '[knob.wall]\naddress = "levels/{level}.tres::wall"\nrange = [50, 150]\n'
HELP = '[knob.help]\naddress = "rules.json::help"\nrange = [-0.3, 0.3]\nstep = 0.01\n'


def files(plan, first=1.0, second=1.0):
    return {
        "project.godot": "config_version=5\n",
        "level.gd": SCRIPT,
        "gun.tres": GUN,
        "levels/1.tres": LEVEL.format(hp=first),
        "levels/2.tres": LEVEL.format(hp=second),
        "rules.json": '{"help": 0.0, "salt": 0, "lives": 3}\n',
        "balance_lab.toml": PLAN + plan,
    }


def chance(game):
    """62% as the files start, and in the band for an `hp` of 0.84 to 1.14."""
    return 0.62 - 0.5 * (game["hp"] - 1) + 0.002 * (game["wall"] - 100) + game["help"]


def usual(game, setup, luck):
    return {
        "won": luck(f"win {game['salt']}") < chance(game),
        "time": 60 * game["hp"] + 20 * luck(f"time {game['salt']}"),
        "currency": game["wall"] * luck(f"pay {game['salt']}"),
    }


class ToyRunner(ScriptedRunner):
    """`rules(game, setup, luck)`, where `game` has the level's fields and the parameters."""

    def __init__(self, rules):
        super().__init__(lambda setup, luck: rules(self._game(setup.level), setup, luck))
        self.seeds = []

    def _game(self, level):
        fields = {**self.data.params, **self.data.catalogs["levels"][level].children}
        return {name: getattr(field, "value", None) for name, field in fields.items()}

    def play(self, data, batch, on_progress=None):
        self.data = data
        self.seeds.append(batch.seeds)
        return super().play(data, batch, on_progress)

    def fingerprint(self, data):
        return "toy"
