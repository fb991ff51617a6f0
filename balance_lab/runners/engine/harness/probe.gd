extends RefCounted


func _init(_errors: Logger) -> void:
	pass


func answer(_questions: Array) -> Array:
	return []
