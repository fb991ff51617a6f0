extends RefCounted
## Calls the function that the level names, with the input `file`.

static var kept: Resource


func play(run) -> Dictionary:
	var metrics: Variant = call(run.level, run.inputs.get("file", ""))
	return {"won": true, "metrics": metrics if metrics else {}}


func loads(file: String) -> void:
	var loaded := load(file)  # asks
	if loaded is PackedScene:
		loaded.instantiate().free()


func keeps(file: String) -> void:
	kept = load(file)
	Engine.set_meta("kept", kept)


func measures(file: String) -> Dictionary:
	return {"width": load(file).get_width()}


func reads_table(file: String) -> Dictionary:
	return {"least": load(file).get_meta("least")}


func has_class(name: String) -> Dictionary:
	return {"found": ClassDB.class_exists(name)}


func probes(_file: String) -> void:
	ResourceLoader.exists("res://no_level.tscn")
	ResourceLoader.exists("uid://dddddddd")
	FileAccess.open("res://no_mod.json", FileAccess.READ)
	ConfigFile.new().load("user://settings.cfg")
	for save in ["user://save.tres", "user://save.res", OS.get_environment("HOME") + "/save.tres"]:
		ResourceLoader.load(save)
	Engine.get_main_loop().root.get_texture().get_image()
	DisplayServer.keyboard_get_keycode_from_physical(KEY_A)
	push_warning("only a warning")


func complains(_file: String) -> void:
	for turn in 3:
		Engine.get_main_loop().root.get_node("Door%d" % turn)  # no such node
	push_error("no gold in %s" % RefCounted.new())
	ResourceLoader.load("res://no_icon.png")
	FileAccess.get_file_as_string("res://waves.json")


func saves(_file: String) -> Dictionary:
	var home := OS.get_environment("HOME")
	var folders := ["user://", home, home + "/.local/share", OS.get_config_dir(), OS.get_cache_dir()]
	folders.append(OS.get_system_dir(OS.SYSTEM_DIR_DOCUMENTS))
	folders.append(OS.get_system_dir(OS.SYSTEM_DIR_DESKTOP))
	folders.append(OS.get_temp_dir())
	folders.append(OS.get_executable_path().get_base_dir())
	var found := 0
	for index in folders.size():
		var save: String = folders[index].path_join("my_game_%d.txt" % index)
		found += int(FileAccess.file_exists(save))
		FileAccess.open(save, FileAccess.WRITE).store_string("1")
	return {"found": found}
