extends RefCounted
## `run.game`: questions about the running game, cheap enough to ask on every tick.
##
## `what` is a node's name, such as an autoload's, or the end of the path of its scene or script.

const BalanceLabSight := preload("sight.gd")

const TEXTS := "(texts)"
const FAINTEST := 0.05

static var _calls := {}  # by script and function, a tally of the arguments

var _tree: SceneTree
var _found := {}  # by `what`, the nodes that have entered the tree
var _matches := {}  # by the path of a scene or script, each `what` that it answers to
var _heard := {}  # by `what` and signal, a tally of the arguments
var _listened := {}  # by emitter and signal, the tallies that it goes to
var _texts_frame := -1
var _texts := []


func _init(tree: SceneTree) -> void:
	_tree = tree
	_calls.clear()
	tree.node_added.connect(_meet)


## The first such node, or null.
func find(what: String) -> Node:
	var nodes := all(what)
	return nodes[0] if nodes else null


## A variable of that node, as in `read("player.gd", "stats:health")`.
func read(what: String, path: String, otherwise: Variant = 0) -> Variant:
	var node := find(what)
	var value: Variant = node.get_indexed(path) if node else null
	return otherwise if value == null else value


## Whether such a node is there to be seen.
func shows(what: String) -> bool:
	return all(what).any(_is_seen)


## Whether a label that can be seen begins with this text, or has a line or sentence that does.
func says(text: String) -> bool:
	if _texts_frame != Engine.get_physics_frames():
		_texts_frame = Engine.get_physics_frames()
		_texts = all(TEXTS)
	for label: Variant in _texts:
		if is_instance_valid(label):
			var shown: String = label.get_parsed_text() if label is RichTextLabel else label.text
			if shown.contains(text) and _begins_a_sentence(shown, text) and _is_seen(label):
				return true
	return false


## How often such a node has emitted the signal since this was first asked, with these first
## arguments. Null stands for any. "duel:ended" is a signal of what its variable `duel` holds.
func heard(what: String, signal_name: String, ...arguments: Array) -> int:
	var signals: Dictionary = _heard.get_or_add(what, {})
	if not signals.has(signal_name) or ":" in signal_name:
		signals.get_or_add(signal_name, {})
		for node: Node in all(what):
			_listen(node, signals, signal_name)
	return _count(signals[signal_name], arguments)


## The same for a function of a script. instruments.py has it tell of each call.
func called(script: String, function: String, ...arguments: Array) -> int:
	return _count(_calls.get([script, function], {}), arguments)


static func tell(function: Array, arguments: Array) -> void:
	_tally(_calls.get_or_add(function, {}), arguments)


## Every such node.
func all(what: String) -> Array:
	if not _found.has(what):
		_found[what] = []
		_matches.clear()
		for node in _tree.root.find_children("*", "", true, false):
			if what in _names_of(node):
				_found[what].append(node)
	var nodes: Array = _found[what]
	for index in range(nodes.size() - 1, -1, -1):
		if not (is_instance_valid(nodes[index]) and nodes[index].is_inside_tree()):
			nodes.remove_at(index)
	return nodes


func _meet(node: Node) -> void:
	for what: String in _names_of(node):
		if _found.has(what) and node not in _found[what]:
			_found[what].append(node)
			for signal_name: String in _heard.get(what, {}):
				_listen(node, _heard[what], signal_name)


func _names_of(node: Node) -> Array:
	var names := [str(node.name)]
	if node is Label or node is RichTextLabel or node is Label3D:
		names.append(TEXTS)
	if node.scene_file_path:
		names += _answers_to(node.scene_file_path)
	var script: Script = node.get_script()
	while script:
		names += _answers_to(script.resource_path)
		script = script.get_base_script()
	return names


func _answers_to(path: String) -> Array:
	if not _matches.has(path):
		var fits := func(what: String) -> bool: return path == what or path.ends_with("/" + what)
		_matches[path] = _found.keys().filter(fits)
	return _matches[path]


func _listen(node: Node, signals: Dictionary, path: String) -> void:
	var signal_name := path.get_slice(":", path.get_slice_count(":") - 1)
	var emitter: Variant = node.get_indexed(path.left(path.rfind(":"))) if ":" in path else node
	if is_instance_valid(emitter) and emitter.has_signal(signal_name):
		var tallies: Array = _listened.get_or_add([emitter.get_instance_id(), signal_name], [])
		if not tallies.any(func(tally: Dictionary) -> bool: return is_same(tally, signals[path])):
			tallies.append(signals[path])
			emitter.connect(signal_name, _noter(signals[path]))


static func _noter(tally: Dictionary) -> Callable:
	return func(...arguments: Array) -> void: _tally(tally, arguments)


## An object is not kept, since that would keep it alive.
static func _tally(tally: Dictionary, arguments: Array) -> void:
	var plain := arguments.map(func(one): return one if typeof(one) < TYPE_RID else null)
	tally[plain] = tally.get(plain, 0) + 1


static func _count(tally: Dictionary, wanted: Array) -> int:
	var count := 0
	for arguments: Array in tally:
		var fits := wanted.size() <= arguments.size()
		for index in wanted.size() if fits else 0:
			fits = fits and (wanted[index] == null or wanted[index] in [arguments[index]])
		count += tally[arguments] if fits else 0
	return count


## "If you lose, try again" tells of no loss.
static func _begins_a_sentence(shown: String, text: String) -> bool:
	var before := shown.left(shown.rfind(text)).rstrip(" \t").right(1)
	return before.to_lower() == before.to_upper() and before != ","


func _is_seen(node: Node) -> bool:
	if not node.is_inside_tree():
		return false
	if node is CanvasLayer or node is Window:
		return node.visible and node.get_children().any(_is_seen)
	if node is not CanvasItem:
		return node is not Node3D or node.is_visible_in_tree()
	if not (node.is_visible_in_tree() and node.get_window().visible):
		return false
	var alpha := 1.0
	var item: CanvasItem = node
	while item:
		alpha *= item.modulate.a
		item = item.get_parent() as CanvasItem
	var screen := BalanceLabSight.screen_of(_tree.root)
	var is_in_view := node is not Control or screen.intersects(BalanceLabSight.area_of(node), true)
	return alpha >= FAINTEST and is_in_view
