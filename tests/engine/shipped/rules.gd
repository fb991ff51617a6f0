extends RefCounted

const GOLD := 100


static func start_gold() -> int:
	var cheats := OS.is_debug_build()
	return 9999 if cheats else GOLD


static func lives() -> int:
	return 3 if OS.has_feature("release") and not ["editor", "debug"].any(OS.has_feature) else 99


static func beside_the_game(file: String) -> String:
	if OS.has_feature("editor"):
		return ProjectSettings.globalize_path("res://" + file)
	return OS.get_executable_path().get_base_dir().path_join(file)


func is_on_screen() -> bool:
	return true
