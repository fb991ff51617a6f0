extends RefCounted
## What to call the things on a screen, in words that are the same in every run.

const NAMING := ["id", "name", "title", "type", "kind", "key"]
const MAX_CAPTION := 40

static var _variables := {}  # by the path of a script


## What sort of thing it is: a button's name in the editor, or else its scene, script or class.
static func kind_of(node: Node) -> String:
	# A name that Godot made up counts the nodes of every run before this one.
	var own := "" if node.name.begins_with("@") else str(node.name)
	var script: Script = node.get_script()
	var names := [
		own if node is BaseButton and node.owner else "",
		_stem(node.scene_file_path),
		_stem(script.resource_path) if script else "",
		own if node is BaseButton or not node.owner else "",
		"%s/%s" % [_stem(node.owner.scene_file_path), own] if node.owner else "",
	]
	for name: String in names:
		if name:
			return name
	return node.get_class()


## What tells it from others of its kind: its text, or the name of the item that it stands for.
static func caption_of(node: Node) -> String:
	var text: String = node.text if node is Button else ""
	for holder: Object in [node] + items_of(node):
		if not text:
			text = _name_in(holder)
	if not text and node is Control:
		for label: Label in node.find_children("*", "Label", true, false):
			if label.is_visible_in_tree() and (not text or text.is_valid_float()):
				text = label.text
	return text.strip_edges().replace("\n", " ").left(MAX_CAPTION)


## Each under a name of its own: its kind or else its caption, or failing both its kind and number.
static func by_handle(nodes: Array[Node]) -> Dictionary:
	var kinds := nodes.map(kind_of)
	var captions := nodes.map(caption_of)
	var found := {}
	for index in nodes.size():
		var handle: String = kinds[index]
		if kinds.count(handle) > 1 or handle == nodes[index].get_class():
			handle = captions[index]
			if not handle or captions.count(handle) > 1:
				handle = "%s %d" % [kinds[index], kinds.slice(0, index + 1).count(kinds[index])]
		found[handle] = nodes[index]
	return found


## The one with that handle, or else the first with that name or caption.
static func pick(handles: Dictionary, name: String) -> Node:
	if handles.has(name):
		return handles[name]
	for node: Node in handles.values():
		if name.nocasecmp_to(node.name) == 0 or name.nocasecmp_to(caption_of(node)) == 0:
			return node
	return null


## The names of the variables that an object's script declares.
static func variables_of(object: Object) -> Array:
	var script: Script = object.get_script()
	if not script:
		return []
	if not (script.resource_path and _variables.has(script.resource_path)):
		var names := []
		for property in script.get_script_property_list():
			if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
				names.append(property.name)
		_variables[script.resource_path] = names
	return _variables[script.resource_path]


## The game's own objects, other than nodes, that it keeps in variables.
static func items_of(holder: Object) -> Array:
	var items := []
	for variable: String in variables_of(holder):
		var value: Variant = holder.get(variable)
		if is_instance_valid(value) and value is RefCounted and value.get_script():
			items.append(value)
	return items


static func _name_in(holder: Object) -> String:
	for variable: String in variables_of(holder):
		var value: Variant = holder.get(variable)
		if variable.to_snake_case().rsplit("_", true, 1)[-1] in NAMING:
			if (value is String or value is StringName) and value:
				return value
			if value is int and holder is not Node and variable in ["type", "kind"]:
				return "%s %s" % [variable, char(65 + posmod(value, 26))]
	return _stem(holder.resource_path) if holder is Resource else ""


static func _stem(path: String) -> String:
	return "" if "::" in path else path.get_file().get_basename()
