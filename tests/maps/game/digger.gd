extends RefCounted
## A drunkard's walk, with a planted fault: one seed in a hundred seals its exit in.

const SIZE := 20
const STEPS := 150
const MOVES: Array[Vector2i] = [Vector2i.UP, Vector2i.DOWN, Vector2i.LEFT, Vector2i.RIGHT]

var floors := {}
var start := Vector2i(10, 10)
var exit := start


func _init(map_seed: int) -> void:
	var rng := RandomNumberGenerator.new()
	rng.seed = map_seed
	floors[start] = true
	var at := start
	for step in STEPS:
		at = (at + MOVES[rng.randi() % 4]).clampi(1, SIZE - 2)
		floors[at] = true
		if at.distance_squared_to(start) > exit.distance_squared_to(start):
			exit = at
	if posmod(map_seed, 100) == 0:
		for move in MOVES:
			floors.erase(exit + move)
