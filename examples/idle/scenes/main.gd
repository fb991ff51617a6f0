extends Control
## Tap for honey, and buy things that make more. The game is saved when its window closes.

const SAVE := "user://apiary.cfg"
const KEPT := ["wax", "jelly", "earned", "badges", "owned"]

@export var milestones: Array[MilestoneData] = []

var _keeper := Keeper.new()
var _apiary := _keeper.new_season()
var _badge: MilestoneData
var _buttons: Dictionary[GeneratorData, Button] = {}
var _items: Dictionary[String, Button] = {}
var _swarm: Button

@onready var _honey: Label = %Honey
@onready var _goal: Label = %Goal


func _ready() -> void:
	_load()
	_choose_badge()
	%Tap.pressed.connect(func(): _apiary.tap())
	for generator in Apiary.GENERATORS:
		_buttons[generator] = _button(%Shop, func(): _apiary.buy(generator))
	var workshop := HFlowContainer.new()
	%Shop.add_child(workshop)
	for item: String in Keeper.items():
		_items[item] = _button(workshop, _on_item.bind(item))
	_swarm = _button(workshop, _on_swarm)


func _process(delta: float) -> void:
	_apiary.advance(delta)
	if _apiary.has_reached(_badge):
		_keeper.win(_badge)
		_next_season()
	_honey.text = "%d honey, and %.1f a second" % [_apiary.honey, _apiary.income]
	_goal.text = "Next badge: %s\n%d wax, %d jelly" % [_badge.title, _keeper.wax, _keeper.jelly]
	for generator in _buttons:
		var facts := [generator.title, _apiary.count_of(generator), _apiary.price(generator)]
		_buttons[generator].text = "%s (%d): %d honey" % facts
		_buttons[generator].disabled = _apiary.honey < _apiary.price(generator)
	for item in _items:
		var jelly: int = Keeper.items()[item].get("jelly", 0)
		var price := "%d jelly" % jelly if jelly else "%d wax" % ceili(_keeper.price(item))
		_items[item].text = "%s: %s" % [item.capitalize(), price]
		_items[item].disabled = not _keeper.can_buy(item)
	_swarm.text = "Swarm for %d jelly" % Keeper.swarm_jelly(_keeper.earned)
	_swarm.disabled = not _keeper.can_swarm()


func _notification(what: int) -> void:
	if what == NOTIFICATION_WM_CLOSE_REQUEST:
		_save()


func _button(parent: Control, action: Callable) -> Button:
	var button := Button.new()
	button.custom_minimum_size.y = 40
	button.pressed.connect(action)
	parent.add_child(button)
	return button


## It counts for a season that has not begun, and else from the next.
func _on_item(item: String) -> void:
	_keeper.buy(item)
	if _apiary.earned == 0.0:
		_next_season()


func _on_swarm() -> void:
	if _keeper.can_swarm():
		_keeper.swarm()
		_next_season()


func _next_season() -> void:
	_apiary = _keeper.new_season()
	_choose_badge()


func _choose_badge() -> void:
	var ahead := milestones.filter(
		func(one: MilestoneData): return _keeper.is_open(one) and one.id not in _keeper.badges
	)
	_badge = ahead[0] if ahead else milestones[-1]


func _save() -> void:
	var file := ConfigFile.new()
	for field in ["honey", "earned", "income", "income_bonus"]:
		file.set_value("game", field, _apiary.get(field))
	file.set_value("game", "closed_at", Time.get_unix_time_from_system())
	for field: String in KEPT:
		file.set_value("keeper", field, _keeper.get(field))
	for generator in _apiary.owned:
		file.set_value("owned", generator.title, _apiary.owned[generator])
	file.save(SAVE)


func _load() -> void:
	var file := ConfigFile.new()
	if file.load(SAVE) != OK or not file.has_section("keeper"):
		return
	for field in ["honey", "earned", "income", "income_bonus"]:
		_apiary.set(field, file.get_value("game", field))
	for field: String in KEPT:
		_keeper.set(field, file.get_value("keeper", field))
	for generator in Apiary.GENERATORS:
		_apiary.owned[generator] = file.get_value("owned", generator.title, 0)
	var away: float = Time.get_unix_time_from_system() - file.get_value("game", "closed_at")
	_apiary.return_after(maxf(away, 0.0))
