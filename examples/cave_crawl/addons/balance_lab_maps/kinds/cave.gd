class_name LabCave
extends LabGenerator
## A cave, by a cellular automaton.

enum { ROCK, FLOOR, MOSS, WATER, STONES }

const TILES: Array[Array] = [
	["rock", "#", false, "3b342f", "."],
	["floor", ".", true, "b9a588", "#"],
	["moss", ",", true, "93a06c", "#"],
	["water", "~", false, "3f7f9c", "="],
	["stepping stones", "=", true, "8fa9ad", "~"],
]

@export_group("Cave")
## The share of rock that it starts from.
@export_range(0.0, 1.0, 0.01) var rock := 0.49
## Rounds in which each tile becomes what most of its 3 x 3 square is.
@export_range(0, 20) var smoothing := 4
## Whether other regions get a tunnel to the largest. If not, they are filled in.
@export var join_regions := true
## A region with fewer tiles is filled in either way.
@export_range(1, 10000) var least_region := 14
## With 0 the cave is dry.
@export_range(0.0, 1.0, 0.01) var dampness := 0.3


func _prepare(map: LabMap) -> Callable:
	map.palette = LabTile.palette(TILES)
	return _lay_out


func _lay_out(grid: LabGrid, rng: RandomNumberGenerator) -> String:
	var stride := grid.stride
	var firsts := range(2 * stride + 2, height * stride, stride)  # of each row inside the wall
	var tiles := grid.tiles
	for first: int in firsts:
		for index in range(first, first + width - 2):
			tiles[index] = FLOOR if rng.randf() >= rock else ROCK
	for turn in smoothing:
		var old := tiles.duplicate()
		for first: int in firsts:
			var left := 0
			var middle := old[first - stride] + old[first] + old[first + stride]
			for next in range(first + 1, first + width - 1):
				var right := old[next - stride] + old[next] + old[next + stride]
				tiles[next - 1] = FLOOR if left + middle + right > 4 else ROCK
				left = middle
				middle = right
	var damp := LabSeeds.noise(rng.randi(), "damp", 18.0, 2)
	for index in tiles.size() if dampness > 0.0 else 0:
		if tiles[index] == FLOOR:
			var level := damp.get_noise_2d(index % stride, index / stride) + dampness
			tiles[index] = WATER if level > 0.72 else MOSS if level > 0.52 else FLOOR
	for index in grid.join(grid.cull(least_region if join_regions else tiles.size())):
		for step in grid.steps:  # a rough tunnel
			if tiles[index + step] == ROCK and rng.randf() < 0.6 and not grid.is_on_edge(index + step):
				tiles[index + step] = FLOOR
	return ""
