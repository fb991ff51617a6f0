extends Node
## A scene bot. It settles on its next tower, and builds it once it has noticed that it can.
##
## Trained players choose the tower and the pad. With the input `by_hand`, a fixed strategy does.

var field: Field
var kind := ""
var towers := 0
var creeps_gone := 0


func setup(run) -> void:
	Game.level = Game.LEVELS[run.level]
	Game.ended.connect(_on_ended.bind(run))
	field = run.start_scene("res://field.tscn")
	field.road.child_exiting_tree.connect(func(_creep: Node): creeps_gone += 1)


func tick(run) -> void:
	var pads := field.free_pads()
	if pads.is_empty():
		return
	if not kind:
		kind = _next_kind(run)
	if Game.gold < Game.TOWERS[kind].cost or run.player.away(run.time):
		return
	# `tick` is not called again until this call returns, so the player does one thing at a time.
	await run.wait(run.player.reaction())
	while not run.player.tap_lands():
		await run.wait(run.player.tap_interval())
	var pad: Node = pads[_next_pad(run, pads)]
	field.build(kind, pad)
	run.note(run.time, "wave %d: %s on %s" % [Game.wave, kind, pad.name])
	towers += 1
	kind = ""


func _next_kind(run) -> String:
	if run.inputs.get("by_hand", false):
		return "cannon" if towers % 3 == 2 else "archer"
	var kinds := Game.TOWERS.keys()
	return kinds[run.choose("tower", kinds, {"towers": towers, "gold": Game.gold})]


## The scene lists its pads from best to worst, as its author sees them.
func _next_pad(run, pads: Array[Node]) -> int:
	if run.inputs.get("by_hand", false):
		return run.stream("pads").randi() % pads.size() if run.player.blunders() else 0
	var options := pads.map(func(pad: Node): return {"name": pad, "hint": -pad.get_index()})
	return run.choose("pad", options, {"towers": towers, "reach": Game.TOWERS[kind].reach})


func _on_ended(won: bool, run) -> void:
	var waves: int = Game.level.waves
	var creeps: float = waves * (Game.level.creeps + waves - 1)
	var outcome := {"won": won, "grade": maxi(Game.lives, 0)}
	outcome.progress = 1.0 if won else creeps_gone / creeps
	outcome.metrics = {"towers": towers, "gold_left": Game.gold}
	outcome.tags = {} if won else {"loss_wave": Game.wave}
	run.finish(outcome)
