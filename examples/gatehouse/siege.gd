extends Control
## Hold the gate until the last turn is over.

const CARD := preload("res://card.tscn")

var level: Dictionary = Game.LEVELS[Game.level]
var gate_hp: int = level.gate_hp
var max_turns: int = level.turns
var turn := 0
var energy := 0

@onready var _raiders := $Raiders.get_children()


func _ready() -> void:
	for raider: Raider in _raiders:
		raider.struck.connect(_on_raider_struck)
	_begin_turn()


func _begin_turn() -> void:
	turn += 1
	energy = Game.ENERGY
	$Guard.enabled = true
	for raider: Raider in _raiders:
		if raider.hp <= 0:
			raider.arrive(level)
	for _missing in 3 - $Hand.get_child_count():
		var card: Card = CARD.instantiate()
		card.id = Game.CARDS.keys().pick_random()
		$Hand.add_child(card)
	_refresh()


func _refresh() -> void:
	$Status.text = "Turn %d of %d    Gate %d    Energy %d" % [turn, max_turns, gate_hp, energy]
	$Repair.disabled = energy < Game.REPAIR_COST
	for card: Card in $Hand.get_children():
		card.playable = card.cost <= energy
	for raider: Raider in _raiders:
		raider.refresh()


func _on_raider_struck(card: Card) -> void:
	energy -= card.cost
	card.queue_free()
	_refresh()


func _on_guard_dropped(at: Vector2) -> void:
	for raider: Raider in _raiders:
		if raider.get_global_rect().has_point(at):
			for other: Raider in _raiders:
				other.blocked = other == raider
			$Guard.post.x = raider.get_global_rect().get_center().x
			$Guard.enabled = false


func _on_repair_pressed() -> void:
	energy -= Game.REPAIR_COST
	gate_hp += Game.REPAIR_HP
	_refresh()


func _on_end_turn_pressed() -> void:
	for raider: Raider in _raiders:
		if raider.hp > 0 and not raider.blocked:
			gate_hp -= raider.attack
	if gate_hp <= 0:
		$Defeat.show()
	elif turn == max_turns:
		$Victory.show()
	else:
		_begin_turn()


func _on_menu_pressed() -> void:
	get_tree().change_scene_to_file("res://menu.tscn")
