"""A game that overwrites its values in every way that we know of. Each is loaded as 1."""

from tests.formulas.support import resource


def scene(uses, *sections):
    """`uses` names the files that it refers to. Each has its name for an id."""
    kinds = {"gd": "Script", "tscn": "PackedScene", "tres": "Resource"}
    declared = [
        f'[ext_resource type="{kinds[name.rpartition(".")[2]]}" path="res://{name}" id="{name}"]'
        for name in uses.split()
    ]
    return "\n".join(["[gd_scene format=3]", *declared, *sections, ""])


def node(path, script="", *lines, heading='type="Node"'):
    parent, _, name = path.rpartition("/")
    place = 'name="Root"' if path == "." else f'name="{name}" parent="{parent or "."}"'
    scripted = [f'script = ExtResource("{script}")'] if script else []
    return "\n".join([f"[node {place} {heading}]", *scripted, *lines])


def instance(path, file, *lines):
    return node(path, "", *lines, heading=f'instance=ExtResource("{file}")')


def tracks(*paths, enabled="true"):
    return "\n".join(
        f'tracks/{n}/type = "value"\ntracks/{n}/enabled = {enabled}\n'
        f'tracks/{n}/path = NodePath("{path}")\ntracks/{n}/keys = {{"update": 1, "values": [2], '
        '"times": PackedFloat32Array(0), "transitions": PackedFloat32Array(1)}'
        for n, path in enumerate(paths)
    )


def animation(name, body):
    return (
        f'[sub_resource type="Animation" id="{name}"]\n{body}\n'
        f'[sub_resource type="AnimationLibrary" id="{name}s"]\n'
        f'_data = {{&"{name}": SubResource("{name}")}}'
    )


def player(path, *lines):
    return node(path, "", *lines, heading='type="AnimationPlayer"')


_ROUTES = """
    dollar unique onready exported node_path found first_child set set_deferred by_key argument
    passed deferred grouped call_group set_group by_parent by_owner sibling from_autoload absolute
    matched soon by_setter animated from_library reached_out by_late_setter
"""
ROUTES = _ROUTES.split()
SPARED = ["hurt", "other_arm", "late", "track_off", "same", "levelled", "untouched"]
SPARED += ["in_editor", "switched_off", "after_call", "after_value", "after_loop"]
UNIT = "\n".join(f"@export var v_{name} := 1" for name in (*ROUTES, *SPARED))

