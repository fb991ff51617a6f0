@tool
extends RefCounted
## Where balance_lab is installed. An editor that was started from the desktop has a short PATH.

## Written by `init --dock`, or by the user's choice. This folder is never committed.
const NOTE := "res://.godot/balance_lab_program.txt"
const ENVIRONMENTS := [".venv", "venv", "../.venv", "../venv"]


## The program and its first arguments. Empty if there is none.
static func command() -> PackedStringArray:
	for path in _places():
		if FileAccess.file_exists(path):
			var is_python := path.get_file().begins_with("python")
			return [path, "-P", "-m", "balance_lab"] if is_python else [path]
	return []


static func remember(path: String) -> void:
	DirAccess.make_dir_absolute(NOTE.get_base_dir())
	var note := FileAccess.open(NOTE, FileAccess.WRITE)
	if note:
		note.store_string(path)


static func _places() -> PackedStringArray:
	var on_windows := OS.get_name() == "Windows"
	var folders := PackedStringArray()
	for folder: String in ENVIRONMENTS:
		var environment := ProjectSettings.globalize_path("res://").path_join(folder)
		folders.append(environment.path_join("Scripts" if on_windows else "bin"))
	folders += OS.get_environment("PATH").split(";" if on_windows else ":", false)
	folders.append(OS.get_environment("USERPROFILE" if on_windows else "HOME") + "/.local/bin")
	var places := PackedStringArray()
	if FileAccess.file_exists(NOTE):
		places.append(FileAccess.get_file_as_string(NOTE).strip_edges())
	for folder in folders:
		places.append(folder.path_join("balance_lab.exe" if on_windows else "balance_lab"))
	return places
