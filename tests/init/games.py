"""Three small games, each with its own way to start, to end and to choose a level."""

import json


def scene(root, kind, script=None, *more):
    lines = ["[gd_scene format=3]"]
    if script:
        lines.append(f'[ext_resource type="Script" path="res://{script}" id="1"]')
    lines.append(f'[node name="{root}" type="{kind}"]')
    if script:
        lines.append('script = ExtResource("1")')
    return "\n".join([*lines, *more, ""])


def button(name, text=""):
    size = "custom_minimum_size = Vector2(200, 80)"
    return f'[node name="{name}" type="Button" parent="."]\n{size}\ntext = "{text or name}"'


def pressed(name, method):
    return f'[connection signal="pressed" from="{name}" to="." method="{method}"]'


def project(main, *more):
    return "\n".join(
        ["config_version=5", "[application]", f'run/main_scene="res://{main}"', *more, ""]
    )


# Two menus, a function of an autoload that takes a table's index, and an end that is only a method.
# Each of three bouts is won at the stage's odds, whatever the player does, and all must be.
ODDS = {"yard": 0.9, "pit": 0.6}
BOUTS = {
    "project.godot": project("title.tscn", "[autoload]", 'Session="*res://session.gd"'),
    "session.gd": f"""extends Node
const STAGES := {json.dumps([{"name": name, "odds": odds} for name, odds in ODDS.items()])}
var stage_index := 0
var odds := 0.0
func start_stage(index: int) -> void:
	stage_index = index
	odds = STAGES[stage_index].odds
	get_tree().change_scene_to_file("res://ring.tscn")
""",
    "title.tscn": scene(
        "Title",
        "VBoxContainer",
        "title.gd",
        button("Quit"),
        button("Go", "New game"),
        pressed("Go", "_go"),
        pressed("Quit", "_quit"),
    ),
    "title.gd": """extends Control
func _go():
	Session.start_stage(0)
func _quit():
	get_tree().quit()
""",
    "ring.tscn": scene("Ring", "VBoxContainer", "ring.gd", *map(button, ["Jab", "Hook", "Towel"])),
    "ring.gd": """extends Control
signal round_won
signal finished
const MAX_ROUNDS := 3
var rounds := 0
var foe_dead := false
func _ready():
	$Jab.pressed.connect(_strike)
	$Hook.pressed.connect(_strike)
	$Towel.pressed.connect(func(): get_tree().change_scene_to_file("res://title.tscn"))
func _strike():
	finished.emit()
	foe_dead = randf() < Session.odds
	if not foe_dead:
		finish_match(false)
		return
	rounds += 1
	round_won.emit()
	if rounds == MAX_ROUNDS:
		finish_match(true)
func finish_match(won: bool):
	print(won)
	get_tree().change_scene_to_file("res://title.tscn")
""",
}

# Levels that are scenes, a polled action, and ends that are changes of scene.
_COURSE = """extends Node2D
@export var length := 100.0
@export var next := "res://you_win.tscn"
var distance := 0.0
var left := randf_range(1.5, 6.0)
func _physics_process(delta):
	distance += 100.0 * delta * Input.get_axis("back", "ahead")
	left -= delta
	if Input.is_action_just_pressed("leave"):
		get_tree().quit()
	if distance >= length:
		get_tree().change_scene_to_file(next)
	elif left < 0.0:
		get_tree().change_scene_to_file("res://game_over.tscn")
"""
_ACTIONS = [
    f'{name}={{\n"deadzone": 0.5,\n"events": [Object(InputEventKey,"keycode":{65 + at})]\n}}'
    for at, name in enumerate(["back", "ahead", "leave"])
]
DASH = {
    "project.godot": project("start_menu.tscn", "[input]", *_ACTIONS),
    "start_menu.tscn": scene(
        "Menu", "Control", "menu.gd", button("Play"), pressed("Play", "_play")
    ),
    "menu.gd": """extends Control
func _play():
	get_tree().change_scene_to_file("res://level_1.tscn")
""",
    "course.gd": _COURSE,
    "level_1.tscn": scene(
        "One", "Node2D", "course.gd", "length = 40.0", 'next = "res://level_2.tscn"'
    ),
    "level_2.tscn": scene("Two", "Node2D", "course.gd", "length = 200.0"),
    "you_win.tscn": scene("End", "Control"),
    "game_over.tscn": scene("End", "Control"),
}

# No menu, levels in files that the main scene holds, rules in an object with a signal, buttons that
# are made in code, and a generator with no seed. The safe door opens at the level's odds.
DOORS = {"cellar": 0.8, "tower": 0.4}
VAULT = {
    "project.godot": project("vault.tscn"),
    "vault.tscn": scene("Vault", "HBoxContainer", "vault.gd"),
    "level.gd": "class_name Level\nextends Resource\n@export var chance := 0.5\n",
    **{
        f"levels/{name}.tres": '[gd_resource type="Resource" format=3]\n'
        '[ext_resource type="Script" path="res://level.gd" id="1"]\n'
        f'[resource]\nscript = ExtResource("1")\nchance = {chance}\n'
        for name, chance in DOORS.items()
    },
    "heist.gd": """class_name Heist
extends RefCounted
signal battle_over(victory: bool)
var dice := RandomNumberGenerator.new()
func open(chance: float):
	dice.randomize()
	battle_over.emit(dice.randf() < chance)
""",
    "vault.gd": """extends Control
@export var level: Level = preload("res://levels/cellar.tres")
var heist := Heist.new()
func _ready():
	for text in ["Safe door", "Trapped door", "Quit"]:
		var button := Button.new()
		button.text = text
		button.pressed.connect(_choose.bind(text))
		add_child(button)
func _choose(text):
	if text == "Quit":
		get_tree().quit()
	heist.open(level.chance if text == "Safe door" else 0.0)
""",
}
