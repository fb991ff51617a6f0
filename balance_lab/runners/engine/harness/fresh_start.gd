extends RefCounted
## Makes each run begin as the game does when it is launched, whatever ran before it.

const BalanceLabAutoload := preload("autoload.gd")
const BalanceLabControls := preload("controls.gd")
const BalanceLabHome := preload("home.gd")
const BalanceLabMainLoop := preload("main_loop.gd")
const BalanceLabShipped := preload("shipped.gd")
const BalanceLabSnapshot := preload("snapshot.gd")

# One frame at this speed runs out every timer of the tree, which nothing can list or cancel.
const FLUSH_SPEED := 1.0e7
# What decides how much of the game is in view.
const VIEW := [
	"size",
	"content_scale_size",
	"content_scale_mode",
	"content_scale_aspect",
	"content_scale_factor",
	"global_canvas_transform",
	"canvas_cull_mask",
]

var _tree: SceneTree
var _main_loop: BalanceLabMainLoop
var _options: Dictionary
var _autoloads: Array[BalanceLabAutoload] = []
var _snapshot := BalanceLabSnapshot.new()
var _unguarded := []
var _physics_rate := Engine.physics_ticks_per_second
var _max_fps := Engine.max_fps
var _controls: BalanceLabControls
var _view := {}
var _singletons := Engine.get_singleton_list()
var _has_set_a_setting := false


## Call before the first frame. A process that is to be reused holds its autoloads back.
func _init(tree: SceneTree, main_loop: BalanceLabMainLoop, options: Dictionary) -> void:
	_tree = tree
	_main_loop = main_loop
	_options = options
	for child in tree.root.get_children():
		_autoloads.append(BalanceLabAutoload.new(child))
		if options.reuse:
			tree.root.remove_child(child)
	tree.root.tree_entered.connect(_size_window)
	if not options.reuse:
		main_loop.rebuild()


## Records the state that every run starts from.
func prepare() -> void:
	for path: String in _options.guarded:
		_snapshot.add(load(path))
	for path: String in _options.stateful:
		if ResourceLoader.has_cached(path):
			_snapshot.add(load(path))
		else:
			_unguarded.append(path)
	if _options.reuse:
		_controls = BalanceLabControls.new(_tree.root, "input_map" in _options.needs)
		for property: String in VIEW:
			_view[property] = _tree.root.get(property)
		# Uses up each node's own call of `_ready`, so that `begin` can make it at the right time.
		for autoload in _autoloads:
			autoload.strip()
			_tree.root.add_child(autoload.node)
		await clear_away()
		ProjectSettings.settings_changed.connect(func(): _has_set_a_setting = true)


## Removes all trace of a run. Returns at the start of a physics tick.
func clear_away() -> void:
	_sweep()
	for autoload in _autoloads:
		autoload.strip()
	_main_loop.strip()
	_controls.let_go()
	Engine.time_scale = FLUSH_SPEED
	# An action that was let go is "just released" for all of the next tick.
	var released_at := Engine.get_physics_frames() + 1
	await _tree.process_frame
	await _tree.process_frame
	Engine.time_scale = 1.0
	Engine.physics_ticks_per_second = _physics_rate
	Engine.max_fps = _max_fps
	await _tree.physics_frame
	if Engine.get_physics_frames() == released_at:
		await _tree.physics_frame
	_sweep()
	_snapshot.restore()
	BalanceLabHome.empty("home" in _options.needs)
	for property: String in _view:
		if _tree.root.get(property) != _view[property]:
			_tree.root.set(property, _view[property])
	# Where the two rates differ, a run must always meet frames and ticks in the same pattern.
	while (Engine.get_physics_frames() - 1) * _options.fps % _physics_rate != 0:
		await _tree.physics_frame


## Files that the last run left in memory, and whose first state was not recorded.
func lingering_files() -> Array:
	return _unguarded.filter(ResourceLoader.has_cached)


## Whether the game has a place that no reset reaches, where it could keep what a run has read.
func may_remember() -> bool:
	var reset := _autoloads.map(func(autoload): return autoload.node)
	return (
		_has_set_a_setting
		or Engine.get_singleton_list() != _singletons
		or [Engine, _tree, _tree.root].any(func(one): return not one.get_meta_list().is_empty())
		or _snapshot.unrestored.any(func(one): return is_instance_valid(one) and one not in reset)
	)


## An autoload that has freed itself cannot be made again in this process.
func lost_an_autoload() -> bool:
	return _autoloads.any(func(autoload): return not is_instance_valid(autoload.node))


func begin(run: RefCounted) -> void:
	BalanceLabShipped.first_frame = Engine.get_process_frames()
	if _options.reuse:
		_launch_again(run)
	for autoload in _autoloads:
		if is_instance_valid(autoload.node):
			run.seed_generators(autoload.node)
	for holder in _snapshot.static_holders:
		run.seed_generators(holder)
	seed(run.stream_seed("game"))


func _launch_again(run: RefCounted) -> void:
	# The order in which overlaps are reported depends on what a physics space held before.
	# Godot logs an error if the old world is freed while the window is still leaving it.
	var old_worlds := [_tree.root.world_2d, _tree.root.world_3d]
	_tree.root.world_2d = World2D.new()
	_tree.root.world_3d = World3D.new()
	old_worlds.clear()
	_tree.root.canvas_transform = Transform2D.IDENTITY
	BalanceLabShipped.start_afresh()
	seed(run.stream_seed("game.init"))
	for autoload in _autoloads:
		autoload.rebuild()
	_main_loop.rebuild()
	seed(run.stream_seed("game.ready"))
	for autoload in _autoloads:
		autoload.enter(_tree.root, autoload == _autoloads[0])
	_main_loop.initialize()
	# As at a launch, every autoload is in the tree before the first is ready.
	for autoload in _autoloads:
		autoload.make_ready()
	_main_loop.catch_up()


## A headless window is 64 pixels wide, which would move all that is placed by the screen.
func _size_window() -> void:
	if not _options.watch:
		_tree.root.size = BalanceLabShipped.first_window_size()


func _sweep() -> void:
	var kept := []
	for autoload in _autoloads:
		if is_instance_valid(autoload.node):
			kept.append(autoload.node)
	var children := _tree.root.get_children()
	children.reverse()
	for child: Variant in children:
		if is_instance_valid(child) and child not in kept:
			child.free()
	for tween in _tree.get_processed_tweens():
		tween.kill()
	_tree.paused = false
