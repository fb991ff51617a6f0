extends Node
## A scene bot. It builds a tower whenever it has noticed that it can afford one.

var field: Field
var towers := 0


func setup(run) -> void:
	Game.level = Game.LEVELS[run.level]
	Game.ended.connect(_on_ended.bind(run))
	field = run.start_scene("res://field.tscn")


func tick(run) -> void:
	var kind := "cannon" if towers % 3 == 2 else "archer"
	var pads := field.free_pads()
	if pads.is_empty() or Game.gold < Game.TOWERS[kind].cost or run.player.away(run.time):
		return
	# `tick` is not called again until this call returns, so the player does one thing at a time.
	await run.wait(run.player.reaction())
	while not run.player.tap_lands():
		await run.wait(run.player.tap_interval())
	# The scene lists its pads from best to worst.
	var pad: int = run.stream("pads").randi() % pads.size() if run.player.blunders() else 0
	field.build(kind, pads[pad])
	towers += 1
	run.note(run.time, "wave %d: %s on %s" % [Game.wave, kind, pads[pad].name])


func _on_ended(won: bool, run) -> void:
	var metrics := {"towers": towers, "gold_left": Game.gold}
	var tags := {} if won else {"loss_wave": Game.wave}
	run.finish({"won": won, "grade": maxi(Game.lives, 0), "metrics": metrics, "tags": tags})
