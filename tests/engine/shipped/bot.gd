extends Node
## Each level is a function.

const Rules := preload("rules.gd")


func play(run) -> Dictionary:
	return {"won": true, "metrics": await call(run.level, run)}


func release(run) -> Dictionary:
	return {
		"gold": Rules.start_gold(),
		"lives": Rules.lives(),
		"hp": ProjectSettings.get_setting_with_override("game/enemy_hp"),
		"price": ProjectSettings.get_setting_with_override("game/price"),
		"built_in": run.start_scene("res://chest.tscn").gold(),
		"loose_file": int(FileAccess.file_exists(Rules.beside_the_game("rules.gd"))),
		"fps": Engine.get_frames_per_second(),
		"monitor": Performance.get_monitor(Performance.TIME_FPS),
		"refresh": DisplayServer.screen_get_refresh_rate(),
		"screen": DisplayServer.screen_get_usable_rect().size.x * DisplayServer.get_screen_count(),
		"windowed": int(DisplayServer.window_get_mode() == DisplayServer.WINDOW_MODE_WINDOWED),
		"own_method": int(Rules.new().is_on_screen()),
	}


func controls(run) -> Dictionary:
	var found := {
		"key": int(Input.is_physical_key_pressed(KEY_D) or Input.is_key_pressed(KEY_SHIFT)),
		"buttons": Input.get_mouse_button_mask(),
		"mouse": get_viewport().get_mouse_position().length(),
		"pad": int(Input.is_joy_button_pressed(1, JOY_BUTTON_A)),
		"stick": Input.get_joy_axis(0, JOY_AXIS_LEFT_X),
		"anything": int(Input.is_anything_pressed()),
		"captured": Input.mouse_mode,
		"rebound": InputMap.action_get_events("jump").size() + int(InputMap.has_action("dash")),
		"zoomed": get_window().content_scale_factor - 1.0,
		"shrunk": 640 - DisplayServer.window_get_size().x,
		"drawn": Engine.get_frames_drawn(),
		"released": 0,
	}
	for tick in 3:
		found.released += int(Input.is_action_just_released("jump"))
		await run.ticked
	_send(InputEventKey.new(), {"physical_keycode": KEY_D, "pressed": true})
	_send(InputEventKey.new(), {"keycode": KEY_SHIFT, "pressed": true})
	_send(InputEventMouseButton.new(), {"button_index": 2, "pressed": true})
	_send(InputEventScreenTouch.new(), {"index": run.seed, "position": Vector2.ONE, "pressed": true})
	_send(InputEventJoypadButton.new(), {"device": 1, "pressed": true})
	Input.action_press("jump")
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	InputMap.add_action("dash")
	InputMap.action_add_event("jump", InputEventKey.new())
	get_window().content_scale_factor = 2.0
	DisplayServer.window_set_size(DisplayServer.screen_get_size() / 2)
	await run.wait(0.1)
	# This one is still on its way when the run ends.
	_send(InputEventJoypadMotion.new(), {"axis_value": 1.0})
	found.missed = int(Input.get_mouse_button_mask() != 3 or not DisplayServer.mouse_get_mode())
	return found


func chase(run) -> Dictionary:
	var region := NavigationRegion2D.new()
	region.navigation_polygon = NavigationPolygon.new()
	region.navigation_polygon.add_outline(
		[Vector2.ZERO, Vector2(900, 0), Vector2(900, 600), Vector2(0, 600)]
	)
	add_child(region)
	region.bake_navigation_polygon()
	await region.bake_finished
	var found := {"baked": run.ticks}
	var map := region.get_navigation_map()
	while not NavigationServer2D.map_get_iteration_id(map) or not _has_path(map):
		await run.ticked
		OS.delay_msec(run.inputs.delay)
	found.synced = run.ticks
	var geometry := NavigationMeshSourceGeometryData3D.new()
	var note_tick := func() -> void: found.served = run.ticks - found.synced
	NavigationServer3D.bake_from_source_geometry_data_async(NavigationMesh.new(), geometry, note_tick)
	await run.ticked
	found.threaded = int(NavigationServer2D.map_get_use_async_iterations(map))
	ResourceLoader.load_threaded_request("res://chest.tscn")
	found.loading = ResourceLoader.load_threaded_get_status("res://chest.tscn")
	ResourceLoader.load_threaded_get("res://chest.tscn")
	return found


func song(run) -> Dictionary:
	var players := {"plain": AudioStreamPlayer.new(), "loop": AudioStreamPlayer2D.new()}
	for player: Node in players.values():
		var silence := PackedByteArray()
		silence.resize(16000)
		player.stream = AudioStreamWAV.new()
		player.stream.mix_rate = 8000
		player.stream.data = silence
		add_child(player)
	players.loop.stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
	players.loop.stream.loop_begin = 2000
	players.loop.stream.loop_end = 6000
	players.plain.play(0.5)
	players.loop.play()
	await run.wait(1.0)
	var found := {
		"plain": players.plain.get_playback_position() + AudioServer.get_time_since_last_mix(),
		"loop": players["loop"].get_playback_position() if players else 0.0,
	}
	players.plain.seek(0.25)
	await run.wait(0.5)
	found.sought = players.plain.get_stream_playback().get_playback_position()
	return found


func film(run) -> Dictionary:
	var player := VideoStreamPlayer.new()
	player.stream = VideoStreamTheora.new()
	player.stream.file = run.inputs.file
	add_child(player)
	player.play()
	await player.finished
	return {"ended": run.time}


func loads(run) -> Dictionary:
	load("res://habits/%s.gd" % run.inputs.script).act()
	await run.wait(0.1)
	return {}


func _has_path(map: RID) -> bool:
	return NavigationServer2D.map_get_path(map, Vector2(50, 50), Vector2(800, 50), true).size() > 1


func _send(event: InputEvent, properties: Dictionary) -> void:
	for property: String in properties:
		event.set(property, properties[property])
	Input.parse_input_event(event)
