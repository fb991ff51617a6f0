extends SceneTree
## Plays the main scene with nothing but injected clicks or touches, and prints what happened.

var _touch := "touch" in OS.get_cmdline_user_args()
var _seen := {}


func _initialize() -> void:
	var main: Control = load("res://scenes/main.tscn").instantiate()
	main.save_path = "res://saved_%s.cfg" % _touch
	var saved := Progress.new()
	saved.stars = {2: 1, 3: 2}
	saved.coins = 50
	saved.write(main.save_path)
	root.size = Vector2i(960, 540)
	root.add_child(main)
	await _frames(3)
	_seen.levels = main.get_node("%Levels").get_child_count()
	_seen.locked = _disabled(main.get_node("%Levels"))
	await _press(main.get_node("%Shop").get_child(0))
	_seen.coins_after_buying = main.progress.coins
	await _press(main.get_node("%Modes").get_child(1))
	_seen.locked_in_challenge = _disabled(main.get_node("%Levels"))
	await _press(main.get_node("%Levels").get_child(2))
	var battle: Battle = main.get_node("%Stage").get_child(0).battle
	_seen.chosen = [battle.level.id, battle.mode.id]
	await _tap(BattleLayout.LEAVE.get_center())
	_seen.left_to_menu = main.get_node("%Menu").visible

	await _press(main.get_node("%Modes").get_child(0))
	await _press(main.get_node("%Levels").get_child(0))
	battle = main.get_node("%Stage").get_child(0).battle
	await _play(battle)
	_seen.result = main.get_node("%Verdict").text
	saved = Progress.read(main.save_path)
	_seen.saved = [saved.stars.has(1), saved.ranks, saved.coins - battle.pay()]
	_seen.ammo_bonus = battle.loadout.ammo_bonus
	await _press(main.get_node("%Again"))
	_seen.restarted = main.get_node("%Stage").get_child(0).battle != battle
	print("SEEN ", JSON.stringify(_seen))
	quit()


func _play(battle: Battle) -> void:
	battle.drop_rng.seed = 1
	battle.combat_rng.seed = 1
	battle.cash = 1000
	await _tap(BattleLayout.UPGRADE.get_center())
	await _tap(BattleLayout.trap_pad(1).get_center())
	_seen.upgrades = battle.upgrades
	_seen.lanes_with_traps = battle.traps.map(func(charges: int) -> bool: return charges > 0)

	root.propagate_notification(Node.NOTIFICATION_APPLICATION_FOCUS_OUT)
	var time := battle.time
	await _frames(5)
	_seen.paused = battle.time == time
	root.propagate_notification(Node.NOTIFICATION_APPLICATION_FOCUS_IN)

	# No roll of the horde's strength can then end the run before there is something to tap.
	battle.barricade = 100000
	battle.max_barricade = battle.barricade
	while not battle.over:
		if battle.gun.fault != Gun.Fault.NONE and not _seen.has("counted_per_tap"):
			var before := battle.gun.fault_taps
			await _tap(BattleLayout.GUN.get_center())
			_seen.counted_per_tap = before - battle.gun.fault_taps
		elif not battle.crates.is_empty() and not _seen.has("collected"):
			var crate := battle.crates[0]
			await _tap(BattleLayout.spot(crate.lane, crate.x))
			_seen.collected = not battle.crates.has(crate)
		# Drawing every tick of a whole battle would take too long.
		for tick in 20:
			if battle.wave + 1 < battle.level.waves.size():
				battle.step()
		await _frames(1)
	await _frames(2)


func _disabled(row: Control) -> Array:
	return row.get_children().slice(0, 5).map(func(button: Button) -> bool: return button.disabled)


func _press(button: Control) -> void:
	await _tap(button.get_global_rect().get_center())


func _tap(at: Vector2) -> void:
	for pressed: bool in [true, false]:
		var event: InputEvent = InputEventScreenTouch.new()
		if not _touch:
			event = InputEventMouseButton.new()
			event.button_index = MOUSE_BUTTON_LEFT
		event.position = root.get_final_transform() * at
		event.pressed = pressed
		Input.parse_input_event(event)
		await _frames(2)


func _frames(count: int) -> void:
	for frame in count:
		await process_frame
