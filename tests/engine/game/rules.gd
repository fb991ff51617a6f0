extends Node

const BOSS := {"hp": 40, "odds": 0.5}

var clock_was_in_tree := false


func _ready() -> void:
	clock_was_in_tree = get_node_or_null("/root/Clock") != null


func boss_hp(level: int) -> int:
	return BOSS.hp + level * 7 / 2
