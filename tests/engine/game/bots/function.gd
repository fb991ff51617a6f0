extends RefCounted
## Each level is one habit of a real game.

const ARENA := preload("res://arena.tscn")
const OGRE := preload("res://ogre.tres")
const WAVES := preload("res://waves.json")


func play(run) -> Variant:
	return await call(run.level, run)


func coin(run) -> Dictionary:
	var roll: float = run.stream("coin").randf()
	run.note(1.5, "rolled")
	print('{"won": false}')
	printerr("SCRIPT ERROR: only talk")
	OS.delay_msec(run.inputs.get("delay", 0))
	var metrics := {"roll": roll, "hp": Rules.BOSS.hp, "global": randi(), "own": Session.dice.randi()}
	return {"won": roll < Rules.BOSS.odds, "grade": 2, "time": 3, "metrics": metrics}


func echo(run) -> Dictionary:
	var tags := {"cell": "/".join([run.style, run.input_model, run.loadout_id, run.mode])}
	tags.merge({"seed": run.seed, "name": StringName(run.inputs.name)})
	tags.type = type_string(typeof(run.inputs.count))
	var items: Array[int] = []
	items.assign(run.inputs.items.map(func(item): return item + 1))
	run.inputs.items.clear()
	return {
		"won": true,
		"metrics": {"exact": run.inputs.exact, "tap_rate": run.player.tap_rate},
		"tags": tags,
		"carry": {"count": run.inputs.count + 1, "items": items}
	}


func untidy(run) -> Dictionary:
	var late: GDScript = load("res://late.gd")
	var arena: Node = run.start_scene(ARENA)
	await run.wait(0.7)
	var seen := {
		"gold": Session.gold,
		"history": Session.history.size(),
		"readied": Session.readied,
		"children": Session.get_child_count(),
		"listeners": Session.scored.get_connections().size(),
		"clock_was_in_tree": Rules.clock_was_in_tree,
		"witnessed": Clock.witnessed,
		"witness_index": Clock.get_node("Witness").get_index(),
		"beats": Clock.beats,
		"clock_frames": Clock.frames,
		"timer": Clock.timer.wait_time,
		"made": Fighter.made,
		"names": Fighter.seen.names.size(),
		"ogre": OGRE.get("hp") + OGRE.moves.size(),
		"troll": late.TROLL.hp,
		"visits": late.visits,
		"waves": WAVES.data.waves.size(),
		"radius": arena.get_node("Reach").shape.radius,
		"strays": run.tree.get_node_count_in_group("strays"),
		"saved": FileAccess.file_exists("user://saves/slot.txt"),
		"width": arena.get_viewport_rect().size.x,
		"height": arena.get_viewport_rect().size.y,
		"speed": Engine.time_scale,
		"omen": Session.omen,
		"luck": arena.luck.randi(),
	}
	Session.scored.emit()
	Session.history.append(1)
	Session.pay_later()
	Clock.timer.wait_time = 9.0
	Fighter.made += 1
	Fighter.seen.names.append("x")
	var ogre: Fighter = OGRE
	ogre.hp -= 1
	ogre.moves.append(3)
	late.TROLL.hp -= 1
	late.visits += 1
	WAVES.data.waves.pop_front()
	var stray := Node.new()
	stray.add_to_group("strays")
	run.tree.root.add_child(stray)
	DirAccess.make_dir_absolute("user://saves")
	FileAccess.open("user://saves/slot.txt", FileAccess.WRITE).store_string("x")
	Engine.time_scale = 3.0
	run.tree.paused = true
	return {"won": true, "metrics": seen}


func frees_autoload(_run) -> Dictionary:
	Clock.queue_free()
	return {"won": Clock.step == 5}


func vandal(_run) -> Dictionary:
	var found := FileAccess.file_exists("res://scribble.txt")
	var ogre := FileAccess.get_file_as_string("res://ogre.tres")
	FileAccess.open("res://scribble.txt", FileAccess.WRITE).store_string("x")
	FileAccess.open("res://ogre.tres", FileAccess.WRITE).store_string(ogre + "\n")
	DirAccess.remove_absolute("user://save.txt")
	var metrics := {"found": found, "ogre": ogre.length()}
	metrics.plugin_ran = FileAccess.file_exists("res://plugin_ran.txt")
	return {"won": true, "metrics": metrics}


func whereabouts(_run) -> Dictionary:
	OS.delay_msec(100)
	return {"won": true, "tags": {"user": OS.get_user_data_dir(), "process": OS.get_process_id()}}


func faulty(run) -> Dictionary:
	return {"won": _damage(run.seed) == 0}


func _damage(kind: int) -> int:
	var target: Variant = null if kind % 2 else OGRE
	return target.hp  # error


func flood(run) -> Dictionary:
	while _damage(run.seed) == 0:
		pass
	return {"won": true}


func hang(run) -> Dictionary:
	if run.inputs.has("tell"):
		FileAccess.open(run.inputs.tell, FileAccess.WRITE).store_string(str(OS.get_process_id()))
	while run.seed % 2:  # hang
		pass
	return {"won": true}


func crash(run) -> Dictionary:
	if run.seed % 2:
		OS.crash("on purpose")  # crash
	return {"won": true}


func unparsable(_run) -> Dictionary:
	load("res://broken.gd")
	return {"won": true}


func returns(run) -> Variant:
	return run.inputs.outcome


func unseeded(_run) -> Dictionary:
	return {"won": RandomNumberGenerator.new().randf() < 0.5}


func leaky(run) -> Dictionary:
	Engine.set_meta("runs", Engine.get_meta("runs", 0) + 1)
	return {"won": true, "time": 1 + Engine.get_meta("runs") / run.inputs.every}


## Frames have gone by before any run that follows a reset, and none at a launch.
func counts_frames(run) -> Dictionary:
	var just_launched := Engine.get_process_frames() == 0
	assert(just_launched or not run.inputs.strict)  # only at a launch
	return {"won": just_launched}


func saves_in_res(_run) -> Dictionary:
	var veteran := FileAccess.file_exists("res://progress.cfg")
	FileAccess.open("res://progress.cfg", FileAccess.WRITE).store_string("x")
	return {"won": veteran}
