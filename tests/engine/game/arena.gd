extends Node2D

var frames := 0
var ticks := 0
var luck := RandomNumberGenerator.new()


func _ready() -> void:
	$Reach.shape.radius *= 2.0


func _process(_delta: float) -> void:
	frames += 1


func _physics_process(_delta: float) -> void:
	ticks += 1
