extends Node

@export var odds := {"bat": 1, "rat": 1}

var total := 0


func _ready() -> void:
	for name: String in odds:
		total += odds[name]


func spawn() -> String:
	var left := randi() % total
	for name: String in odds:
		left -= odds[name]
		if left < 0:
			return name
	return ""
