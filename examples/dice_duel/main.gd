extends Control

const OPPONENTS: Array[String] = ["bandit", "knight", "ogre"]

var _beaten := 0
var _duel: Duel

@onready var _status: Label = $Rows/Status
@onready var _dice: Array[Button] = [$Rows/Left, $Rows/Right]


func _ready() -> void:
	for index in _dice.size():
		_dice[index].pressed.connect(_on_die_pressed.bind(index))
	_begin("Choose a die.")


func _begin(news: String) -> void:
	var level: Level = load("res://levels/%s.tres" % OPPONENTS[_beaten])
	_duel = Duel.new(level, RandomNumberGenerator.new())
	_show(news)


func _on_die_pressed(index: int) -> void:
	_duel.strike(_duel.rolled[index])
	if not _duel.is_over():
		_show("Choose a die.")
	elif _duel.hero_hp > 0:
		_beaten = (_beaten + 1) % OPPONENTS.size()
		_begin("You won. Here comes the next.")
	else:
		_begin("You lost. Try again.")


func _show(news: String) -> void:
	_status.text = (
		"%s\nYou: %d    %s: %d" % [news, _duel.hero_hp, OPPONENTS[_beaten], _duel.enemy_hp]
	)
	for index in _dice.size():
		_dice[index].text = "Strike with the %d" % _duel.rolled[index]
