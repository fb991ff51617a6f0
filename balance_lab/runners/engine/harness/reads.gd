extends ResourceFormatLoader
## Notes which files a run could have learned anything from. It loads nothing itself.
##
## Godot asks each loader about each file that it does not hold already. What it does hold, when a
## run begins, counts as read.

const TRACED := ["tres", "tscn", "json", "csv", "tsv"]

var _opaque: Array  # files whose code reads in ways that are not seen here
var _ever := {}  # each of these is a set of paths
var _at_launch := {}
var _lately := {}
var _loaded := {}  # but this one counts them
var _reported: Variant = []
var _is_blind := false
var _turn := Mutex.new()  # files are read from any thread


## Call before the autoloads are made.
func _init(options: Dictionary) -> void:
	_opaque = options.opaque
	for path: String in options.stateful.filter(ResourceLoader.has_cached):
		note(path)
	ResourceLoader.add_resource_format_loader(self, true)


func _recognize_path(path: String, _type: StringName) -> bool:
	_turn.lock()
	_loaded[path] = _loaded.get(path, 0) + 1
	note(path)
	_turn.unlock()
	return false


func note(path: String) -> void:
	if path.begins_with("uid://"):
		path = ResourceUID.ensure_path(path)
	if (path.get_extension().to_lower() in TRACED or path in _opaque) and path.left(7) != "user://":
		_turn.lock()
		_ever[path] = true
		_lately[path] = true
		_turn.unlock()


## What the launch has read may have gone into any constant or static variable.
func end_launch() -> void:
	_turn.lock()
	_at_launch = _ever.duplicate()
	_turn.unlock()


## Call when nothing is left of the runs so far, but for what Godot itself still holds.
## A game that `may_remember` could have anything left, and need not read it again.
func start_afresh(may_remember: bool) -> void:
	_turn.lock()
	_lately = (_ever if may_remember else _at_launch).duplicate()
	for path: String in _ever:
		if path.begins_with("res://") and not _lately.has(path) and ResourceLoader.has_cached(path):
			_lately[path] = true
	_turn.unlock()


## How often Godot has looked for each path since the last call.
func take_loaded() -> Dictionary:
	_turn.lock()
	var paths := _loaded
	_loaded = {}
	_turn.unlock()
	return paths


## All that has been read since `start_afresh`, or null if that is not known.
func so_far() -> Variant:
	_turn.lock()
	_is_blind = _is_blind or _opaque.any(_is_in_use)
	var paths: Variant = null if _is_blind else _lately.keys()
	_turn.unlock()
	return paths


## Most runs read what the one before did, and then the result says nothing.
func add_to(result: Dictionary) -> void:
	var paths: Variant = so_far()
	if typeof(paths) != typeof(_reported) or paths != _reported:
		result.reads = paths
		_reported = paths


## A script that another names is not loaded through a loader.
func _is_in_use(path: String) -> bool:
	return _ever.has(path) or ResourceLoader.has_cached(path)
