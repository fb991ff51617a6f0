extends Node

const CHANCE := 0.02
const GUARANTEE := 50
const LATE := 0

var rng := RandomNumberGenerator.new()
var misses := 0


func pull() -> bool:
	misses += 1
	if rng.randf() < CHANCE or misses >= GUARANTEE + LATE:
		misses = 0
	return misses == 0
