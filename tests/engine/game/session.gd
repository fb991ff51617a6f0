extends Node

signal scored

var gold := 10
var history := []
var readied := 0
var dice := RandomNumberGenerator.new()
var omen := randi()


func _ready() -> void:
	readied += 1
	dice.randomize()
	scored.connect(func() -> void: gold += 1)
	add_child(Node.new())


func pay_later() -> void:
	get_tree().create_timer(1.0).timeout.connect(func() -> void: Fighter.made += 100)
	create_tween().tween_callback(func() -> void: gold += 100).set_delay(1.0)
