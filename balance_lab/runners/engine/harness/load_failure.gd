extends RefCounted
## A file, a node or a script's instance that Godot could not make, and went on without.

const SELF := preload("load_failure.gd")

const EXTENSION_LIST := "res://.godot/extension_list.cfg"
const OUTSIDE := "a file outside the project"
const LFS_POINTER := "version https://git-lfs"
# Rules come from these. A picture or a sound that a script asks for may be optional.
const RULE_BEARING := ["gd", "cs", "tscn", "scn", "tres", "res", "json", "blend", "glb", "gltf"]
const PATH := r"""(?:res|user|uid)://(?:.*?\.[a-zA-Z]\w*(?=\.?(?:[ :'"]|$))|\w*)"""

var path: String  # empty where no file is to blame
var message: String  # Godot's own
var frames: Array
var detail := ""  # what Godot said of the file before
var holder := ""  # the scene, resource or settings file that needs it
var line := 0
var needed_by := ""


func _init(failed_path: String, said: String, calls: Array) -> void:
	path = failed_path
	message = said
	frames = calls


static func paths_in(text: String) -> Array:
	if "://" not in text:
		return []
	return RegEx.create_from_string(PATH).search_all(text).map(func(one): return one.get_string())


## An error of the text loader starts with the file and the line that it was reading.
static func of_file(said: String, calls: Array, starts_with_holder: bool) -> RefCounted:
	var paths := paths_in(said)
	var missed := SELF.new(paths[-1] if paths else OUTSIDE, said, calls)
	if starts_with_holder and paths:
		missed.holder = paths[0]
		missed.line = said.trim_prefix(paths[0] + ":").get_slice(" ", 0).to_int()
		missed.detail = said if paths.size() == 1 else ""
	return missed


## The extensions and autoloads that the project lists, and this process lacks.
static func at_launch(root: Node) -> Array:
	var lacking := []
	for extension in FileAccess.get_file_as_string(EXTENSION_LIST).split("\n", false):
		if not GDExtensionManager.is_extension_loaded(extension):
			lacking.append(SELF.new(extension, "", []))
			lacking[-1].needed_by = "the game"
	for setting in ProjectSettings.get_property_list():
		var autoload: String = setting.name.trim_prefix("autoload/")
		if autoload != setting.name and not root.has_node(autoload):
			var file: String = ProjectSettings.get_setting(setting.name).trim_prefix("*")
			if ResourceUID.has_id(ResourceUID.text_to_id(file)):
				file = ResourceUID.ensure_path(file)
			lacking.append(SELF.new(file, "", []))
			lacking[-1].holder = "res://project.godot"
			lacking[-1].needed_by = "the autoload " + autoload
	return lacking


## Takes in a later error about the same file.
func learn_from(later: RefCounted) -> void:
	detail = detail if detail else later.detail
	if not holder:
		holder = later.holder
		line = later.line
		needed_by = later.needed_by


## A save is not, since every run starts with none. Nor is what an import made of a file.
func is_of_the_game() -> bool:
	var file := holder if holder else path
	return not file or (file.left(6) in ["res://", "uid://"] and "//.godot/" not in file)


func voids_the_run() -> bool:
	if holder or needed_by or not path or path.get_extension().to_lower() in RULE_BEARING:
		return true
	return path.begins_with("uid://") or FileAccess.file_exists(path + ".import")


## As the error log reports a script error.
func report() -> Dictionary:
	var at: Array = [holder, line] if holder else frames[0] if frames else [path, 0]
	var text := "something did not load: " + message
	if path:
		var user := needed_by if needed_by else _node_at_line()
		text = ("%s needs %s, which " % [user, path] if user else path + " ") + _cause()
		text += ". To play without it, list it in `ignore_errors` under [engine]"
	return {"message": text, "file": at[0], "line": at[1], "frames": frames, "earlier": detail}


func _node_at_line() -> String:
	var lines := FileAccess.get_file_as_string(holder).split("\n") if holder else []
	for index in range(mini(line, lines.size()) - 1, -1, -1):
		if lines[index].begins_with('[node name="'):
			return "the node " + lines[index].get_slice('"', 1)
	return ""


func _cause() -> String:
	var file := FileAccess.open(path, FileAccess.READ) if path.begins_with("res://") else null
	if not file:
		return "is missing, or is left out of the private copy"
	if file.get_buffer(LFS_POINTER.length()) == LFS_POINTER.to_ascii_buffer():
		return "is a Git LFS pointer, and not the file itself. Run `git lfs pull`"
	var extension := path.get_extension().to_lower()
	if extension == "cs":
		return "is C#, and C# is not built here"
	var import_settings := FileAccess.get_file_as_string(path + ".import")
	if "\nvalid=false" in import_settings:
		return "could not be imported"
	if import_settings or extension == "blend":
		return "must be imported by your editor. Open the project there once"
	return "has no library that loads here" if extension == "gdextension" else "did not load"
