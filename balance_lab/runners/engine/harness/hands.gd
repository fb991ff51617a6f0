extends RefCounted
## Real input, at the simulated player's pace: `run.click`, `drag`, `press` and `key`.

const BalanceLabLabels := preload("labels.gd")
const BalanceLabSight := preload("sight.gd")

# A finger misses a round target of this width at `tap_miss`. It is a share of the screen's shorter
# side, and about the 48 dp that Android asks of a button.
const FINGER_TARGET := 0.125
# Seconds that a drag takes with a mouse: at the least, and for each shorter side of the screen.
const DRAG_TIME := 0.25
const DRAG_TIME_A_SIDE := 0.35
# Frames for the game to notice the pointer or a press. An area needs two ticks of physics.
const NOTICE := 2
# A click on the same target within this many seconds goes on with a burst.
const BURST := 0.25
# Seconds that a click by name waits for its target.
const PATIENCE := 60.0

## What a miss must not press, such as Quit.
var spared: Array[Node] = []

var _run: RefCounted
var _root: Window
var _is_finger: bool
var _pointer := Vector2.ZERO
var _is_down := false
var _has_entered := false
var _last_target: Variant
var _last_click := -INF


func _init(run: RefCounted) -> void:
	_run = run
	_root = run.tree.root
	_is_finger = run.player.occlusion > 0.0


func click(target: Variant) -> bool:
	if target is String or target is StringName:
		return await _click_by_name(target)
	if not _is_target(target, "click"):
		return false
	await react(target)
	return await tap(target)


func drag(from: Variant, to: Variant) -> bool:
	if not (_is_target(from, "drag") and _is_target(to, "drag")):
		return false
	await react()
	return await carry(from, to)


func press(event: InputEvent, seconds: float) -> void:
	await react()
	if event:
		await hold(event, seconds)


## Lets the time go by that the player needs before acting.
func react(target: Variant = null) -> void:
	var is_burst: bool = is_same(target, _last_target) and _run.time - _last_click < BURST
	if target != null and is_burst:
		# The click itself takes some of the interval.
		var clicking := (2.0 * NOTICE + 1.0) / Engine.physics_ticks_per_second
		await _run.wait(_run.player.tap_interval() - clicking)
	else:
		await _run.wait(_run.player.reaction())
	while _run.player.away(_run.time):
		await _run.ticked


## A click with no time to react. Whether it came to the target.
func tap(target: Variant, may_miss := true) -> bool:
	if not is_there(target):
		return false
	var lands := await _go_down_on(target, may_miss)
	_touch(false)
	await _frames(1)
	_last_target = target
	_last_click = _run.time
	return lands


## A drag with no time to react. Whether it began on the one and ended on the other.
func carry(from: Variant, to: Variant) -> bool:
	if not (is_there(from) and is_there(to)):
		return false
	var lands := await _go_down_on(from)
	var start := _pointer
	var slip := _slip(to)
	var end := _middle_of(to) + slip if is_there(to) else start
	var sides := start.distance_to(end) / _shorter_side()
	var seconds: float = _run.player.drag_time(DRAG_TIME + DRAG_TIME_A_SIDE * sides)
	var began: float = _run.time
	var dwelt := 0
	while dwelt <= NOTICE:
		if is_there(to):  # it may move
			end = _middle_of(to) + slip
		var share := minf((_run.time - began) / seconds, 1.0)
		dwelt += int(share == 1.0)
		_move_to(start.lerp(end, share))
		await _frames(1)
	lands = lands and is_there(to) and (to is not Node or BalanceLabSight.area_of(to).has_point(end))
	_touch(false)
	await _frames(NOTICE)
	return lands


func hold(event: InputEvent, seconds: float) -> void:
	send(event, true)
	var until: float = _run.time + seconds - 1e-9
	await _frames(1)
	while _run.time < until:
		await _run.ticked
	send(event, false)
	await _frames(1)


func send(event: InputEvent, is_down: bool) -> void:
	var sent := event.duplicate()
	if sent is InputEventJoypadMotion:
		sent.axis_value *= float(is_down)
	else:
		sent.pressed = is_down
	if sent is InputEventMouse:
		sent.position = _pointer
		sent.global_position = _pointer
	Input.parse_input_event(sent)


## What the action is bound to, since a script may ask for the key and not for the action.
func event_of(action: StringName) -> InputEvent:
	if not InputMap.has_action(action):
		_run.refused.emit("the input map has no action '%s'" % action)
		return null
	var bound := InputMap.action_get_events(action)
	if bound.is_empty():
		var bare := InputEventAction.new()
		bare.action = action
		return bare
	var keys := bound.filter(func(one: InputEvent) -> bool: return one is InputEventKey)
	var event: InputEvent = (keys if keys else bound)[0].duplicate()
	event.device = maxi(event.device, 0)
	if event is InputEventKey:
		event.keycode = event.keycode if event.keycode else event.physical_keycode
		event.physical_keycode = event.physical_keycode if event.physical_keycode else event.keycode
	return event


