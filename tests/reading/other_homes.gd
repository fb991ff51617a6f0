extends SceneTree
## `-- save` makes the binary files. Without it, prints what Godot reads from each home.


func _initialize() -> void:
	quit()
	if "save" in OS.get_cmdline_user_args():
		_save()
		return
	var config := ConfigFile.new()
	config.load("res://odd.cfg")
	var sections := {}
	for section in config.get_sections():
		sections[section] = {}
		for key in config.get_section_keys(section):
			sections[section][key] = config.get_value(section, key)
	var book: Node = load("res://book.gd").new()
	book._ready()
	var orc: Resource = load("res://orc.res")
	var camp: Node = load("res://camp.scn").instantiate()
	var read := {
		"odd.cfg": sections,
		"project.godot::game/lives": ProjectSettings.get_setting("game/lives"),
		"project.godot::game/foes/imp/hp": ProjectSettings.get_setting("game/foes/imp/hp"),
		"book.gd::foes": book.foes,
		"book.gd::cards.jab.cost": book.cards.jab.cost,
		"book.gd::cards.nova.stats": book.cards.nova.stats,
		"orc.res::hp": orc.hp,
		"orc.res::speed": orc.speed,
		"orc.res::armor": orc.armor,
		"orc.res::drops": orc.drops,
		"orc.res::pet.hp": orc.pet.hp,
		"orc.res::boss.hp": orc.boss.hp,
		"text.tres::boss.pet.hp": load("res://text.tres").boss.pet.hp,
		"camp.scn::.:size": camp.size,
		"camp.scn::Tent:size": camp.get_node("Tent").size,
		"camp.scn::Tent/Timer:wait_time": camp.get_node("Tent/Timer").wait_time,
	}
	print("READ ", JSON.stringify(read, "", false, true))
	book.free()
	camp.free()


func _save() -> void:
	var stats: GDScript = load("res://stats.gd")
	var king: Resource = stats.new()
	king.hp = 500
	ResourceSaver.save(king, "res://king.res")
	var orc: Resource = stats.new()
	orc.hp = 30
	orc.speed = 0.1
	orc.drops = {"gold": [1, 2.5], "é": 3}
	orc.pet = stats.new()
	orc.pet.hp = 4
	orc.boss = load("res://king.res")
	orc.icon = load("res://icon.tres")
	ResourceSaver.save(orc, "res://orc.res", ResourceSaver.FLAG_COMPRESS)
	ResourceSaver.save(load("res://tent.tscn"), "res://tent.scn")
	ResourceSaver.save(load("res://camp.tscn"), "res://camp.scn", ResourceSaver.FLAG_COMPRESS)
	ResourceSaver.save(BoxMesh.new(), "res://box.res", ResourceSaver.FLAG_COMPRESS)
	var code := GDScript.new()
	code.source_code = "extends Resource\n@export var hp := 1\n"
	code.reload()
	ResourceSaver.save(code.new(), "res://inline.res", ResourceSaver.FLAG_COMPRESS)
