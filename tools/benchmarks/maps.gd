extends SceneTree
## Makes maps with the default settings: `-- KIND SIDE COUNT`.


func _init() -> void:
	var asked := OS.get_cmdline_user_args()
	var generator: Resource = load("res://addons/balance_lab_maps/kinds/%s.gd" % asked[0]).new()
	generator.width = int(asked[1])
	generator.height = int(asked[1])
	var failed := false
	for map_seed in int(asked[2]):
		failed = generator.generate(map_seed).error != "" or failed
	quit(int(failed))
