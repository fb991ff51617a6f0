extends RefCounted
## What a run did that may make its figures mislead. lints.py makes notices of it.

var _suspects: Array
var _fps: int
var _usual_rate := Engine.physics_ticks_per_second
var _habits := {}


func _init(options: Dictionary) -> void:
	_suspects = options.suspects
	_fps = options.fps


func advance() -> void:
	if Engine.time_scale != 1.0 or Engine.physics_ticks_per_second != _usual_rate:
		_habits.time_scale = maxf(Engine.time_scale, _habits.get("time_scale", 0.0))


## Only what is out of the ordinary, since it is stored with the run. Then it starts again.
func report(screen: RefCounted) -> Dictionary:
	var habits := _habits
	_habits = {}
	var loaded := _suspects.filter(ResourceLoader.has_cached)
	if loaded:
		habits.loaded = loaded
	if 0 < Engine.max_fps and Engine.max_fps < _fps:
		habits.max_fps = Engine.max_fps
	if screen and screen.ignored_occluders:
		habits.occluders = true
		screen.ignored_occluders = false
	return habits
