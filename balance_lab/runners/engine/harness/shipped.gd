extends RefCounted
## The answers that a release build gives in a window, to calls that no script can override.
##
## stand_ins.py points the game's calls here, in the private copy. Each keeps the engine's name.

const BalanceLabHome := preload("home.gd")

const FEATURES := {
	"debug": false,
	"editor": false,
	"editor_runtime": false,
	"release": true,
	"template": true,
	"template_release": true,
	"balance_lab": true,
}

static var mouse_mode := Input.MOUSE_MODE_VISIBLE
static var playback_speed_scale := 1.0

## The harness sets these. With a real window there is no `screen`.
static var screen: RefCounted
static var sounds: RefCounted
static var fps := 60
static var first_frame := 0

static var _window_mode := -1


## For the harness: a game is about to be launched.
static func start_afresh() -> void:
	mouse_mode = Input.MOUSE_MODE_VISIBLE
	playback_speed_scale = 1.0
	_window_mode = -1


## For `seed_all`, in place of a generator that would seed itself from the clock.
static func seeded_generator() -> RandomNumberGenerator:
	var generator := RandomNumberGenerator.new()
	generator.seed = randi()
	return generator


static func is_debug_build() -> bool:
	return false


static func has_feature(tag: String) -> bool:
	return FEATURES.get(tag, OS.has_feature(tag))


## A release looks beside itself for the loose files that the editor has in the project's folder.
static func get_executable_path() -> String:
	return ProjectSettings.globalize_path("res://game")


## Not every system lets a variable move these folders, and a run must leave the user's alone.
static func get_system_dir(_which: int, _shared_storage := true) -> String:
	return BalanceLabHome.path.path_join("Documents")


static func get_temp_dir() -> String:
	return BalanceLabHome.path


static func get_frames_drawn() -> int:
	return Engine.get_process_frames() - first_frame


static func get_frames_per_second() -> float:
	return fps


static func get_monitor(monitor: Performance.Monitor) -> float:
	return fps if monitor == Performance.TIME_FPS else Performance.get_monitor(monitor)


static func request_frame_drawn_callback(callback: Callable) -> void:
	RenderingServer.frame_post_draw.connect(
		func() -> void:
			if callback.is_valid():
				callback.call(),
		CONNECT_ONE_SHOT
	)


static func is_on_screen(receiver: Object) -> bool:
	if screen and (receiver is VisibleOnScreenNotifier2D or receiver is VisibleOnScreenNotifier3D):
		return screen.shows(receiver)
	return receiver.is_on_screen()


static func get_mouse_mode() -> Input.MouseMode:
	return mouse_mode


static func set_mouse_mode(mode: Input.MouseMode) -> void:
	mouse_mode = mode


static func mouse_get_mode() -> DisplayServer.MouseMode:
	return int(mouse_mode) as DisplayServer.MouseMode


static func mouse_set_mode(mode: DisplayServer.MouseMode) -> void:
	mouse_mode = int(mode) as Input.MouseMode


static func window_get_size(_window := 0) -> Vector2i:
	var tree := Engine.get_main_loop() as SceneTree
	return tree.root.size if tree and tree.root.is_inside_tree() else first_window_size()


static func window_set_size(size: Vector2i, _window := 0) -> void:
	Engine.get_main_loop().root.size = size


static func window_get_mode(_window := 0) -> DisplayServer.WindowMode:
	return _setting("mode") if _window_mode < 0 else _window_mode


static func window_set_mode(mode: DisplayServer.WindowMode, _window := 0) -> void:
	_window_mode = mode


## The one screen is just large enough for the window that the game starts with.
static func screen_get_size(_screen := -1) -> Vector2i:
	return first_window_size()


static func screen_get_usable_rect(_screen := -1) -> Rect2i:
	return Rect2i(Vector2i.ZERO, first_window_size())


static func screen_get_refresh_rate(_screen := -1) -> float:
	return fps


static func get_screen_count() -> int:
	return 1


static func first_window_size() -> Vector2i:
	var size := Vector2i(_setting("window_width_override"), _setting("window_height_override"))
	return Vector2i(
		size.x if size.x else _setting("viewport_width"),
		size.y if size.y else _setting("viewport_height")
	)


static func get_playback_position(receiver: Object) -> float:
	return sounds.position_of(receiver) if sounds else receiver.get_playback_position()


static func get_time_since_last_mix() -> float:
	return 0.0


static func get_time_to_next_mix() -> float:
	return 0.0


static func set_playback_speed_scale(scale: float) -> void:
	playback_speed_scale = scale


static func get_playback_speed_scale() -> float:
	return playback_speed_scale


## Work on a thread would take many ticks of so fast a run, and another number each time.
static func load_threaded_request(
	path: String,
	type_hint := "",
	use_sub_threads := false,
	cache_mode := ResourceLoader.CACHE_MODE_REUSE
) -> Error:
	var held: Resource
	if ResourceLoader.exists(path, type_hint):
		held = ResourceLoader.load(path, type_hint)
	var error := ResourceLoader.load_threaded_request(path, type_hint, use_sub_threads, cache_mode)
	while (
		held
		and ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS
	):
		OS.delay_usec(100)
	return error


static func bake_navigation_mesh(receiver: Object, ...arguments: Array) -> Variant:
	return _bake(receiver, "bake_navigation_mesh", arguments)


static func bake_navigation_polygon(receiver: Object, ...arguments: Array) -> Variant:
	return _bake(receiver, "bake_navigation_polygon", arguments)


static func bake_from_source_geometry_data_async(
	mesh: Resource, geometry: Resource, callback := Callable()
) -> void:
	if mesh is NavigationPolygon:
		NavigationServer2D.bake_from_source_geometry_data(mesh, geometry)
	else:
		NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
	if callback.is_valid():
		callback.call_deferred()


static func _bake(receiver: Object, method: String, arguments: Array) -> Variant:
	var is_region := receiver is NavigationRegion2D or receiver is NavigationRegion3D
	if not is_region or (arguments and not arguments[0]):
		return receiver.callv(method, arguments)
	# The game may begin to wait for the signal only after this call.
	var listeners := receiver.get_signal_connection_list("bake_finished")
	for listener in listeners:
		receiver.disconnect("bake_finished", listener.callable)
	receiver.call(method, false)
	for listener in listeners:
		receiver.connect("bake_finished", listener.callable, listener.flags)
	receiver.emit_signal.call_deferred("bake_finished")
	return null


static func _setting(key: String) -> int:
	return ProjectSettings.get_setting_with_override("display/window/size/" + key)
