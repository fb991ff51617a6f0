extends RefCounted
## The folder that stands in for the player's home. `user://` and the system's folders are in it.

const VARIABLES := ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"]
const USUAL_FOLDERS := ["Documents", "Desktop", ".config", ".local/share"]

static var path := OS.get_environment("BALANCE_LAB_HOME").simplify_path()


## Only now, since a launcher script and the display need the real home.
static func move_in() -> void:
	for variable: String in VARIABLES:
		OS.set_environment(variable, path)
	_make_folders()


## Leaves the folders that a new player has, and no file. Most games can reach only `user://`.
static func empty(whole: bool) -> void:
	if not whole:
		_remove_all_but([], OS.get_user_data_dir())
	elif _remove_all_but(_folders(), path) < _folders().size():
		_make_folders()


static func _folders() -> Array:
	return USUAL_FOLDERS.map(path.path_join) + [OS.get_user_data_dir()]


static func _make_folders() -> void:
	for folder: String in _folders():
		DirAccess.make_dir_recursive_absolute(folder)


## Returns how many of the kept folders are there.
static func _remove_all_but(kept: Array, under: String) -> int:
	var folder := DirAccess.open(under)
	folder.include_hidden = true
	var found := 0
	for file in folder.get_files():
		folder.remove(file)
	for name in folder.get_directories():
		var inner := under.path_join(name)
		var below := 0 if folder.is_link(name) else _remove_all_but(kept, inner) + kept.count(inner)
		if not below:
			folder.remove(name)
		found += below
	return found
