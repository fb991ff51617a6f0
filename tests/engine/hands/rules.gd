extends Node

signal ended(won: bool)

var wins := 0


func finish(_score: int, won: bool) -> void:
	# A block comes first.
	if won:
		wins += 1
	ended.emit(won)


func luck() -> int:
	randomize()
	var unseeded := RandomNumberGenerator.new()
	var other := RandomNumberGenerator.new()
	other.randomize()
	return unseeded.randi() + other.randi() + randi()
