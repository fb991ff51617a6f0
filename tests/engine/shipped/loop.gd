class_name PoisonLoop
extends SceneTree

signal bitten

var poison := 0
var doses := 0


func _initialize() -> void:
	doses += 5
	bitten.connect(func() -> void: poison += 1)


func _physics_process(_delta: float) -> bool:
	bitten.emit()
	return false
