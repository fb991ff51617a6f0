extends RefCounted
## The keys, buttons, sticks and fingers that a run left down, and the actions that it rebound.

const SWITCHES := ["use_accumulated_input", "emulate_mouse_from_touch", "emulate_touch_from_mouse"]

var _root: Window
var _held := {}  # for each control, the event that lets it go
var _mouse_moved := false
var _bindings := {}
var _switches := SWITCHES.map(Input.get)


func _init(root: Window, may_rebind: bool) -> void:
	if may_rebind:
		_bindings = _read_bindings()
	_root = root
	root.window_input.connect(_note)


func let_go() -> void:
	Input.flush_buffered_events()
	var releases := _held.values()
	if _mouse_moved:
		releases.append(InputEventMouseMotion.new())
	for event: InputEvent in releases:
		Input.parse_input_event(event)
	Input.flush_buffered_events()
	if Input.is_anything_pressed():
		for action in InputMap.get_actions():
			if Input.is_action_pressed(action):
				Input.action_release(action)
	if _mouse_moved:
		_root.gui_cancel_drag()
		_root.notify_mouse_exited()
	_held.clear()
	_mouse_moved = false
	for index in SWITCHES.size():
		Input.set(SWITCHES[index], _switches[index])
	_restore_bindings()


func _note(event: InputEvent) -> void:
	_mouse_moved = _mouse_moved or event is InputEventMouse
	var control := [event.get_class(), event.device]
	for property in ["keycode", "physical_keycode", "key_label", "button_index", "axis", "index"]:
		control.append(event.get(property))
	if event is InputEventJoypadMotion:
		_held[control] = event.duplicate()
		_held[control].axis_value = 0.0
	elif event is InputEventAction:
		_held[event.action] = event.duplicate()
		_held[event.action].pressed = false
	elif "pressed" in event and not event.is_echo():
		_held[control] = event.duplicate()
		_held[control].pressed = false


func _restore_bindings() -> void:
	if _bindings.is_empty() or _read_bindings() == _bindings:
		return
	for action in InputMap.get_actions():
		InputMap.erase_action(action)
	for action: StringName in _bindings:
		InputMap.add_action(action, _bindings[action][0])
		for event: InputEvent in _bindings[action][1]:
			InputMap.action_add_event(action, event)


static func _read_bindings() -> Dictionary:
	var bindings := {}
	for action in InputMap.get_actions():
		bindings[action] = [InputMap.action_get_deadzone(action), InputMap.action_get_events(action)]
	return bindings
