extends Node
## A hero who heals for a fifth of a second: in each frame, or in each tick.

var frames := 0


func play(run) -> Dictionary:
	if run.level == "capped":
		Engine.max_fps = 60
	await run.wait(0.2)
	assert(run.level != "fragile" or frames < 20, "healed too often")
	var healed: int = frames if run.level == "per_frame" else run.ticks
	return {"won": randf() < healed / 15.0}


func _process(_delta: float) -> void:
	frames += 1
