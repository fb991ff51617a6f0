@tool
extends EditorPlugin
## Adds the Balance dock. It names nothing of Godot 4.6, so that an older one can say what is wrong.

const OLDEST_GODOT := 0x040600
const Server := preload("server.gd")

var _dock: Control
var _server: Server


func _enter_tree() -> void:
	if DisplayServer.get_name() == "headless":  # an import or an export
		return
	if Engine.get_version_info().hex < OLDEST_GODOT:
		push_warning("The Balance dock needs Godot 4.6. `balance_lab serve` works with any.")
		return
	_server = Server.new()
	add_child(_server)  # not to the dock, which leaves the tree whenever it is moved
	_dock = load("res://addons/balance_lab/dock.gd").new()
	_dock.server = _server
	call("add_dock", _dock)
	scene_saved.connect(_dock.say.unbind(1))
	resource_saved.connect(_dock.say.unbind(1))
	scene_changed.connect(_dock.follow)
	EditorInterface.get_script_editor().editor_script_changed.connect(_dock.follow)
	EditorInterface.get_inspector().edited_object_changed.connect(_dock.follow_inspector)
	_dock.follow(EditorInterface.get_edited_scene_root())


func _exit_tree() -> void:
	if _dock:
		call("remove_dock", _dock)
		_dock.free()
		_server.queue_free()
