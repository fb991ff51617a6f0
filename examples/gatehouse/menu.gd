extends CenterContainer


func _on_play_pressed() -> void:
	$Rows/Play.hide()
	for level: String in Game.LEVELS:
		var button := Button.new()
		button.text = level.capitalize()
		button.pressed.connect(_start.bind(level))
		$Rows/Levels.add_child(button)


func _on_quit_pressed() -> void:
	get_tree().quit()


func _start(level: String) -> void:
	Game.level = level
	get_tree().change_scene_to_file("res://siege.tscn")