GAME = {
    "project.godot": """config_version=5
[application]
run/main_scene="res://level.tscn"
[autoload]
Game="*res://game.gd"
""",
    "game.gd": """extends Node
var ogre = preload("res://ogre.tres")
var gold = 1
var units = 1
static var tier = 1
static func _static_init():
	tier = 2
func _ready():
	get_tree().get_first_node_in_group("heroes").v_from_autoload = 2
	get_node("/root/Root/Unit").v_absolute = 2
func toughen(unit):
	unit.v_passed = 2
func ogre_power(level):
	return load("res://ogre.tres").hp * level
func ogre_pace(level):
	return load("res://ogre.tres").speed * level
""",
    "unit.gd": f"""extends Node
{UNIT}
@export var stats: Resource
var xp := 0
var rank := 0:
	set(value):
		rank = value
		v_by_setter = value
@export var reach := 1:
	set(value):
		reach = value
		await ready
		v_by_late_setter = value
const CHEATS = false
func _ready():
	if Engine.is_editor_hint() and is_inside_tree():
		v_in_editor = 2
	if CHEATS:
		v_switched_off = 2
	after_call()
	after_value()
	after_loop()
	perk("matched")
	gain(0)
	v_same = v_same
	tune.call_deferred()
	await get_tree().process_frame
	v_soon = 2
	await get_tree().create_timer(60).timeout
	v_late = 2
func after_call():
	await after_value()
	v_after_call = 2
func after_value():
	var _other = await child_exiting_tree
	v_after_value = 2
func after_loop():
	for wave in 3:
		await renamed
	v_after_loop = 2
func perk(name):
	match name:
		"matched":
			v_matched = 2
		"other":
			v_other_arm = 2
func gain(more):
	xp += more
	if xp > 10:
		v_levelled += 1
func hurt(damage):
	v_hurt -= damage
	gain(1)
func tune():
	v_deferred = 2
func configure(value):
	v_argument = value
func rally(value):
	v_call_group = value
""",
    "level.gd": """extends Node
const TABLE = {"v_by_key": 2}
const SHOT = preload("res://shot.tscn")
@export var chosen: Node
@export var chosen_path: NodePath
@onready var unit = $Unit
func _ready():
	$Unit.v_dollar = 2
	%Unit.v_unique = 2
	unit.v_onready = 2
	chosen.v_exported = 2
	get_node(chosen_path).v_node_path = 2
	find_child("Un*").v_found = 2
	get_child(0).v_first_child = 2
	unit.set("v_set", 2)
	unit.set_deferred(&"v_set_deferred", 2)
	for key in TABLE:
		unit.set(key, TABLE[key])
	unit.configure(2)
	unit.rank = 2
	unit.stats.hp = 2
	Game.toughen(unit)
	Game.gold = 2
	Game.ogre.hp = 2
	for one in get_tree().get_nodes_in_group("heroes"):
		one.v_grouped = 2
	get_tree().call_group("heroes", "rally", 2)
	get_tree().set_group("heroes", "v_set_group", 2)
	$Clock.start(2.0)
func _process(_delta):
	if not has_node("Shot"):
		var shot = SHOT.instantiate()
		shot.name = "Shot"
		shot.aim(2)
		add_child(shot)
""",
    "helper.gd": """extends Node
func _ready():
	get_parent().v_by_parent = 2
	owner.get_node("Unit").v_by_owner = 2
	$"../../Unit".v_sibling = 2
""",
    "shot.gd": """extends Node
@export var damage := 1
@export var speed := 1
func aim(power):
	damage = power
""",
    "nest.gd": """extends Node
@export var count := 1
@export var size := 1
@export var depth := 1
@export var most := 1
var left = most
""",
    "stats.gd": "extends Resource\n@export var hp := 1\n@export var speed := 1\n",
    "hero.tres": resource("stats.gd", ""),
    "ogre.tres": resource("stats.gd", ""),
    "moves.tres": '[gd_resource type="AnimationLibrary" format=3]\n'
    f'[sub_resource type="Animation" id="lunge"]\n{tracks("%Unit:v_from_library")}\n'
    '[resource]\n_data = {&"lunge": SubResource("lunge")}\n',
    "shot.tscn": scene("shot.gd", node(".", "shot.gd")),
    "nest.tscn": scene("nest.gd", node(".", "nest.gd", "count = 1", "most = 2")),
    "den.tscn": scene("nest.tscn", instance(".", "nest.tscn", "size = 2")),
    "aura.tscn": scene(
        "",
        animation("glow", tracks("..:v_reached_out")),
        node("."),
        player("Player", 'libraries = {"": SubResource("glows")}', 'autoplay = "glow"'),
    ),
    "level.tscn": scene(
        "level.gd unit.gd helper.gd probe.gd hero.tres moves.tres nest.tscn den.tscn aura.tscn",
        animation("swing", tracks("Unit:v_animated")),
        animation("idle", tracks("Unit:v_track_off", enabled="false")),
        node(
            ".",
            "level.gd",
            'chosen = NodePath("Unit")',
            'chosen_path = NodePath("Unit")',
            heading='type="Node" node_paths=PackedStringArray("chosen")',
        ),
        node(
            "Unit",
            "unit.gd",
            "unique_name_in_owner = true",
            "reach = 2",
            'stats = ExtResource("hero.tres")',
            heading='type="Node" groups=["heroes"]',
        ),
        node("Unit/Helper", "helper.gd"),
        instance("Unit/Aura", "aura.tscn"),
        node("Other", "unit.gd"),
        node("Clock", heading='type="Timer"'),
        player("Swing", 'libraries/ = SubResource("swings")', 'autoplay = &"swing"'),
        player("Idle", 'libraries/ = SubResource("idles")', 'autoplay = &"idle"'),
        player("Moves", 'libraries/more = ExtResource("moves.tres")', 'autoplay = &"more/lunge"'),
        instance("Nest", "nest.tscn", "count = 2", "size = 2", "depth = 2"),
        instance("Den", "den.tscn", "count = 2"),
        node("Probe", "probe.gd"),
    ),
}

# Each address, beside how the running game reads the value that it stands for.
READ = {
    **{f"level.tscn::Unit:v_{name}": f'at("Unit").v_{name}' for name in (*ROUTES, *SPARED)},
    **{f"level.tscn::Other:v_{name}": f'at("Other").v_{name}' for name in ROUTES},
    "level.tscn::Clock:wait_time": 'at("Clock").wait_time',
    "level.tscn::Unit:stats.hp": 'at("Unit").stats.hp',
    "hero.tres::hp": 'at("Unit").stats.hp',
    "hero.tres::speed": 'at("Unit").stats.speed',
    "ogre.tres::hp": "Game.ogre.hp",
    "game.gd::gold": "Game.gold",
    "game.gd::tier": "Game.tier",
    "game.gd::units": "Game.units",
    "unit.gd::v_matched": 'at("Other").v_matched',
    "unit.gd::v_dollar": 'at("Other").v_dollar',
    **{
        f"{holder}{name}": f'at("Shot").{name}'
        for holder in ("shot.tscn::.:", "shot.gd::")
        for name in ("damage", "speed")
    },
    **{
        f"{holder}{name}": f'at("Den").{name}'
        for holder in ("nest.tscn::.:", "nest.gd::")
        for name in ("count", "size", "depth")
    },
    "nest.gd::most": 'at("Den").left',
}
GAME["probe.gd"] = f"""extends Node
func at(path):
	return get_parent().get_node(path)
func _process(_delta):
	var held = [{", ".join(READ.values())}]
	FileAccess.open("res://held.json", FileAccess.WRITE).store_string(JSON.stringify(held))
"""
