class_name LabSurvey
extends RefCounted
## The walk over a laid-out grid: it checks that all is joined, and finds a start and exits.

## The budget that the grid misses, or another reason to reject it. Empty if there is none.
var fault := ""
var start: int
var exits := PackedInt32Array()
## Every open tile, nearest to the start first.
var ground: PackedInt32Array
var distance: PackedInt32Array

var _grid: LabGrid


func _init(grid: LabGrid, budgets: LabGenerator, rng: RandomNumberGenerator) -> void:
	_grid = grid
	var open := grid.open_tiles()
	var count := open.count(1)
	var share := float(count) / (grid.size.x * grid.size.y)
	if count == 0 or share < budgets.open_share_min:
		fault = "open_share_min"
		return
	if share > budgets.open_share_max:
		fault = "open_share_max"
		return
	distance = grid.blank_numbers()
	var spots := grid.spots if grid.spots else _roomy(open, budgets.exits + 1)
	start = grid.start
	if start < 0:  # at one end of the map, so that the way is long
		grid.flood(spots[rng.randi_range(0, spots.size() - 1)], open.duplicate(), distance)
		start = spots[0]
		for spot in spots:
			start = spot if distance[spot] > distance[start] else start
	ground = grid.flood(start, open, distance)
	if ground.size() < count:
		fault = "cut_off"
	else:
		_place_exits(spots, budgets)


func _roomy(open: PackedByteArray, least: int) -> PackedInt32Array:
	var all := PackedInt32Array()
	var roomy := PackedInt32Array()
	var stride := _grid.stride
	for index in open.size():
		if open[index]:
			all.append(index)
			if open[index - 1] and open[index + 1] and open[index - stride] and open[index + stride]:
				roomy.append(index)
	return roomy if roomy.size() >= maxi(least, all.size() / 20) else all


## The first is the furthest that the budget allows, and each other is far from all before it.
func _place_exits(spots: PackedInt32Array, budgets: LabGenerator) -> void:
	var allowed := PackedInt32Array()
	var clearance := PackedInt32Array()
	var too_far := 0
	for spot in spots:
		if distance[spot] > budgets.path_length_max:
			too_far += 1
		elif distance[spot] >= budgets.path_length_min:
			allowed.append(spot)
			clearance.append(distance[spot])
	if allowed.size() < budgets.exits:
		fault = "exits" if allowed else "path_length_max" if too_far else "path_length_min"
		return
	while true:
		var best := 0
		for place in allowed.size():
			best = place if clearance[place] > clearance[best] else best
		exits.append(allowed[best])
		if exits.size() == budgets.exits:
			return
		var exit := _grid.cell_of(allowed[best])
		for place in allowed.size():
			var apart := (_grid.cell_of(allowed[place]) - exit).abs()
			clearance[place] = mini(clearance[place], apart.x + apart.y)
