extends Control
## Tap for honey, and buy things that make more. The game is saved when its window closes.

const SAVE := "user://apiary.cfg"

@export var milestones: Array[MilestoneData] = []

var _apiary := Apiary.new()
var _buttons: Dictionary[GeneratorData, Button] = {}

@onready var _honey: Label = %Honey
@onready var _goal: Label = %Goal


func _ready() -> void:
	_load()
	%Tap.pressed.connect(_apiary.tap)
	for generator in Apiary.GENERATORS:
		var button := Button.new()
		button.custom_minimum_size.y = 48
		button.pressed.connect(_apiary.buy.bind(generator))
		%Shop.add_child(button)
		_buttons[generator] = button


func _process(delta: float) -> void:
	_apiary.advance(delta)
	_honey.text = "%d honey, and %.1f a second" % [_apiary.honey, _apiary.income]
	var ahead := milestones.filter(func(one: MilestoneData): return not _apiary.has_reached(one))
	_goal.text = "Next badge: %s" % ahead[0].title if ahead else "You have every badge."
	for generator in _buttons:
		var facts := [generator.title, _apiary.count_of(generator), _apiary.price(generator)]
		_buttons[generator].text = "%s (%d): %d honey" % facts
		_buttons[generator].disabled = _apiary.honey < _apiary.price(generator)


func _notification(what: int) -> void:
	if what == NOTIFICATION_WM_CLOSE_REQUEST:
		_save()


func _save() -> void:
	var file := ConfigFile.new()
	file.set_value("game", "honey", _apiary.honey)
	file.set_value("game", "earned", _apiary.earned)
	file.set_value("game", "closed_at", Time.get_unix_time_from_system())
	for generator in _apiary.owned:
		file.set_value("owned", generator.title, _apiary.owned[generator])
	file.save(SAVE)


func _load() -> void:
	var file := ConfigFile.new()
	if file.load(SAVE) != OK:
		return
	_apiary.honey = file.get_value("game", "honey")
	_apiary.earned = file.get_value("game", "earned")
	for generator in Apiary.GENERATORS:
		_apiary.owned[generator] = file.get_value("owned", generator.title, 0)
		_apiary.income += Apiary.output(generator.honey_per_second, _apiary.owned[generator])
	var away: float = Time.get_unix_time_from_system() - file.get_value("game", "closed_at")
	_apiary.return_after(maxf(away, 0.0))
