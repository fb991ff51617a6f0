extends RefCounted
## The game's own main loop, if it names one: a script that is put on the tree anew for each run.

const SETTING := "application/run/main_loop_type"

## The class that the project names, if no scene can be played in it.
var unplayable := ""

var _tree: SceneTree
var _script: Script
var _launcher: Script  # held, since it is still running when it is taken off the tree


func _init(tree: SceneTree) -> void:
	_tree = tree
	_launcher = tree.get_script()
	var named: String = ProjectSettings.get_setting_with_override(SETTING)
	for entry in ProjectSettings.get_global_class_list():
		if entry.class == named:
			_script = load(entry.path)
	var base := String(_script.get_instance_base_type()) if _script else named
	if base not in ["", "SceneTree"]:
		unplayable = named


func strip() -> void:
	if _script and _tree.get_script() == _script:
		for entry in _script.get_script_signal_list():
			for connection in _tree.get_signal_connection_list(entry.name):
				_tree.disconnect(entry.name, connection.callable)
		_tree.set_script(null)


## Runs the initializers and `_init`.
func rebuild() -> void:
	if _script:
		_tree.set_script(_script)


func initialize() -> void:
	if _script and _tree.has_method("_initialize"):
		_tree.call("_initialize")


## A launched loop has had its turn in the tick that a run begins in.
func catch_up() -> void:
	if _script and _tree.has_method("_physics_process"):
		_tree.call("_physics_process", Engine.time_scale / Engine.physics_ticks_per_second)
