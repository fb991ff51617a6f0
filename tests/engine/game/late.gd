extends RefCounted
## Loaded only in the middle of a run, and then never unloaded.

const TROLL := preload("res://troll.tres")

static var visits := 0


static func cooled_down() -> bool:
	return Time.get_ticks_msec() > 60000


static func same_luck() -> void:
	seed(7)
