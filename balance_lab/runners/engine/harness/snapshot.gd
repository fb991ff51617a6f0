extends RefCounted
## Remembers static variables and cached resources, and puts back in place what a run changed.

# What is only seen or heard is not worth the time.
const PRESENTATION := [
	"Texture",
	"Image",
	"Mesh",
	"Material",
	"Shader",
	"Font",
	"Theme",
	"StyleBox",
	"AudioStream",
	"SpriteFrames",
	"Animation",
	"TileSet",
	"MeshLibrary",
]
# Of the engine's classes but resources, those that keep nothing of a file.
const FORGETFUL := ["Object", "RefCounted", "RandomNumberGenerator", "RegEx", "GDScriptNativeClass"]

## Objects that were met, and whose state cannot be put back: nodes, an `AStar2D` and the like.
var unrestored := []
## Scripts that have static variables.
var static_holders: Array[Script] = []

var _harness_folder: String = get_script().resource_path.get_base_dir()
var _seen := {}
var _variables := []  # [object, name, value]
var _properties := []  # the same, for the engine's own, which come as a new copy each time
var _containers := []  # [container, shallow copy]


func add(start: Variant) -> void:
	var pending := [start]
	while pending:
		var value: Variant = pending.pop_back()
		var type := typeof(value)
		if type == TYPE_OBJECT:
			if is_instance_valid(value) and not _seen.has(value):
				_seen[value] = true
				if value is not Resource and value.get_class() not in FORGETFUL:
					unrestored.append(value)
				if value is not Node:
					_add_object(value, pending)
		elif type >= TYPE_DICTIONARY:
			if type > TYPE_ARRAY or not value.is_read_only():
				_containers.append([value, value.duplicate()])
			if type <= TYPE_ARRAY and not _met_before(value):
				pending.append_array(value.values() if type == TYPE_DICTIONARY else value)


func restore() -> void:
	# A setter may change a variable that was put back before it, so go round again.
	for attempt in 3:
		var changed := false
		for entry: Array in _variables:
			if not is_same(entry[0].get(entry[1]), entry[2]):
				entry[0].set(entry[1], entry[2])
				changed = true
		if not changed:
			break
	for entry: Array in _properties:
		if entry[0].get(entry[1]) != entry[2]:
			entry[0].set(entry[1], entry[2])
	for entry: Array in _containers:
		# Equal dictionaries may differ in order, which a hash does see.
		if entry[0] != entry[1] or (entry[0] is Dictionary and hash(entry[0]) != hash(entry[1])):
			entry[0].clear()
			if entry[0] is Dictionary:
				entry[0].merge(entry[1])
			else:
				entry[0].append_array(entry[1])


func _add_object(object: Object, pending: Array) -> void:
	if object is PackedScene:
		pending.append_array(object.get("_bundled").get("variants", []))
		return
	if object is Script:
		if object.resource_path.begins_with(_harness_folder):
			return
		pending.append_array(object.get_script_constant_map().values())
	var native: bool = (
		object is Resource and object is not Script and not PRESENTATION.any(object.is_class)
	)
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			var value: Variant = object.get(property.name)
			_variables.append([object, property.name, value])
			pending.append(value)
			if object is Script and object not in static_holders:
				static_holders.append(object)
		elif native and property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			if not property.name.begins_with("resource_"):
				var value: Variant = object.get(property.name)
				_properties.append([object, property.name, value])
				# A JSON's data and a resource's metadata are no copies, and can be changed in place.
				if value is Dictionary or value is Array:
					if is_same(value, object.get(property.name)):
						pending.append(value)


## Containers can hold themselves, and have no identity to look up but a hash of their content.
func _met_before(container: Variant) -> bool:
	var alike: Array = _seen.get_or_add(hash(container), [])
	if alike.any(func(other): return is_same(other, container)):
		return true
	if not container.is_empty():
		alike.append(container)
	return false
