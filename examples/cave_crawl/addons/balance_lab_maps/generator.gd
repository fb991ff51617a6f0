@abstract class_name LabGenerator
extends Resource
## The settings and the pipeline that every kind of map shares: check the settings, lay out,
## validate against the budgets, try again a bounded number of times, and then fill.

## Of the whole add-on. It rises whenever the same seed and settings would give another map.
const VERSION := 1

@export_range(8, 512) var width := 64
@export_range(8, 512) var height := 48
@export_range(1, 64) var exits := 1
@export_range(1, 1000) var attempts := 20
## If not 0, any other version of the add-on gives an error, and not another map.
@export var version := 0

@export_group("Budgets")
## The share of all tiles that can be walked on.
@export_range(0.0, 1.0, 0.01) var open_share_min := 0.15
@export_range(0.0, 1.0, 0.01) var open_share_max := 0.9
## The steps from the start to each exit.
@export_range(1, 262144) var path_length_min := 12
@export_range(1, 262144) var path_length_max := 262144

@export_group("Layers")
@export var items: LabTable
@export var enemies: LabTable
## By a tile's name, the generator of the map inside it. See `LabMap.enter`.
@export var inner: Dictionary[String, Resource] = {}


## `map_seed` is any text or number. `pity` is that of the map before.
func generate(map_seed: Variant, pity: Dictionary = {}) -> LabMap:
	return _generate(_blank_map(LabSeeds.derive(0, map_seed)), pity)


## The map at one place among many, with gates on these sides that meet its neighbours'.
func generate_part(parent_seed: int, at: Vector2i, sides: Array, pity: Dictionary = {}) -> LabMap:
	var map := _blank_map(LabSeeds.derive(parent_seed, at))
	for side: Vector2i in sides:
		var along := 0.2 + 0.6 * LabSeeds.stream(parent_seed, at * 2 + side).randf()
		var gate := Vector2i(Vector2(width, height) * along)
		var edge := side.maxi(0) * Vector2i(width - 1, height - 1)
		map.gates[side] = Vector2i(edge.x, gate.y) if side.x else Vector2i(gate.x, edge.y)
	return _generate(map, pity)


## Sets the map's palette, and gives a function that lays out one attempt. That takes a LabGrid and
## a RandomNumberGenerator, and gives the reason why it failed, or "". Sets the map's error instead
## if the settings of this kind cannot work.
@abstract func _prepare(map: LabMap) -> Callable


func _blank_map(root_seed: int) -> LabMap:
	var map := LabMap.new()
	map.generator = self
	map.version = VERSION
	map.root_seed = root_seed
	map.error = _problem()
	return map


func _problem() -> String:
	if version not in [0, VERSION]:
		return "version is %d, and this add-on makes version %d" % [version, VERSION]
	var problem := LabRanges.problem(self)
	for table: LabTable in [items, enemies]:
		problem = table.problem() if table and not problem else problem
	if not problem and items and enemies:
		var counted := items.pitied()
		for name in enemies.pitied():
			if name in counted:
				problem = "an item and an enemy with pity are both named '%s': rename one" % name
	if not problem and path_length_min >= open_share_max * width * height:
		problem = "path_length_min is %d, more than the open tiles " % path_length_min
		problem += "that width, height and open_share_max allow"
	return problem


func _generate(map: LabMap, pity: Dictionary) -> LabMap:
	var lay_out := Callable() if map.error else _prepare(map)
	if map.error:
		return map
	for attempt in attempts:
		var grid := LabGrid.new(Vector2i(width, height), map.palette)
		var rng := LabSeeds.stream(LabSeeds.derive(map.root_seed, "layout"), attempt)
		var fault: String = lay_out.call(grid, rng)
		if not fault:
			_open_gates(map, grid)
			var survey := LabSurvey.new(grid, self, rng)
			fault = survey.fault
			if not fault:
				map.attempt = attempt
				return _finish(map, grid, survey, pity)
		map.rejections[fault] = map.rejections.get(fault, 0) + 1
	var reasons := PackedStringArray()
	for reason in map.rejections:
		var what := "missed %s = %s" % [reason, get(reason)] if reason in self else reason
		reasons.append("%d %s" % [map.rejections[reason], what])
	map.error = "no map in %d attempts: %s" % [attempts, ", ".join(reasons)]
	return map


func _open_gates(map: LabMap, grid: LabGrid) -> void:
	for gate: Vector2i in map.gates.values():
		grid.dig(grid.index_of(gate))
	if map.gates:
		grid.join(grid.regions())


## Contents never cause another attempt, so no change to them can move a wall.
func _finish(map: LabMap, grid: LabGrid, survey: LabSurvey, pity: Dictionary) -> LabMap:
	map.pity.assign(pity)
	var taken := survey.exits.duplicate()
	for layer: String in ["items", "enemies"]:
		var table: LabTable = get(layer)
		if table:
			var things := table.draw(LabSeeds.derive(map.root_seed, layer), map.pity)
			if not table.place(things, grid, survey, taken, LabSeeds.stream(map.root_seed, layer + " at")):
				map.error = "%d %s do not fit: lower count_max or clearance" % [things.size(), layer]
				map.items = []
				return map
			map.set(layer, things)
	map.size = grid.size
	map.tiles = grid.cropped()
	map.areas = grid.areas
	map.start = grid.cell_of(survey.start)
	map.exits.assign(Array(survey.exits).map(grid.cell_of))
	return map
