extends SceneTree
## Asks the engine which built-in properties its nodes and resources have, and how they hold
## a value. From the repository's root:
##
##     godot --headless -s tools/engine_classes.gd -- balance_lab/gamedata/engine_classes.json
##
## A property is listed as [type, default, range, kind], where kind is "exact", "float32", or
## "" if it does not simply hold what it is given. A subclass repeats only what differs.

const PROBES := {
	TYPE_BOOL: [true, false],
	TYPE_STRING: ["probe"],
	TYPE_STRING_NAME: [&"probe"],
	TYPE_VECTOR2: [Vector2(3.25, 7.5), Vector2(0.25, 0.5)],
	TYPE_VECTOR2I: [Vector2i(33, 70)],
	TYPE_VECTOR3: [Vector3(3.25, 7.5, 2.5), Vector3(0.25, 0.5, 0.75)],
	TYPE_VECTOR3I: [Vector3i(33, 70, 5)],
	TYPE_COLOR: [Color(0.25, 0.5, 0.75, 0.5)],
}
# Their values depend on each other, on the order they are set in, or on the parent.
const ENTANGLED := {
	"Range": ["value", "page", "min_value", "max_value"],
	"Control": ["layout_mode", "anchors_preset", "anchor_", "offset_", "grow_"],
	"Sprite2D": ["frame"],
	"Sprite3D": ["frame"],
	"AnimatedSprite2D": ["frame"],
	"AnimatedSprite3D": ["frame"],
	"Label": ["visible_"],
	"RichTextLabel": ["visible_"],
	"CapsuleShape2D": ["radius", "height"],
	"CapsuleShape3D": ["radius", "height"],
	"CapsuleMesh": ["radius", "height"],
	"Curve": ["min_", "max_", "point_count"],
	"PathFollow2D": ["progress"],
	"PathFollow3D": ["progress"],
}
const PAIRED := ["_min", "_max", "_begin", "_end"]

var _known := {}


func _init() -> void:
	var lines := []
	var names := Array(ClassDB.get_class_list())
	names.sort()
	for name: String in names:
		if _is_wanted(name):
			var own := _describe(name).duplicate()
			var parent := String(ClassDB.get_parent_class(name))
			var inherited := _describe(parent)
			for key: String in inherited:
				if own.get(key) == inherited[key]:
					own.erase(key)
			lines.append('"%s":%s' % [name, JSON.stringify([parent, own], "", true, true)])
	var file := FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE)
	file.store_string("{\n" + ",\n".join(lines) + "\n}\n")
	print("classes: %d" % lines.size())
	quit()


func _is_wanted(name: String) -> bool:
	var holds_data := (
		ClassDB.is_parent_class(name, "Node") or ClassDB.is_parent_class(name, "Resource")
	)
	return holds_data and ClassDB.class_get_api_type(name) == ClassDB.API_CORE


func _describe(name: String) -> Dictionary:
	if name in _known:
		return _known[name]
	var described := {}
	if _is_wanted(name):
		described = _describe(ClassDB.get_parent_class(name)).duplicate()
	if _is_wanted(name) and ClassDB.can_instantiate(name):
		for property in ClassDB.class_get_property_list(name):
			if property.type != TYPE_NIL and property.usage & PROPERTY_USAGE_STORAGE:
				described[property.name] = _probe(name, property, described.get(property.name))
	_known[name] = described
	return described


func _probe(name: String, property: Dictionary, inherited: Variant) -> Array:
	var object: Object = ClassDB.instantiate(name)
	var default: Variant = object.get(property.name)
	var limits := _limits(property)
	var kind := "exact"
	var probes: Array = PROBES.get(property.type, [])
	if property.type in [TYPE_INT, TYPE_FLOAT]:
		probes = _numbers(property, limits, default)
	if inherited != null:
		kind = inherited[3]
	elif property.type != TYPE_OBJECT and (probes.is_empty() or _is_entangled(name, property.name)):
		kind = ""
	for probe: Variant in probes if inherited == null and kind else []:
		object.set(property.name, probe)
		var held: Variant = object.get(property.name)
		if typeof(held) == typeof(probe) and held == probe:
			continue
		if not (probe is float and held == PackedFloat32Array([probe])[0]):
			kind = ""
			break
		kind = "float32"
	if object is Node:
		object.free()
	var shown := var_to_str(default) if kind and property.type != TYPE_OBJECT else ""
	return [type_string(property.type), shown, limits if kind else [], kind]


func _is_entangled(name: String, property: String) -> bool:
	for base: String in ENTANGLED:
		if ClassDB.is_parent_class(name, base) and ENTANGLED[base].any(property.begins_with):
			return true
	return PAIRED.any(property.ends_with)


func _limits(property: Dictionary) -> Array:
	var parts: PackedStringArray = property.hint_string.split(",")
	if property.hint == PROPERTY_HINT_ENUM and property.type == TYPE_INT and property.hint_string:
		var members := []
		for part in parts:
			var next: int = members[-1] + 1 if members else 0
			members.append(part.get_slice(":", 1).to_int() if ":" in part else next)
		return [members.min(), members.max()]
	if property.hint != PROPERTY_HINT_RANGE or parts.size() < 2:
		return []
	var scale := PI / 180.0 if "radians_as_degrees" in parts else 1.0
	return [
		null if "or_less" in parts else parts[0].to_float() * scale,
		null if "or_greater" in parts else parts[1].to_float() * scale,
	]


func _numbers(property: Dictionary, limits: Array, default: Variant) -> Array:
	if property.hint == PROPERTY_HINT_ENUM:
		return [default]
	var low: float = limits[0] if limits and limits[0] != null else 0.0
	var high: float = limits[1] if limits and limits[1] != null else low + 40.0
	high = minf(high, low + 40.0)
	var inside := [lerpf(low, high, 0.137), lerpf(low, high, 0.731)]
	if property.type == TYPE_INT:
		return inside.map(func(number: float) -> int: return ceili(number))
	return inside
