extends SceneTree
## The script that Godot is started with. It gives way at once to the game's own main loop.

const BalanceLabMain := preload("main.gd")

# Static, so that it outlives this script's time on the tree.
static var _main: BalanceLabMain


func _init() -> void:
	_main = BalanceLabMain.new(self)


func _initialize() -> void:
	_main.serve()
