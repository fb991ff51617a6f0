extends RefCounted
## One autoload, made new for each run. Compiled scripts point at its node, so the node is kept.

var node: Node

var _script: Script
var _scene: PackedScene
var _held_back := {}  # children that are kept out of the tree for now, and the place of each


func _init(autoload: Node) -> void:
	node = autoload
	_script = node.get_script()
	if node.scene_file_path:
		_scene = load(node.scene_file_path)


## Leaves a bare node outside the tree.
func strip() -> void:
	if not is_instance_valid(node):
		return
	if node.get_parent():
		node.get_parent().remove_child(node)
	for child in node.get_children():
		child.free()
	for entry in node.get_signal_list():
		for connection in node.get_signal_connection_list(entry.name):
			node.disconnect(entry.name, connection.callable)
	for connection in node.get_incoming_connections():
		if connection.signal.is_connected(connection.callable):
			connection.signal.disconnect(connection.callable)
	for group in node.get_groups():
		node.remove_from_group(group)
	for key in node.get_meta_list():
		node.remove_meta(key)
	node.set_script(null)
	node.set_process(false)
	node.set_physics_process(false)


## Runs the initializers and `_init` again, and gives a scene new children.
func rebuild() -> void:
	var model: Node = _scene.instantiate() if _scene else ClassDB.instantiate(node.get_class())
	if not _scene:
		_copy_properties(model)
	node.set_script(_script)
	if _scene:
		_take_over(model)
	model.free()


## Enters the tree. Godot would make the children ready at once, so those with scripts stay out.
func enter(root: Window, is_first: bool) -> void:
	# Nothing is ready before the first autoload, and `_enter_tree` may look for a child.
	if not is_first and not node.has_method("_enter_tree"):
		for child in node.get_children():
			if _is_scripted(child) or child.find_children("*", "", true, false).any(_is_scripted):
				_held_back[child] = child.get_index()
		for child: Node in _held_back:
			node.remove_child(child)
	root.add_child(node)


## As at a launch: after the autoloads before it, and its children before itself.
func make_ready() -> void:
	for child: Node in _held_back:
		node.add_child(child)
		node.move_child(child, _held_back[child])
	_held_back.clear()
	node.notification(Node.NOTIFICATION_READY)
	node.ready.emit()


static func _is_scripted(child: Node) -> bool:
	return child.get_script() != null


func _take_over(model: Node) -> void:
	_copy_properties(model)
	for entry in model.get_signal_list():
		for connection in model.get_signal_connection_list(entry.name):
			var callable: Callable = connection.callable
			if connection.flags & CONNECT_PERSIST and callable.get_object() != model:
				node.connect(entry.name, callable, connection.flags)
			elif connection.flags & CONNECT_PERSIST:
				var own := Callable(node, callable.get_method())
				node.connect(
					entry.name, own.bindv(callable.get_bound_arguments()), connection.flags
				)
	for child in model.get_children():
		# The script's `_init` made this one, and has just made another for the kept node.
		if child.owner == null:
			child.free()
	for child in model.find_children("*", "", true, false):
		for property in child.get_property_list():
			if property.type == TYPE_OBJECT and property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
				if child.get(property.name) == model:
					child.set(property.name, node)
	model.replace_by(node, true)


func _copy_properties(model: Node) -> void:
	for property in model.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			node.set(property.name, model.get(property.name))
