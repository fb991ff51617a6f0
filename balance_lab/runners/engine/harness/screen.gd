extends RefCounted
## Stands in for the renderer, which a headless Godot never calls: ends each frame with its signals.

const BalanceLabView := preload("view.gd")

# By an enabler's `enable_mode`, which has the same values in 2D and 3D.
const ENABLED := [
	Node.PROCESS_MODE_INHERIT, Node.PROCESS_MODE_ALWAYS, Node.PROCESS_MODE_WHEN_PAUSED
]

## Whether a notifier was in view of a camera that may also cull what is behind an occluder.
var ignored_occluders := false

var _tree: SceneTree
var _ends_frames := false
var _viewports: Array[Viewport] = []
var _notifiers := {}  # those in the tree, and whether each is on screen
var _shown := []  # those on screen, the latest first, which is the order that Godot tells them in


## Call before any node enters the tree.
func _init(tree: SceneTree, is_needed: bool) -> void:
	_tree = tree
	tree.node_added.connect(_meet)
	if is_needed:
		_await_end_of_frame()


func shows(notifier: Node) -> bool:
	return _notifiers.get(notifier, false)


func _meet(node: Node) -> void:
	if node is VisibleOnScreenNotifier2D or node is VisibleOnScreenNotifier3D:
		_notifiers[node] = false
		if not _ends_frames:  # it came from a pack, or from an imported scene
			_await_end_of_frame()
	elif node is Viewport:
		_viewports.append(node)
	else:
		return
	node.tree_exiting.connect(_forget.bind(node), CONNECT_ONE_SHOT)


## Leaving the tree is not leaving the screen: no signal comes.
func _forget(node: Node) -> void:
	if node is Viewport:
		_viewports.erase(node)
	elif shows(node):
		_shown.erase(node)
	_notifiers.erase(node)


## A timer runs out after `_process`, and what it defers comes after tweens and deletions too.
func _await_end_of_frame() -> void:
	_ends_frames = true
	_tree.create_timer(0.0).timeout.connect(_end_frame, CONNECT_DEFERRED)


func _end_frame() -> void:
	_await_end_of_frame()
	RenderingServer.frame_pre_draw.emit()
	if _notifiers and RenderingServer.render_loop_enabled:
		_cull()
	RenderingServer.frame_post_draw.emit()


func _cull() -> void:
	var in_view := {}
	var entering := []
	# The root, which came first, is drawn last.
	for viewport: Viewport in _viewports.slice(1) + _viewports.slice(0, 1):
		if BalanceLabView.is_drawn(viewport):
			entering = _look_through(viewport, in_view) + entering
	var changed := entering + _shown.filter(func(node): return not in_view.has(node))
	for kind in ["Node2D", "Node3D"]:
		# A listener may free a notifier that is still to be told.
		for node: Variant in changed:
			if is_instance_valid(node) and _notifiers.has(node) and node.is_class(kind):
				_tell(node, in_view.has(node))
	if changed:
		_shown = (entering + _shown).filter(func(node): return _notifiers.get(node, false))


## Adds to `in_view`, and returns those of the added that were not on screen, the last drawn first.
func _look_through(viewport: Viewport, in_view: Dictionary) -> Array:
	var view := BalanceLabView.new(viewport)
	var entering := []
	for node: Node in _notifiers:
		if not in_view.has(node) and (view.shows_2d(node) if node is Node2D else view.shows_3d(node)):
			in_view[node] = true
			if not _notifiers[node]:
				entering.append(node)
				ignored_occluders = ignored_occluders or view.may_occlude(node)
	entering.sort_custom(func(one, other): return one.is_greater_than(other))
	return entering


func _tell(notifier: Node, is_shown: bool) -> void:
	_notifiers[notifier] = is_shown
	notifier.emit_signal("screen_entered" if is_shown else "screen_exited")
	if is_instance_valid(notifier) and notifier.get("enable_node_path"):
		var target := notifier.get_node_or_null(notifier.enable_node_path)
		if target and is_shown:
			target.process_mode = ENABLED[notifier.enable_mode]
		elif target:
			target.process_mode = Node.PROCESS_MODE_DISABLED
