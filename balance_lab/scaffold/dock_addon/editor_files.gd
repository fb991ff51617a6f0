@tool
extends RefCounted
## The editor's copies of the files that a fix writes. An old one would undo it at the next save.

const SETTINGS := "res://project.godot"
const DATA_TABS := "the text files of the script editor"

var _files: Array
var _texts := {}  # the script editor's tab of each file that has one


## To be made before the files are written.
func _init(files: Array) -> void:
	_files = files
	for file: String in files:
		_texts[file] = _text_editor_of(file)


## The files whose unsaved changes a reload would lose.
func unsaved() -> PackedStringArray:
	var found := PackedStringArray(Array(_open_scenes_using(_files)).filter(_may_be_unsaved))
	for file: String in _files:
		var held := ResourceLoader.get_cached_ref(file)
		if _texts[file] and _is_typed_in(_texts[file]):
			found.append(file)
		elif file.get_extension() == "tres" and held and _is_edited(held):
			found.append(file)
		elif file.get_extension() not in ["gd", "tres", "tscn"]:
			if _tabs("TextEditor").any(_is_typed_in) and DATA_TABS not in found:
				found.append(DATA_TABS)
	return found


func reload() -> void:
	var scenes := _open_scenes_using(_files)
	for file: String in _files:
		var held := ResourceLoader.get_cached_ref(file)
		if held is GDScript:
			held.source_code = FileAccess.get_file_as_string(file)
			held.reload(true)
		if held:
			ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_REPLACE)
		if file == SETTINGS:
			_reload_settings()
		if is_instance_valid(_texts[file]):
			_reload_text(_texts[file], file)
		EditorInterface.get_resource_filesystem().update_file(file)
	var inspected := EditorInterface.get_inspector().get_edited_object()
	if inspected:
		inspected.notify_property_list_changed()
	if scenes:
		await _reload_scenes(scenes)


## The editor passes over a request for a scene until it has finished changing to the last one.
func _reload_scenes(scenes: PackedStringArray) -> void:
	var tree := EditorInterface.get_base_control().get_tree()
	var root := EditorInterface.get_edited_scene_root()
	var in_front := root.scene_file_path if root else ""
	for scene in scenes:
		EditorInterface.reload_scene_from_path(scene)
		await tree.process_frame
		await tree.process_frame
	if in_front:
		EditorInterface.open_scene_from_path(in_front)


## Saved as it is, a scene would keep the old values of what it instances, as overrides.
static func _open_scenes_using(files: Array) -> PackedStringArray:
	var found := PackedStringArray()
	for scene in EditorInterface.get_open_scenes():
		if scene and _uses(scene, files, {}):
			found.append(scene)
	return found


static func _uses(scene: String, files: Array, seen: Dictionary) -> bool:
	if scene in files:
		return true
	seen[scene] = true
	for dependency in ResourceLoader.get_dependencies(scene):
		var path := dependency.get_slice("::", 0)
		if path.begins_with("uid://"):
			var is_known := ResourceUID.has_id(ResourceUID.text_to_id(path))
			path = ResourceUID.uid_to_path(path) if is_known else dependency.get_slice("::", 2)
		var is_scene := path.get_extension() in ["tscn", "scn"]
		if is_scene and path not in seen and _uses(path, files, seen):
			return true
	return false


## Only the tabs tell. Where they cannot be found, the scene has to be closed.
static func _may_be_unsaved(scene: String) -> bool:
	var editor := EditorInterface.get_base_control()
	for holder in editor.find_children("", "EditorSceneTabs", true, false):
		for tabs: TabBar in holder.find_children("", "TabBar", true, false):
			var titles := range(tabs.tab_count).map(tabs.get_tab_title)
			var stem := scene.get_file().get_basename()
			return titles.any(func(one): return one.ends_with("(*)") and stem in one)
	return true


## A tab does not tell its file. Scripts are listed in the tabs' order, and others go by their text.
static func _text_editor_of(file: String) -> TextEdit:
	var scripts := EditorInterface.get_script_editor().get_open_scripts()
	var of_scripts := _tabs("ScriptTextEditor")
	for at in mini(scripts.size(), of_scripts.size()):
		if scripts[at].resource_path == file:
			return of_scripts[at]
	var saved := FileAccess.get_file_as_string(file).replace("\r\n", "\n")
	var alike := _tabs("TextEditor").filter(func(one): return one.text == saved)
	return alike[0] if alike.size() == 1 else null


static func _tabs(kind: String) -> Array:
	var found := []
	for editor in EditorInterface.get_script_editor().get_open_script_editors():
		if editor.get_class() == kind:
			found.append(editor.get_base_editor())
	return found


static func _is_typed_in(text: TextEdit) -> bool:
	return text.get_version() != text.get_saved_version()


static func _reload_text(text: TextEdit, file: String) -> void:
	var line := text.get_caret_line()
	var scrolled := text.scroll_vertical
	text.text = FileAccess.get_file_as_string(file)
	text.tag_saved_version()
	text.set_caret_line(line)
	text.scroll_vertical = scrolled


## Godot's own mark of an edited resource is also on many that are as they were loaded.
static func _is_edited(held: Resource) -> bool:
	var saved := ResourceLoader.load(held.resource_path, "", ResourceLoader.CACHE_MODE_IGNORE)
	return _content(held, held.resource_path, {}) != _content(saved, held.resource_path, {})


## What a save would write of the value. `numbers` has the resources that were met before.
static func _content(value: Variant, file: String, numbers: Dictionary) -> Variant:
	var inner := []
	if value is Array:
		inner = value
	elif value is Dictionary:
		inner = value.keys() + value.values()
	elif value is not Resource:
		return value
	elif value.resource_path.get_slice("::", 0) not in [file, ""]:
		return value.resource_path
	elif value in numbers:
		return numbers[value]
	else:
		numbers[value] = numbers.size()
		for property: Dictionary in value.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				inner.append(value.get(property.name))
	var content := []
	for one: Variant in inner:
		content.append(_content(one, file, numbers))
	return content


static func _reload_settings() -> void:
	var saved := ConfigFile.new()
	saved.load(SETTINGS)
	for section in saved.get_sections():
		for key in saved.get_section_keys(section):
			var value: Variant = saved.get_value(section, key)
			var setting := "%s/%s" % [section, key]
			if ProjectSettings.has_setting(setting):
				if var_to_str(ProjectSettings.get_setting(setting)) != var_to_str(value):
					ProjectSettings.set_setting(setting, value)
