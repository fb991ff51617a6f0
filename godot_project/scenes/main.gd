extends Control
## The menu, and the way in and out of a battle.

const BATTLE_SCENE := preload("res://scenes/battle_view.tscn")

var _mode: ModeData
var _level: LevelData
var _view: BattleView

@onready var _menu: Control = %Menu
@onready var _result: Control = %Result


func _ready() -> void:
	var modes := ButtonGroup.new()
	for mode: ModeData in _load_all("res://data/modes"):
		var button := _add_button(%Modes, mode.title, func() -> void: _mode = mode)
		button.toggle_mode = true
		button.button_group = modes
		if mode.id == "campaign":
			button.button_pressed = true
			_mode = mode
	var levels := _load_all("res://data/levels")
	levels.sort_custom(func(a: LevelData, b: LevelData) -> bool: return a.id < b.id)
	for level: LevelData in levels:
		var button := _add_button(%Levels, "%d\n%s" % [level.id, level.title], _play.bind(level))
		button.custom_minimum_size.y = 110.0
	%Again.pressed.connect(func() -> void: _play(_level))
	%Back.pressed.connect(_show_menu)


func _play(level: LevelData) -> void:
	_show_menu()
	_menu.hide()
	_level = level
	_view = BATTLE_SCENE.instantiate()
	_view.battle = Battle.new(level, _mode)
	_view.finished.connect(_show_result)
	_view.abandoned.connect(_show_menu)
	%Stage.add_child(_view)


func _show_menu() -> void:
	if _view != null:
		_view.queue_free()
		_view = null
	_result.hide()
	_menu.show()


func _show_result() -> void:
	var battle := _view.battle
	%Verdict.text = "The fence held" if battle.won else "Overrun in wave %d" % (battle.wave + 1)
	%Score.text = "%d of 3 stars, %d kills, %d coins" % [battle.stars(), battle.kills, battle.pay()]
	_result.show()


func _add_button(row: Control, text: String, action: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.custom_minimum_size = Vector2(160.0, 52.0)
	button.pressed.connect(action)
	row.add_child(button)
	return button


func _load_all(folder: String) -> Array[Resource]:
	var found: Array[Resource] = []
	for file in ResourceLoader.list_directory(folder):
		found.append(load(folder.path_join(file)))
	return found
