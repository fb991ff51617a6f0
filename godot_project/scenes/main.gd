extends Control
## The menu with its shop, and the way in and out of a battle.

const BATTLE_SCENE := preload("res://scenes/battle_view.tscn")

@export var save_path := "user://progress.cfg"

var progress: Progress

var _levels := _load_all("res://data/levels")
var _items := _load_all("res://data/shop")
var _mode: ModeData
var _level: LevelData
var _view: BattleView

@onready var _menu: Control = %Menu
@onready var _result: Control = %Result


func _ready() -> void:
	progress = Progress.read(save_path)
	var modes := ButtonGroup.new()
	for mode: ModeData in _load_all("res://data/modes"):
		var button := _add_button(%Modes, mode.title, _choose.bind(mode))
		button.toggle_mode = true
		button.button_group = modes
		if mode.id == "campaign":
			button.button_pressed = true
			_mode = mode
	_levels.sort_custom(func(a: LevelData, b: LevelData) -> bool: return a.id < b.id)
	for level: LevelData in _levels:
		_add_button(%Levels, level.title, _play.bind(level)).custom_minimum_size.y = 110.0
	for item: ShopItem in _items:
		_add_button(%Shop, item.title, _buy.bind(item)).custom_minimum_size.x = 200.0
	%Again.pressed.connect(func() -> void: _play(_level))
	%Back.pressed.connect(_show_menu)
	_refresh()


func _choose(mode: ModeData) -> void:
	_mode = mode
	_refresh()


func _buy(item: ShopItem) -> void:
	progress.buy(item)
	progress.write(save_path)
	_refresh()


func _refresh() -> void:
	%Coins.text = "%d coins" % progress.coins
	for index in _levels.size():
		var level: LevelData = _levels[index]
		var button: Button = %Levels.get_child(index)
		button.disabled = not progress.can_play(level, index, _mode)
		button.text = "%d\n%s\n%d of 3 stars" % [level.id, level.title, progress.stars.get(level.id, 0)]
	for index in _items.size():
		var item: ShopItem = _items[index]
		var button: Button = %Shop.get_child(index)
		var rank := progress.rank_of(item)
		var offer := "%d coins" % Progress.price(item.cost, rank)
		if rank >= item.ranks:
			offer = "sold out"
		elif progress.stars.size() < item.unlock_after:
			offer = "after level %d" % item.unlock_after
		button.disabled = not progress.can_buy(item)
		button.text = "%s %d/%d\n%s" % [item.title, rank, item.ranks, offer]


func _play(level: LevelData) -> void:
	_show_menu()
	_menu.hide()
	_level = level
	_view = BATTLE_SCENE.instantiate()
	_view.battle = Battle.new(level, _mode, progress.loadout(_items))
	_view.finished.connect(_show_result)
	_view.abandoned.connect(_show_menu)
	%Stage.add_child(_view)


func _show_menu() -> void:
	if _view != null:
		_view.queue_free()
		_view = null
	_refresh()
	_result.hide()
	_menu.show()


func _show_result() -> void:
	var battle := _view.battle
	var paid := progress.record(battle)
	progress.write(save_path)
	%Verdict.text = "The fence held" if battle.won else "Overrun in wave %d" % (battle.wave + 1)
	%Score.text = "%d of 3 stars, %d kills, %d coins" % [battle.stars(), battle.kills, paid]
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
