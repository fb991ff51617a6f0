extends Node
## Moves cameras past notifiers of every kind, and notes all that the game is told.

const FRAMES := 60

var _run: RefCounted
var _dice: RandomNumberGenerator
var _notifiers := []
var _camera_2d := Camera2D.new()
var _camera_3d := Camera3D.new()
var _frame := 0


func play(run) -> Dictionary:
	_run = run
	_dice = run.stream("places")
	add_child(_camera_2d)
	add_child(_camera_3d)
	_camera_2d.ignore_rotation = false
	_camera_3d.far = 30.0
	_camera_3d.cull_mask = 1
	get_viewport().canvas_cull_mask = 1
	var holders := _holders()
	for label: String in holders:
		for index in 8:
			_add_2d(holders[label], "%s%d" % [label, index])
	for index in 30:
		_add_3d("solid%d" % index)
	var drawn := Engine.get_frames_drawn()
	while _frame < FRAMES:
		await RenderingServer.frame_pre_draw
		_note("pre_draw")
		await RenderingServer.frame_post_draw
		var shown := _notifiers.filter(func(one): return one.is_on_screen())
		var awake := _notifiers.filter(func(one): return one.get_parent().can_process())
		_note("shown %d, awake %d" % [shown.size(), awake.size()])
	return {"won": true, "metrics": {"drawn": Engine.get_frames_drawn() - drawn}}


func _process(_delta: float) -> void:
	_frame += 1
	_camera_2d.position = Vector2(_frame * 12.0 - 300.0, sin(_frame * 0.2) * 90.0)
	_camera_2d.rotation = _frame * 0.02
	_camera_2d.zoom = Vector2.ONE * (0.7 + _frame * 0.01)
	_camera_3d.rotation.y = _frame * 0.1
	if _frame == 40:
		_camera_3d.set_orthogonal(12.0, 0.1, 30.0)
	var one: Node = _notifiers[_dice.randi() % _notifiers.size()]
	match _frame % 4:
		0:
			one.get_parent().visible = not one.get_parent().visible
		1:
			_notifiers.erase(one)
			one.get_parent().queue_free()
		2:
			one.get_parent().position *= -0.5
	_note("process")


func _holders() -> Dictionary:
	var holders := {
		"plain": Node2D.new(),
		"turned": Node2D.new(),
		"faint": Node2D.new(),
		"masked": Node2D.new(),
		"clipped": Control.new(),
		"fixed": CanvasLayer.new(),
		"following": CanvasLayer.new(),
		"hidden": CanvasLayer.new(),
		"inset": SubViewport.new(),
		"unused": SubViewport.new(),
	}
	holders.turned.transform = Transform2D(0.8, Vector2(1.5, -0.6), 0.2, Vector2(30, 0))
	holders.faint.modulate.a = 0.0
	holders.masked.visibility_layer = 2
	holders.clipped.clip_contents = true
	holders.clipped.size = Vector2(40, 40)
	holders.fixed.offset = Vector2(160, 100)
	holders.following.follow_viewport_enabled = true
	holders.hidden.visible = false
	holders.inset.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	holders.unused.render_target_update_mode = SubViewport.UPDATE_DISABLED
	for holder: Node in holders.values():
		add_child(holder)
	# A second view of the same world, as in a split screen.
	var second := SubViewport.new()
	second.size = Vector2i(100, 100)
	second.world_2d = get_viewport().world_2d
	second.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	second.canvas_cull_mask = 1
	add_child(second)
	return holders


func _add_2d(holder: Node, label: String) -> void:
	var body := Node2D.new()
	body.position = Vector2(_dice.randf_range(-300, 300), _dice.randf_range(-150, 150))
	body.top_level = label == "faint0"
	var notifier := VisibleOnScreenEnabler2D.new()
	notifier.rect = Rect2(_dice.randf_range(-60, 40), _dice.randf_range(-60, 40), 30, 20)
	_watch(holder, body, notifier, label)


func _add_3d(label: String) -> void:
	var body := Node3D.new()
	body.position = Vector3(_dice.randfn(0, 15), _dice.randfn(0, 4), _dice.randfn(0, 15))
	body.rotation = Vector3(_dice.randf(), _dice.randf(), 0)
	var notifier := VisibleOnScreenEnabler3D.new()
	notifier.layers = 2 if label == "solid0" else 1
	_watch(self, body, notifier, label)


func _watch(holder: Node, body: Node, notifier: Node, label: String) -> void:
	notifier.screen_entered.connect(_note.bind("entered " + label))
	notifier.screen_exited.connect(_note.bind("exited " + label))
	body.add_child(notifier)
	holder.add_child(body)
	_notifiers.append(notifier)


func _note(text: String) -> void:
	_run.note(_run.ticks, text)
