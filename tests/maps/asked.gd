extends SceneTree
## Calls the add-on as a game does, with none of the tool around it. Answers the orders of a file.

const TABLE := "res://tables/items.tres"


func _init() -> void:
	var files := OS.get_cmdline_user_args()
	var answers := []
	for order: Dictionary in JSON.parse_string(FileAccess.get_file_as_string(files[0])):
		answers.append(callv(order.call, order.with))
	FileAccess.open(files[1], FileAccess.WRITE).store_string(JSON.stringify(answers))
	quit()


func maps(kind: String, settings: Dictionary, seeds: Array) -> Array:
	var generator := _generator(kind, settings)
	var pity := {}
	var made := []
	for map_seed: Variant in seeds:
		var map := generator.generate(map_seed, pity)
		pity = map.pity
		made.append(_plain(map))
	return made


func chunks(settings: Dictionary, places: Array) -> Array:
	var terrain: LabTerrain = _generator("terrain", settings)
	return places.map(func(at): return _plain(terrain.generate_chunk("w", Vector2i(at[0], at[1]))))


## Every cell of a world, and a map inside one of those.
func layers(world: Dictionary, by_tile: Dictionary) -> Dictionary:
	var generator := _generator("terrain", world)
	for tile: String in by_tile:
		generator.inner[tile] = _generator(by_tile[tile], {"width": 32, "height": 24})
	var top := generator.generate("world")
	var inner := []
	var deepest := {}
	for index in top.tiles.size():
		var map := top.enter(Vector2i(index % top.size.x, index / top.size.x))
		inner.append(_plain(map))
		if map.generator is LabRoads and not deepest:
			map.generator.inner["square"] = _generator("rooms", {"items": TABLE})
			deepest = _plain(map.enter(map.start))
	return {"world": _plain(top), "inner": inner, "deepest": deepest}


func saved(path: String) -> Dictionary:
	var loaded := load(path)
	if loaded is LabSavedMap:
		return _plain(loaded.generate())
	var layer: TileMapLayer = loaded.instantiate()
	var rows := []
	for y in layer.get_used_rect().size.y:
		rows.append("")
		for x in layer.get_used_rect().size.x:
			rows[-1] += ".#"[layer.get_cell_tile_data(Vector2i(x, y)).get_collision_polygons_count(0)]
	var start := _pair(layer.local_to_map(layer.get_node("Start").position))
	var marks := layer.get_children().map(func(node): return node.get_meta("row", ""))
	layer.free()
	return {"walkable": rows, "start": start, "marks": marks}


func _generator(kind: String, settings: Dictionary) -> LabGenerator:
	if kind.begins_with("res://"):
		return load(kind)
	return _with(load("res://addons/balance_lab_maps/kinds/%s.gd" % kind).new(), settings)


func _with(resource: Resource, settings: Dictionary) -> Resource:
	for key: String in settings:
		var value: Variant = settings[key]
		if key == "sample":
			resource.sample = _sample(value)
		elif key == "pieces":
			resource.pieces.assign(value.map(func(one): return _with(LabPiece.new(), one)))
		elif key == "rows" and resource is LabTable:
			resource.rows.assign(value.map(func(one): return _with(LabRow.new(), one)))
		elif key in ["items", "enemies"]:
			resource.set(key, load(value) if value is String else _with(LabTable.new(), value))
		else:
			resource.set(key, value)
	return resource


func _sample(rows: Array) -> PackedScene:
	var layer := TileMapLayer.new()
	layer.tile_set = LabPainter.plain_tile_set(LabTile.palette(LabRooms.TILES))
	for y in rows.size():
		for x in len(rows[y]):
			layer.set_cell(Vector2i(x, y), 0, Vector2i(int(rows[y][x] == "."), 0))
	var scene := PackedScene.new()
	scene.pack(layer)
	layer.free()
	return scene


func _plain(map: LabMap) -> Dictionary:
	var glyphs := map.palette.map(func(tile): return tile.glyph)
	var thing := func(one): return {"name": one.row.name, "cell": _pair(one.cell), "stats": one.stats}
	return {
		"error": map.error,
		"attempt": map.attempt,
		"rejections": map.rejections,
		"walkable": map.rows(),
		"glyphs": glyphs,
		"tiles": map.tiles.hex_encode(),
		"start": _pair(map.start),
		"exits": map.exits.map(_pair),
		"gates": map.gates.values().map(_pair),
		"areas": map.areas.map(func(area): return _pair(area.position) + _pair(area.size)),
		"items": map.items.map(thing),
		"enemies": map.enemies.map(thing),
	}


func _pair(cell: Vector2i) -> Array:
	return [cell.x, cell.y]
