extends Node

var arena: Node
var calls := 0


func setup(run) -> void:
	arena = run.start_scene("res://arena.tscn")
	await run.wait(0.5)


func tick(run) -> void:
	calls += 1
	if run.level == "paused":
		get_tree().paused = true
	elif run.level == "slow":
		await get_tree().create_timer(0.24).timeout
	elif run.level == "quits":
		get_tree().quit()
	if run.ticks >= 120 and run.level != "endless":
		var metrics := {"calls": calls, "frames": arena.frames, "ticks": arena.ticks}
		run.finish({"won": true, "metrics": metrics})
		run.finish({"won": false})
