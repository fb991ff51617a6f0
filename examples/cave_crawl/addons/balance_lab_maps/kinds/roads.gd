class_name LabRoads
extends LabGenerator
## A town: Voronoi districts, roads that an L-system grows, and plots along them.

enum { GRASS, AVENUE, STREET, SQUARE, WATER, BRIDGE, TREE, HOUSE, SHOP, DOOR, FIELD }
enum District { MARKET, HOMES, FARMS, PARK }

const TILES: Array[Array] = [
	["grass", ",", true, "93b86b", "T"],
	["avenue", ".", true, "d8cdb6", "T"],
	["street", ":", true, "c2ad86", "T"],
	["square", "_", true, "e4dccb", "T"],
	["water", "~", false, "4a8bbf", "="],
	["bridge", "=", true, "a9773f", "~"],
	["tree", "T", false, "93b86b", ","],
	["house", "#", false, "b5573f", "+"],
	["shop", "%", false, "5d6f8c", "+"],
	["door", "+", true, "54382a", "#"],
	["field", '"', true, "d6bb5a", "T"],
]
# By district: the chance of a side street, the least and most for a plot's side, and of a tree.
const _BRANCHING: Array[float] = [1.0, 0.85, 0.35, 0.0]
const _PLOTS: Array[Vector2i] = [Vector2i(3, 5), Vector2i(2, 4), Vector2i(4, 7)]
const _TREES: Array[float] = [0.02, 0.07, 0.03, 0.28]

@export_group("Town")
## About how many tiles a district is across.
@export_range(8, 128) var district_size := 18
## The tiles from one crossing to the next.
@export_range(6, 32) var block_size := 9
## How many times a street may branch off another.
@export_range(0, 8) var branchings := 3
## The chance that a place for a plot is built on.
@export_range(0.0, 1.0, 0.01) var density := 0.9
@export var river := true


func _prepare(map: LabMap) -> Callable:
	map.palette = LabTile.palette(TILES)
	if exits > 4:
		map.error = "exits is %d, and a town has four roads out" % exits
	return _lay_out


func _lay_out(grid: LabGrid, rng: RandomNumberGenerator) -> String:
	var centre := Vector2i(Vector2(grid.size) * Vector2(_near_half(rng), _near_half(rng)))
	var districts := _districts(grid, rng, centre)
	if river:
		_run_river(grid, rng, centre)
	var kerbs := _grow_roads(grid, rng, districts, centre)
	grid.fill(Rect2i(centre, Vector2i(2, 2)).grow(mini(2, mini(width, height) / 8)), SQUARE)
	grid.start = grid.index_of(centre)
	for kerb in kerbs:
		if districts[kerb.x] != District.PARK and rng.randf() < density:
			_build_plot(grid, rng, kerb, districts[kerb.x])
	var tiles := grid.tiles
	for index in tiles.size():
		if tiles[index] == GRASS and rng.randf() < _TREES[districts[index]]:
			tiles[index] = TREE
	grid.walled = false
	grid.cull(tiles.size())
	return "" if grid.is_open(grid.start) else "cut_off"


func _near_half(rng: RandomNumberGenerator) -> float:
	return rng.randf_range(0.38, 0.58)


## Each tile's is that of the nearest site. There is a site in every square of `district_size`.
func _districts(grid: LabGrid, rng: RandomNumberGenerator, centre: Vector2i) -> PackedInt32Array:
	var districts := grid.blank_numbers()
	var nearest := grid.blank_numbers()
	nearest.fill(1 << 30)
	var reach := Vector2i.ONE * (district_size * 3 / 2)
	for top in range(0, height, district_size):
		for left in range(0, width, district_size):
			var site := Vector2i(left, top)
			site += Vector2i(rng.randi() % district_size, rng.randi() % district_size)
			var out := (Vector2(site - centre) / Vector2(grid.size)).length() + rng.randf() * 0.2
			var kind := District.MARKET if out < 0.3 else District.HOMES if out < 0.55 else District.FARMS
			kind = District.PARK if out > 0.35 and rng.randf() < 0.22 else kind
			var around := Rect2i(site - reach, 2 * reach).intersection(Rect2i(0, 0, width, height))
			for y in range(around.position.y, around.end.y):
				var first := grid.index_of(Vector2i(0, y))
				for x in range(around.position.x, around.end.x):
					var away := site.distance_squared_to(Vector2i(x, y))
					if away < nearest[first + x]:
						nearest[first + x] = away
						districts[first + x] = kind
	return districts


func _run_river(grid: LabGrid, rng: RandomNumberGenerator, centre: Vector2i) -> void:
	var bends := LabSeeds.noise(rng.randi(), "river", 36.0, 1)
	var course := centre.x + width * (0.26 if rng.randf() < 0.5 else -0.24)
	for y in height:
		var x := int(course + bends.get_noise_1d(y) * minf(width * 0.11, 9.0))
		grid.fill(Rect2i(x - 1, y, 3, 1).intersection(Rect2i(0, 0, width, height)), WATER)


