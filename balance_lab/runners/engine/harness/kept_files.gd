extends RefCounted
## Holds what the runs of one level load, which Godot would parse again for each of them.

const BalanceLabSnapshot := preload("snapshot.gd")

var _kept := {}  # resources, by path
var _snapshot := BalanceLabSnapshot.new()
var _is_refused := false


func is_empty() -> bool:
	return _kept.is_empty()


func lacks(path: String) -> bool:
	return not _kept.has(path)


## Undoes what a run has changed in them.
func restore() -> void:
	_snapshot.restore()


## Call between runs. The files are loaded anew, since the run may have changed what it had.
func keep(paths: Array, errors: Logger) -> void:
	paths = paths.filter(_can_be_kept)
	if _is_refused or paths.is_empty():
		return
	seed(0)
	var untouched := randi()
	seed(0)
	var errors_before: int = errors.heard
	for path: String in paths:
		_kept[path] = load(path)
	# Loading ran code that needs the game, or luck, so each run must do it for itself.
	if errors.heard != errors_before or randi() != untouched:
		_is_refused = true
		release()
	for resource: Resource in _kept.values():
		_snapshot.add(resource)


func release() -> void:
	if _kept:
		_snapshot = BalanceLabSnapshot.new()
		_kept = {}


func _can_be_kept(path: String) -> bool:
	return (
		path.begins_with("res://")
		and not (path.begins_with("res://.") or ResourceLoader.has_cached(path))
		and ResourceLoader.exists(path)
	)