static func key_event(keycode: Key) -> InputEventKey:
	var event := InputEventKey.new()
	event.keycode = keycode
	event.physical_keycode = keycode
	event.key_label = keycode
	if keycode < KEY_SPECIAL:
		event.unicode = char(keycode).to_lower().unicode_at(0)
	return event


static func is_there(target: Variant) -> bool:
	if typeof(target) == TYPE_OBJECT:
		return is_instance_valid(target) and target.is_inside_tree()
	return true


func _is_target(target: Variant, function: String) -> bool:
	if typeof(target) == TYPE_OBJECT and not is_instance_valid(target):
		return false
	if target is Vector2 or target is Vector2i or target is CanvasItem or target is Node3D:
		return true
	var kinds := "a Control, a Node2D, a Node3D or a position"
	_run.refused.emit("run.%s needs %s, and was given %s" % [function, kinds, str(target).left(40)])
	return false


## As in a menu: it waits for the target to come, and never slips onto the level beside it.
func _click_by_name(name: String) -> bool:
	var until: float = _run.time + PATIENCE
	var offered := {}
	while _run.time < until:
		offered = BalanceLabLabels.by_handle(BalanceLabSight.new(_root).clickables())
		var target: Variant = BalanceLabLabels.pick(offered, name)
		if target == null:
			await _run.wait(0.1)
		else:
			await react()
			if await tap(target, false):
				return true
	var facts := [name, PATIENCE, ", ".join(offered.keys()) if offered else "nothing"]
	_run.refused.emit("run.click found no '%s' to click in %d s. On the screen: %s" % facts)
	return false


func _go_down_on(target: Variant, may_miss := true) -> bool:
	var aim: Vector2
	if target is Node:
		aim = BalanceLabSight.new(_root).aim_at(target)
	else:
		aim = _middle_of(target)
	aim += _slip(target) if may_miss else Vector2.ZERO
	if not _has_entered:
		_has_entered = true
		_root.notify_mouse_entered()
	_move_to(aim)
	await _frames(NOTICE)
	var lands := is_there(target)
	if lands and target is Node:
		var sight := BalanceLabSight.new(_root)
		lands = sight.is_open(target) and sight.reaches(aim, target)
	if not spared.any(func(node): return is_there(node) and _is_over(node)):
		_touch(true)
	await _frames(NOTICE)
	return lands


func _is_over(node: Node) -> bool:
	if not BalanceLabSight.area_of(node).has_point(_pointer):
		return false
	return BalanceLabSight.new(_root).reaches(_pointer, node)


func _middle_of(target: Variant) -> Vector2:
	if target is Node:
		return BalanceLabSight.area_of(target).get_center()
	return _root.get_screen_transform() * Vector2(target)


## Gaussian. A finger's spread is fixed, and a mouse is aimed as finely as its target needs.
func _slip(target: Variant) -> Vector2:
	var draws: RandomNumberGenerator = _run.stream("player.aim")
	var normal := Vector2(draws.randfn(), draws.randfn())
	var width := FINGER_TARGET * _shorter_side() if _is_finger else 0.0
	if not _is_finger and is_there(target) and target is Node:
		var size := BalanceLabSight.area_of(target).size
		width = minf(size.x, size.y)
	var miss: float = minf(_run.player.tap_miss, 0.999)
	return normal * width / 2 / sqrt(-2.0 * log(miss)) if miss > 0.0 else Vector2.ZERO


func _shorter_side() -> float:
	var size := BalanceLabSight.screen_of(_root).size
	return minf(size.x, size.y)


func _move_to(point: Vector2) -> void:
	var event: InputEvent = InputEventScreenDrag.new() if _is_finger else InputEventMouseMotion.new()
	event.position = point
	event.relative = point - _pointer
	event.screen_relative = event.relative
	_pointer = point
	if not _is_finger:
		event.global_position = point
		event.button_mask = MOUSE_BUTTON_MASK_LEFT if _is_down else 0
	if _is_down or not _is_finger:  # a finger cannot hover
		Input.parse_input_event(event)


func _touch(is_down: bool) -> void:
	if is_down == _is_down:
		return
	_is_down = is_down
	var event: InputEvent = InputEventScreenTouch.new() if _is_finger else InputEventMouseButton.new()
	event.position = _pointer
	if not _is_finger:
		event.button_index = MOUSE_BUTTON_LEFT
		event.button_mask = MOUSE_BUTTON_MASK_LEFT if is_down else 0
	send(event, is_down)


## Each has a frame and a tick of physics, whatever the two rates.
func _frames(count: int) -> void:
	for _frame in count:
		var frame := Engine.get_process_frames()
		await _run.ticked
		while Engine.get_process_frames() == frame:
			await _run.ticked
