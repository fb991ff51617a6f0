@tool
extends EditorPlugin


func _enter_tree() -> void:
	FileAccess.open("res://plugin_ran.txt", FileAccess.WRITE).store_string("yes")
