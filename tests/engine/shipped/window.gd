extends Node
## Notes what a game learns of its window, and when the engine's own effects end.

var _run: RefCounted


func play(run) -> Dictionary:
	_run = run
	# Through `call`, a real window gives its own answer.
	var size: Vector2i = (
		DisplayServer.call("window_get_size") if run.watching else DisplayServer.window_get_size()
	)
	_note("window %s, view %s" % [size, get_viewport().get_visible_rect()])
	RenderingServer.request_frame_drawn_callback(_note.bind("drawn"))
	for particles: Node in [CPUParticles2D.new(), GPUParticles2D.new(), GPUParticles3D.new()]:
		particles.one_shot = true
		particles.lifetime = 0.1
		particles.finished.connect(_note.bind(particles.get_class() + " finished"))
		add_child(particles)
		particles.restart()
	var target := Area2D.new()
	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	target.position = Vector2(50, 50)
	target.add_child(shape)
	target.input_event.connect(func(_viewport, _event, _shape): _note("picked"))
	add_child(target)
	await run.wait(0.1)
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	click.position = Vector2(100, 100)
	Input.parse_input_event(click)
	await run.wait(0.3)
	return {"won": true}


func _note(text: String) -> void:
	_run.note(_run.ticks, text)
