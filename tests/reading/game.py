"""A small game that keeps numbers in every place and every style that we know of."""


def resource(script, body="", *externals, inner=""):
    lines = [f'[ext_resource type="Script" path="res://{script}" id="s"]', *externals]
    head = '[gd_resource type="Resource" format=3]\n\n' + "\n".join(lines)
    return f'{head}\n\n{inner}[resource]\nscript = ExtResource("s")\n{body}'


def scene(body, *externals):
    return "[gd_scene format=3]\n\n" + "".join(f"{line}\n" for line in externals) + f"\n{body}"


def external(path, name):
    kind = {"gd": "Script", "tscn": "PackedScene"}.get(path.rpartition(".")[2], "Resource")
    return f'[ext_resource type="{kind}" path="res://{path}" id="{name}"]'


UNIT = """extends Resource
enum Kind { MELEE, RANGED = 4, MAGIC }
const SPARE := 3
@export var id: StringName = &"unit"
@export var title := "Unit"
@export_range(1, 500) var hp: int = 10
@export var speed: float = 1.5
@export var flying := false
@export var kind := Kind.MELEE
@export var loose = 1
@export var push := Vector2(0.1, 2)
@export var area := Rect2(0, 0, 8, 8)
@export var costs: Array[int] = [5, 10]
@export var odds := PackedFloat32Array([0.25, 0.1])
@export var drops := {"gold": 3, "odd.key": [1.5], 7: 2}
@export var größe := 1.0
var hidden := 6


func health_at(level: int) -> int:
\treturn hp * level
"""

ACTOR = """extends Node2D
@export var hp := 20
@export var speed := 90.0
@export var stats: Resource
@export var spread: Array[float] = [0.5]
@export var extras: Array[Resource] = [preload("res://rat.tres")]
"""

RULES = """extends RefCounted
enum Tier { LOW, HIGH }
const BASE := 40 # a comment with 41
const RATE = -0.5
const BOSS := BASE * 12
const TOWERS := {
\t"gatling": {"cost": 50, "range": 120.0, "name": "Gatling é"},
\t"laser": {"cost": 75, "range": 1e2, "name": "Laser"},
}
const STEPS: Array[int] = [1, 3, 9]
const ORIGIN := Vector2(3, 4.5)
var lives := 3
var pace: float = 2


func damage(attack: int, armor: int) -> int:
\tvar raw = attack * 2 - armor
\treturn maxi(raw, 1)
"""

FILES = {
    "project.godot": "config_version=5\n",
    "unit.gd": UNIT,
    "actor.gd": ACTOR,
    "rules.gd": RULES,
    "level.gd": "extends Resource\n@export var units: Array[Resource]\n@export var curve: Curve\n",
    "rat.tres": resource("unit.gd"),
    "wolf.tres": resource(
        "unit.gd",
        'id = &"wolf"\ntitle = "Wölf \\"x\\"\nof two lines"\nhp = 22 ; was 20\nspeed = 3\n'
        "push = Vector2(4, -0.5)\ncosts = Array[int]([1, 2, 3])\n"
        'odds = PackedFloat32Array(0.5, 1)\ndrops = {\n"gem": 1,\n2: 0.5\n}',
    ),
    "bat.tres": resource("unit.gd", "flying = true\n").replace("\n", "\r\n"),
    "level.tres": resource(
        "level.gd",
        'units = Array[Resource]([SubResource("a"), ExtResource("w"), null])\n'
        'curve = SubResource("c")\n',
        external("unit.gd", "u"),
        external("wolf.tres", "w"),
        inner='[sub_resource type="Resource" id="a"]\nscript = ExtResource("u")\nhp = 12\n\n'
        '[sub_resource type="Curve" id="c"]\n'
        "_data = [Vector2(0, 0.1), 0.0, 1.0, 0, 0, Vector2(1, 0.9), 0.5, 0.0, 0, 0]\n"
        "point_count = 2\n\n",
    ),
    "soldier.tscn": scene(
        '[sub_resource type="Resource" id="own"]\nscript = ExtResource("u")\nhp = 33\n\n'
        '[sub_resource type="CircleShape2D" id="reach"]\nradius = 12.3\n\n'
        '[node name="Soldier" type="Node2D"]\nscript = ExtResource("a")\nhp = 30\n'
        'stats = SubResource("own")\nspread = Array[float]([-0.1, 0.1])\n\n'
        '[node name="Left Arm" type="Node2D" parent="."]\nposition = Vector2(3, 4)\n\n'
        '[node name="Gun" type="Node2D" parent="Left Arm"]\nscript = ExtResource("a")\n\n'
        '[node name="Reach" type="CollisionShape2D" parent="."]\nshape = SubResource("reach")\n\n'
        '[node name="Timer" type="Timer" parent="."]\nwait_time = 0.4\n\n'
        '[node name="Idle" type="Timer" parent="."]\n\n'
        '[connection signal="timeout" from="Timer" to="." method="queue_redraw"]\n',
        external("actor.gd", "a"),
        external("unit.gd", "u"),
    ),
    "sniper.tscn": scene(
        '[node name="Sniper" instance=ExtResource("b")]\nspeed = 60.0\n',
        external("soldier.tscn", "b"),
    ).replace("\n", "\r\n"),
    "squad.tscn": scene(
        '[node name="Squad" type="Node2D"]\n\n'
        '[node name="A" parent="." instance=ExtResource("b")]\n\n'
        '[node name="B" parent="." instance=ExtResource("n")]\nhp = 45',
        external("soldier.tscn", "b"),
        external("sniper.tscn", "n"),
    ),
    "trap.tscn": scene(
        '[sub_resource type="GDScript" id="code"]\nscript/source = "extends Node\n'
        'const NAME := \\"spikes\\"\nconst BASE := 4\n@export var damage := BASE * 2\n"\n\n'
        '[node name="Trap" type="Node"]\nscript = SubResource("code")\n'
    ),
    "waves.json": '{"waves": [\r\n  {"count": 3, "gap": 0.5, "boss": false, "name": "é"},\r\n'
    '  {"count": 8, "gap": 1e-1, "boss": true, "name": "b"}], "a.b": -2}',
    "items.csv": 'id,damage,weight,rare,note\r\nsword,10,2.5,FALSE,"sharp, long"\r\n'
    'axe,"14",4,TRUE,heavy\r\n',
    "perks.tsv": "id\tbonus\nswift\t0.15\nstrong\t0.3",
}
