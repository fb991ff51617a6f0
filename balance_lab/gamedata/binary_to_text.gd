extends SceneTree
## Saves each binary file that files.json lists as text. The project is otherwise empty: all that
## a file refers to gets a stand-in, so none of the game's code is loaded.

const HOLDS_NUMBERS = ["Resource", "PackedScene", "Curve"]
# A script that keeps whatever it is given, and hands it to the saver in the same order.
const RECORDER = """extends Object
var __held := {}
func _set(key, value):
	if key == &"script" or String(key).begins_with("metadata/") or __is_built_in(key):
		return false
	__held[key] = value
	return true
func _get(key):
	return __held.get(key)
func _get_property_list():
	return __held.keys().map(func(key): return {
		"name": key, "type": TYPE_NIL, "usage": PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_NIL_IS_VARIANT
	})
func __is_built_in(key):
	return ClassDB.class_get_property_list(get_class()).any(func(one): return one.name == key)
"""


class StandIns:
	extends ResourceFormatLoader
	var real := ""

	func _recognize_path(path: String, _type: StringName) -> bool:
		return path != real

	func _load(path: String, _original: String, _threads: bool, _cache: int) -> Variant:
		if path.get_extension().to_lower() in ["gd", "cs"]:
			var script := GDScript.new()
			script.source_code = RECORDER
			script.reload()
			return script
		if path.get_extension().to_lower() in ["tres", "res"]:
			return Resource.new()
		return PackedScene.new()


func _init() -> void:
	quit()  # takes effect afterwards, even if an error ends this function
	var stand_ins := StandIns.new()
	ResourceLoader.add_resource_format_loader(stand_ins, true)
	var files: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://files.json"))
	for key: String in files:
		stand_ins.real = files[key]
		var result := _converted(files[key])
		FileAccess.open("res://%s.json" % key, FileAccess.WRITE).store_string(JSON.stringify(result))
	ResourceLoader.remove_resource_format_loader(stand_ins)


func _converted(path: String) -> Dictionary:
	var content := _unpacked(path)
	if content.size() < 24:
		return {"error": "Godot cannot load it"}
	var type := content.slice(24, 24 + content.decode_u32(20)).get_string_from_utf8()
	if ClassDB.class_exists(type) and type not in HOLDS_NUMBERS and not "Shape" in type:
		return {"error": "it is a %s, which holds no game numbers" % type, "is_art": true}
	if content.hex_encode().contains("script/source".to_utf8_buffer().hex_encode()):
		return {"error": "it has a built-in script, which loading it would run"}
	var loaded := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	var saved := "res://text.tscn" if loaded is PackedScene else "res://text.tres"
	if loaded == null or ResourceSaver.save(loaded, saved) != OK:
		return {"error": "Godot cannot load it"}
	var text := FileAccess.get_file_as_string(saved)
	for needed in ResourceLoader.get_dependencies(path):
		if needed.begins_with("uid://"):  # which this project does not know, so has dropped
			var field := ' path="%s"' % needed.get_slice("::", 2)
			text = text.replace(field, ' uid="%s"%s' % [needed.get_slice("::", 0), field])
	return {"text": text}


## All that follows the file's first four bytes.
func _unpacked(path: String) -> PackedByteArray:
	var content := FileAccess.get_file_as_bytes(path)
	var magic := content.slice(0, 4).get_string_from_ascii()
	if magic != "RSCC":
		return content.slice(4) if magic == "RSRC" else PackedByteArray()
	var copy := FileAccess.open("res://packed", FileAccess.WRITE)
	copy.store_buffer("GCPF".to_ascii_buffer() + content.slice(4))
	copy.close()
	var file := FileAccess.open_compressed("res://packed", FileAccess.READ)
	return file.get_buffer(file.get_length()) if file else PackedByteArray()
