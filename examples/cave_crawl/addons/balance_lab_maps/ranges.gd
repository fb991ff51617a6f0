class_name LabRanges
extends RefCounted
## Holds settings to their `@export_range`, which Godot does only in the inspector.


## What is wrong, or empty. No NAME_min may be above its NAME_max either.
static func problem(settings: Resource) -> String:
	for property in settings.get_property_list():
		if property.hint != PROPERTY_HINT_RANGE:
			continue
		var name: String = property.name
		var ends: PackedFloat64Array = property.hint_string.split_floats(",")
		var value: Variant = settings.get(name)
		if not (ends[0] <= value and value <= ends[1]):
			var shown: Array = Array(ends).map(LabSeeds.as_text)
			return "%s is %s, and must be from %s to %s" % [name, value, shown[0], shown[1]]
		var upper := name.trim_suffix("_min") + "_max"
		if name.ends_with("_min") and value > settings.get(upper):
			return "%s is %s, above %s, which is %s" % [name, value, upper, settings.get(upper)]
	return ""
