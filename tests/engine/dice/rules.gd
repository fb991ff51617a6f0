class_name Rules
extends Node

enum Size { SMALL, LARGE }

const TABLE := {"bow": {"cost": 7}, Size.LARGE: [1.5]}
const LUCK := 0.0  # luck

@export var speed := 2.5

var rage := 0.0
var dice := RandomNumberGenerator.new()


static func odds(level: int) -> float:
	return 0.3 + 0.1 * level


func spawn(wave: int, gun: Dictionary) -> int:
	var step := 3
	var grown: int = wave * 7 / step + gun.heat * TABLE.bow.cost
	return grown


func whole(armor: int, least := 2) -> float:
	if armor > 5:
		return least
	return _angry() - armor


func roll(sides: int) -> int:
	return dice.randi_range(1, sides + 1)


func _angry() -> float:
	return 10.0 * rage


func _process(delta: float) -> void:
	rage += delta