## The L-system. A symbol is a road's tip: its tile, its heading and its depth. It is rewritten as
##     Tip(d) -> Block Tip(d) [left Tip(d + 1)] [right Tip(d + 1)]
## where the district allows each branch, and dropped where the block meets a road, water or the
## edge. Depth 0 is an avenue, which is wide and has bridges. Gives the kerbs: a tile and a step.
func _grow_roads(
	grid: LabGrid, rng: RandomNumberGenerator, districts: PackedInt32Array, centre: Vector2i
) -> Array[Vector2i]:
	var kerbs: Array[Vector2i] = []
	var tips: Array[Vector3i] = []
	for heading in 4:
		tips.append(Vector3i(grid.index_of(centre), heading, 0))
	var head := 0
	while head < tips.size():
		var tip := tips[head]
		head += 1
		var length := block_size + rng.randi_range(-1, 2)
		var end := _lay_block(grid, tip, length, kerbs)
		if end < 0:
			continue
		if tip.z == 0 or districts[end] != District.PARK:
			tips.append(Vector3i(end, tip.y, tip.z))
		for turn: int in [1, 3]:
			if tip.z < branchings and rng.randf() < _BRANCHING[districts[end]]:
				var heading := (tip.y + turn) % 4
				var across := grid.steps[heading] if tip.z == 0 and heading < 2 else 0
				tips.append(Vector3i(end + across, heading, tip.z + 1))
	return kerbs


## Gives the tile where it ends, or -1 if the road can go no further.
func _lay_block(grid: LabGrid, tip: Vector3i, length: int, kerbs: Array[Vector2i]) -> int:
	var step := grid.steps[tip.y]
	var side := grid.steps[1 - tip.y % 2]
	var is_avenue := tip.z == 0
	var tiles := grid.tiles
	var end := tip.x
	var laid := 0
	while laid < length and tiles[end + step] != LabGrid.OUTSIDE:
		if not is_avenue:
			if tiles[end + step] != GRASS:
				break
			if laid == 2 and _has_neighbour(tiles, end, side):
				return -1
		end += step
		laid += 1
	if laid < 3 and not is_avenue:
		return -1
	for index in range(tip.x + step, end + step, step):
		for lane: int in [index, index + side] if is_avenue else [index]:
			tiles[lane] = BRIDGE if tiles[lane] == WATER else AVENUE if is_avenue else STREET
		kerbs.append(Vector2i(index + side * int(is_avenue), side))
		kerbs.append(Vector2i(index, -side))
	if is_avenue and laid < length:
		grid.spots.append(end)
	return end if laid == length else -1


## Whether a road runs alongside, too near to leave room for plots.
func _has_neighbour(tiles: PackedByteArray, index: int, side: int) -> bool:
	for step: int in [side, -side]:
		for away in range(1, block_size / 2 + 1):
			var tile := tiles[index + away * step]
			if tile == LabGrid.OUTSIDE:
				break
			if tile == STREET or tile == AVENUE:
				return true
	return false


func _build_plot(grid: LabGrid, rng: RandomNumberGenerator, kerb: Vector2i, district: int) -> void:
	var door := kerb.x + kerb.y
	if grid.tiles[door] != GRASS:
		return
	var is_field := district == District.FARMS and rng.randf() < 0.75
	var sides := _PLOTS[district if is_field else mini(district, District.HOMES)]
	var inward := grid.cell_of(door) - grid.cell_of(kerb.x)
	var along := Vector2i(inward.y, inward.x).abs()
	var front := rng.randi_range(maxi(3, sides.x), sides.y)
	var corner := grid.cell_of(door) - along * (front / 2)
	var far := corner + along * (front - 1) + inward * (rng.randi_range(sides.x, sides.y) - 1)
	var plot := Rect2i(corner, Vector2i.ONE).merge(Rect2i(far, Vector2i.ONE))
	if _is_free(grid, plot):
		grid.fill(plot, FIELD if is_field else SHOP if district == District.MARKET else HOUSE)
		grid.tiles[door] = FIELD if is_field else DOOR
		grid.areas.append(plot)


## All grass, and touching no other plot.
func _is_free(grid: LabGrid, plot: Rect2i) -> bool:
	if not Rect2i(Vector2i.ZERO, grid.size).encloses(plot.grow(1)):
		return false
	for y in range(plot.position.y - 1, plot.end.y + 1):
		var first := grid.index_of(Vector2i(0, y))
		for x in range(plot.position.x - 1, plot.end.x + 1):
			var tile := grid.tiles[first + x]
			if tile >= HOUSE or (tile != GRASS and plot.has_point(Vector2i(x, y))):
				return false
	return true
