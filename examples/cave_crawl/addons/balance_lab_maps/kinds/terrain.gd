class_name LabTerrain
extends LabGenerator
## Open country, from fields of height and moisture: an island, or chunks of an endless world.

enum { SEA, WATER, SAND, DESERT, GRASS, FOREST, TREE, HILLS, MOUNTAIN, BRIDGE, BERRIES, ORE }

const TILES: Array[Array] = [
	["sea", "w", false, "2c5d8f", "="],
	["water", "~", false, "4a8bbf", "="],
	["sand", ":", true, "e6d7a3", "~"],
	["desert", "_", true, "cdbf7c", "^"],
	["grass", ".", true, "8fbb62", "T"],
	["forest", ",", true, "649a4f", "T"],
	["tree", "T", false, "649a4f", ","],
	["hills", "n", true, "a39d74", "^"],
	["mountain", "^", false, "85807c", "n"],
	["bridge", "=", true, "a9773f", "~"],
	["berries", "b", true, "8fbb62", "T"],
	["ore", "o", true, "a39d74", "^"],
]

@export_group("Terrain")
## About how many tiles lie between one hill and the next.
@export_range(4.0, 512.0, 1.0) var feature_size := 30.0
## Heights are from 0 to 1.
@export_range(0.0, 1.0, 0.01) var sea_level := 0.4
@export_range(0.0, 1.0, 0.01) var mountain_level := 0.7
## With more there is more forest, and with less more desert.
@export_range(0.0, 1.0, 0.01) var moisture := 0.5
## The share of grass that has berries, and of hills that have ore.
@export_range(0.0, 1.0, 0.001) var resource_density := 0.02
## Whether the land sinks towards the map's edge. A chunk's never does.
@export var island := true
## A region with fewer tiles is filled in. The others get a bridge or a pass.
@export_range(1, 10000) var least_region := 20

var _world_seed: int
var _is_chunk := false
var _corner := Vector2i.ZERO


## One piece of an endless world, with a gate to each neighbour. Another attempt would not fit
## those, so the budgets do not apply.
func generate_chunk(world_seed: Variant, at: Vector2i, pity: Dictionary = {}) -> LabMap:
	var chunk: LabTerrain = duplicate()
	chunk._is_chunk = true
	chunk._world_seed = LabSeeds.derive(0, world_seed)
	chunk._corner = at * Vector2i(width, height)
	chunk.open_share_min = 0.0
	chunk.open_share_max = 1.0
	chunk.path_length_min = 1
	chunk.path_length_max = width * height
	return chunk.generate_part(chunk._world_seed, at, LabMap.SIDES, pity)


func _prepare(map: LabMap) -> Callable:
	map.palette = LabTile.palette(TILES)
	if sea_level >= mountain_level:
		map.error = "sea_level is %s, and must be below mountain_level" % sea_level
	return _lay_out


func _lay_out(grid: LabGrid, rng: RandomNumberGenerator) -> String:
	var world := _world_seed if _is_chunk else rng.randi()
	var heights := LabSeeds.noise(world, "height", feature_size, 4)
	var damp := LabSeeds.noise(world, "moisture", feature_size, 2)
	var dice := LabSeeds.noise(world, "dice", 1.0, 1)  # a roll for each tile, by its place alone
	dice.noise_type = FastNoiseLite.TYPE_VALUE
	var shore := mini(width, height) * 0.22 if island and not _is_chunk else 0.0
	var middle := Vector2(width - 1, height - 1) / 2.0
	var tiles := grid.tiles
	for y in height:
		var first := grid.index_of(Vector2i(0, y))
		for x in width:
			var at := Vector2(_corner.x + x, _corner.y + y)
			var level := 0.5 + 0.5 * heights.get_noise_2dv(at)
			if shore > 0.0:
				var out := ((at - middle).abs() - middle + Vector2(shore, shore)).maxf(0.0) / shore
				level += 0.04 - 0.4 * out.length_squared()
			if level < sea_level:
				tiles[first + x] = SEA if level < sea_level - 0.08 else WATER
			else:
				var wet := moisture + 0.5 * damp.get_noise_2dv(at)
				tiles[first + x] = _land(level, wet, 0.5 + 0.5 * dice.get_noise_2dv(at))
	grid.walled = false
	grid.join(grid.cull(least_region, _is_chunk))
	return ""


func _land(level: float, wet: float, roll: float) -> int:
	if level > mountain_level:
		return MOUNTAIN
	if level < sea_level + 0.035:
		return SAND
	if level > mountain_level - 0.05:
		return ORE if roll < resource_density else HILLS
	if wet > 0.56:
		return TREE if roll < 0.35 else FOREST
	return DESERT if wet < 0.34 else BERRIES if roll < resource_density else GRASS
