extends Node

@export var step := 1

var beats := 0
var frames := 0

@onready var timer: Timer = %Beat
@onready var witnessed: int = %Witness.saw_readied


func _process(_delta: float) -> void:
	frames += 1


func _on_beat() -> void:
	beats += step
