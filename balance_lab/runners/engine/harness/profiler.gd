extends Node
## Times one run: the parts of its frames, its scripts, and how many nodes it has.
##
## It is the last node to be processed. The scripts are timed by Godot's own profiler, which prints.

const LAST := 2147483647
const COUNT_AGAIN := 1.25  # the growth at which the nodes are counted by kind again

var _printed := BalanceLabPrinted.new()
var _run: RefCounted
var _parts := {}  # microseconds
var _part := "start"
var _since := Time.get_ticks_usec()
var _deadline: int
var _is_cut_short := false
var _nodes := []  # [seconds of play, nodes]
var _crowd := {}
var _crowd_size := 0


class BalanceLabPrinted:
	extends Logger
	var lines := []

	func _log_message(message: String, _error: bool) -> void:
		lines.append(message.strip_edges())


func _init(tree: SceneTree, run: RefCounted, max_seconds: float) -> void:
	_run = run
	_deadline = _since + int(max_seconds * 1e6)
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = LAST
	process_physics_priority = LAST
	tree.root.add_child(self, false, INTERNAL_MODE_BACK)
	tree.physics_frame.connect(_on_tick)
	tree.process_frame.connect(_enter.bind("process"))
	EngineDebugger.profiler_enable("scripts", true)


func _physics_process(_delta: float) -> void:
	_enter("physics")


func _process(_delta: float) -> void:
	_enter("between")


func report(loads: Dictionary) -> Dictionary:
	_enter("start")
	_sample()
	OS.add_logger(_printed)
	Engine.print_to_stdout = true
	EngineDebugger.profiler_enable("scripts", false)
	return {
		"parts": _parts,
		"printed": _printed.lines,
		"nodes": _nodes,
		"crowd": _crowd,
		"loads": loads,
		"cut_short": _is_cut_short,
	}


func _on_tick() -> void:
	_enter("ticks")
	if _nodes.is_empty() or _run.time >= _nodes[-1][0] + 1.0:
		_sample()
	if _since > _deadline and not _run.finished:
		_is_cut_short = true
		_run.finish({"timed_out": true})


func _enter(part: String) -> void:
	var now := Time.get_ticks_usec()
	_parts[_part] = _parts.get(_part, 0) + now - _since
	_part = part
	_since = now


func _sample() -> void:
	var orphans := int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT))
	var count := get_tree().get_node_count() + orphans
	_nodes.append([_run.time, count])
	if count > _crowd_size * COUNT_AGAIN:
		_crowd_size = count
		_crowd = {"nodes outside the tree": orphans} if orphans else {}
		for node in get_tree().root.find_children("*", "", true, false):
			# A scene's other nodes go with its root.
			if node.scene_file_path or not node.owner:
				var script: Script = node.get_script()
				var kind: String = script.resource_path if script else node.get_class()
				kind = node.scene_file_path if node.scene_file_path else kind
				_crowd[kind] = _crowd.get(kind, 0) + 1
	_since = Time.get_ticks_usec()
