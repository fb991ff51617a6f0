extends RefCounted

const Digger := preload("digger.gd")
const ROWS := ["#####", "#...#", "#.#.#", "#...#", "##.##", "##.##"]
const PLACES := {"start": Vector2i(1, 1), "exits": [Vector2i(2, 5)], "items": [Vector2i(3, 1)]}
const SHIFT := Vector2i(-7, 3)


func play(run: Object) -> Dictionary:
	if run.level == "given":
		for one: Dictionary in run.inputs.maps:
			var options := {"diagonal": one.diagonal, "start": Vector2i(one.start[0], one.start[1])}
			options.exits = [Vector2i(one.exit[0], one.exit[1])]
			run.map(one.rows, options)
	elif run.level == "forms":
		_report_in_every_form(run)
	elif run.level == "typed":
		return run.map(str_to_var(run.inputs.source), str_to_var(run.inputs.options))
	elif run.level == "same":
		return run.map(ROWS, PLACES)
	else:
		var dug := Digger.new(run.seed)
		var rule := func(cell: Vector2i) -> bool: return dug.floors.has(cell)
		var places := {"walkable": rule, "start": dug.start, "exits": [dug.exit]}
		var outcome: Dictionary = run.map(Vector2i.ONE * Digger.SIZE, places)
		return outcome if outcome.won or run.level == "dug" else {"timed_out": true}
	return {"won": true}


func _report_in_every_form(run: Object) -> void:
	var numbers := []
	var cells := {}
	var ground := _layer()
	var walls := _layer()
	var both := _layer()
	var grid := GridMap.new()
	for y in ROWS.size():
		numbers.append([])
		for x in 5:
			var is_wall: bool = ROWS[y][x] == "#"
			var cell := Vector2i(x, y) + SHIFT
			numbers[y].append(7 if is_wall else 2)
			cells[cell] = not is_wall
			ground.set_cell(cell, 0, Vector2i.ZERO)
			both.set_cell(cell, 0, Vector2i(int(is_wall), 0))
			grid.set_cell_item(Vector3i(cell.x, 0, cell.y), 4)
			if is_wall:
				walls.set_cell(cell, 0, Vector2i(1, 0))
				grid.set_cell_item(Vector3i(cell.x, 1, cell.y), 5)
	var shifted := {"start": PLACES.start + SHIFT, "items": [PLACES.items[0] + SHIFT]}
	shifted.exits = PLACES.exits[0] + SHIFT
	run.map(ROWS, PLACES)
	run.map(numbers, PLACES.merged({"walkable": [2]}))
	run.map(cells, shifted)
	run.map(both, shifted)
	run.map(both, shifted.merged({"walkable": [Vector2i.ZERO]}))
	run.map([ground, walls], shifted)
	run.map(grid, shifted.merged({"walkable": [4]}))
	for node: Node in [ground, walls, both, grid]:
		node.free()


func _layer() -> TileMapLayer:
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = GradientTexture2D.new()
	layer.tile_set.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	atlas.create_tile(Vector2i(1, 0))
	atlas.get_tile_data(Vector2i(1, 0), 0).add_collision_polygon(0)
	return layer
