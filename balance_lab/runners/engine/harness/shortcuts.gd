extends RefCounted
## Work that a run may leave out. shortcut_trial.py decides which each run does.

const BalanceLabKeptFiles := preload("kept_files.gd")
const BalanceLabSkippedDrawing := preload("skipped_drawing.gd")
const BalanceLabStills := preload("stills.gd")

var kept := BalanceLabKeptFiles.new()

var _tree: SceneTree
var _stills := BalanceLabStills.new()
var _level := ""


func _init(tree: SceneTree) -> void:
	_tree = tree


func begin(names: Array, level: String) -> void:
	# Or each level's runs would count as having read the files of the others.
	if "loading" not in names or level != _level:
		kept.release()
	_level = level
	BalanceLabSkippedDrawing.is_on = "drawing" in names
	BalanceLabSkippedDrawing.was_used = false
	_stills.forget()
	_stills.animation = "animation" in names
	_stills.particles = "particles" in names
	if _tree.node_added.is_connected(_stills.meet):
		_tree.node_added.disconnect(_stills.meet)
	if _stills.animation or _stills.particles:
		_tree.node_added.connect(_stills.meet)


## Those that have saved this run some work.
func used() -> Array:
	var names := _stills.used.keys()
	if BalanceLabSkippedDrawing.was_used:
		names.append("drawing")
	if not kept.is_empty():
		names.append("loading")
	return names
