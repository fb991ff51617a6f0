extends RefCounted
## What `run.map` is given, read into one grid: where one can walk, and the start, exits and items.
##
## The grid has a ring of wall around it, so that no step needs a check of its bounds.

const MAX_TILES := 1048576
const OPTIONS := ["walkable", "start", "exits", "items", "diagonal", "storey"]
const WALKABLE_HINT := 'Give "walkable": a list of %s, a function of a cell, or true for all'

## Why it cannot be read. If this is set, nothing else is.
var problem := ""
## Why the generator gave no map.
var failure := ""
var area: Rect2i
var stride: int
var open := PackedByteArray()
var diagonal := false
## Cells, under "start", "exits" and "items". A key that the bot left out is absent.
var places := {}

var _walkable: Variant


func _init(source: Variant, options: Variant) -> void:
	if options is not Dictionary:
		problem = "its second argument must be a Dictionary"
		return
	if source is Object and source.has_method("as_report"):
		var report: Dictionary = source.as_report()
		failure = report.error
		source = null if failure else report.rows
		options = report.options.merged(options, true)
	for key: Variant in options:
		if key not in OPTIONS:
			problem = "'%s' is not one of its options: %s" % [key, ", ".join(OPTIONS)]
			return
	if source == null:
		failure = failure if failure else "the generator gave no map"
		return
	_walkable = options.get("walkable")
	diagonal = bool(options.get("diagonal", false))
	_read(source, options.get("storey", 0))
	for key: String in ["start", "exits", "items"]:
		if options.has(key):
			places[key] = _cells(key, options[key])
	if places.get("start", []).size() > 1:
		problem = "'start' is one cell"
	elif not places.has("start") and not places.is_empty():
		problem = "exits and items need a 'start' to be reached from"


## A cell's place in the grid. One outside the map gets a corner of the ring.
func index_of(cell: Vector2i) -> int:
	var inside := cell - area.position + Vector2i.ONE
	return inside.y * stride + inside.x if area.has_point(cell) else 0


func _read(source: Variant, storey: int) -> void:
	if source is Rect2i or source is Vector2i:
		if _walkable is Callable:
			_fill(source if source is Rect2i else Rect2i(Vector2i.ZERO, source), _walkable)
		else:
			problem = 'a size needs "walkable", a function of a cell'
	elif source is TileMapLayer:
		_read_layers([source])
	elif source is Object and source.is_class("GridMap"):
		_read_grid_map(source, storey)
	elif source is Dictionary:
		_read_cells(source, "values")
	elif source is Array and not source.is_empty() and source[0] is TileMapLayer:
		_read_layers(source)
	elif source is Array or source is PackedStringArray:
		_read_rows(source)
	else:
		var given: String = source.get_class() if source is Object else type_string(typeof(source))
		problem = "it takes rows, a Dictionary, a size, a TileMapLayer or a GridMap, not " + given


func _read_rows(rows: Variant) -> void:
	var width := 0
	for row: Variant in rows:
		if row is not String and typeof(row) < TYPE_ARRAY:
			problem = "each row must be a String or an array. For a flat array, give its size"
			return
		width = maxi(width, len(row))
	var rule := func(cell: Vector2i) -> bool:
		return cell.x < len(rows[cell.y]) and _allows(cell, rows[cell.y][cell.x], "values")
	_fill(Rect2i(0, 0, width, rows.size()), rule)


func _read_cells(values: Dictionary, what: String) -> void:
	var bounds := Rect2i()
	for cell: Variant in values:
		if cell is not Vector2i:
			problem = "a Dictionary's keys must be Vector2i, not " + type_string(typeof(cell))
			return
		bounds = _merged(bounds, Rect2i(cell, Vector2i.ONE))
	var rule := func(cell: Vector2i) -> bool:
		return values.has(cell) and _allows(cell, values[cell], what)
	_fill(bounds, rule)


## A cell is open if some layer has a tile there, and no layer's tile is in the way.
func _read_layers(layers: Array) -> void:
	var bounds := Rect2i()
	for layer: TileMapLayer in layers:
		var tiles := layer.tile_set
		if tiles and tiles.tile_shape != TileSet.TILE_SHAPE_SQUARE:
			var is_diamond := tiles.tile_layout >= TileSet.TILE_LAYOUT_DIAMOND_RIGHT
			if tiles.tile_shape != TileSet.TILE_SHAPE_ISOMETRIC or not is_diamond:
				problem = "it measures square tiles, and isometric ones in a diamond layout"
				return
		bounds = _merged(bounds, layer.get_used_rect())
	if _walkable == null and not layers.any(_tells_what_blocks):
		problem = "the TileSet has no physics layer to tell walls by. "
		problem += WALKABLE_HINT % "atlas coordinates"
		return
	_fill(bounds, _walkable if _walkable is Callable else _is_open_in.bind(layers))


func _tells_what_blocks(layer: TileMapLayer) -> bool:
	var tiles := layer.tile_set
	return tiles != null and (tiles.get_physics_layers_count() > 0 or _has_flag(tiles))


func _has_flag(tiles: TileSet) -> bool:
	return tiles.get_custom_data_layer_by_name("walkable") >= 0


func _is_open_in(cell: Vector2i, layers: Array) -> bool:
	var has_tile := false
	for layer: TileMapLayer in layers:
		if layer.get_cell_source_id(cell) < 0:
			continue
		has_tile = true
		if _walkable != null:
			if not _allows(cell, layer.get_cell_atlas_coords(cell), "atlas coordinates"):
				return false
		elif _blocks(layer, layer.get_cell_tile_data(cell)):
			return false
	return has_tile


func _blocks(layer: TileMapLayer, tile: TileData) -> bool:
	if tile == null:
		problem = "a cell holds a scene, or a tile that its TileSet lacks. "
		problem += WALKABLE_HINT % "atlas coordinates"
		return true
	if _has_flag(layer.tile_set):
		return not tile.get_custom_data("walkable")
	for physics in layer.tile_set.get_physics_layers_count():
		if layer.collision_enabled and tile.get_collision_polygons_count(physics) > 0:
			return true
	return false


## An item that stands on a floor, and is no floor itself, is in the way.
func _read_grid_map(grid: Object, storey: int) -> void:
	if _walkable is Array:
		_walkable = _walkable.map(_item_id.bind(grid.mesh_library))
	var items := {}
	for cell: Vector3i in grid.get_used_cells():
		if cell.y == storey:
			var above: int = grid.get_cell_item(cell + Vector3i.UP)
			var is_covered: bool = above >= 0 and _walkable is Array and above not in _walkable
			items[Vector2i(cell.x, cell.z)] = above if is_covered else grid.get_cell_item(cell)
	_read_cells(items, "the floor items")


func _item_id(item: Variant, library: MeshLibrary) -> int:
	if item is int:
		return item
	var found := library.find_item_by_name(str(item)) if library else -1
	if found < 0:
		problem = "the MeshLibrary has no item named '%s'" % item
	return found


func _allows(cell: Vector2i, value: Variant, what: String) -> bool:
	if _walkable is Callable:
		return _walkable.call(cell)
	if _walkable is Array or (_walkable is String and value is String):
		return value in _walkable
	if _walkable is bool and _walkable:
		return true
	if _walkable == null and value is bool:
		return value
	if _walkable == null and value is String and value in [".", "#", " "]:
		return value == "."
	problem = "it cannot tell whether %s is walkable. " % var_to_str(value) + WALKABLE_HINT % what
	return false


func _fill(bounds: Rect2i, is_open: Callable) -> void:
	if mini(bounds.size.x, bounds.size.y) <= 0:
		failure = "the map is empty"
		return
	if bounds.size.x * bounds.size.y > MAX_TILES:
		problem = "a map has %d tiles at most, and this is %s" % [MAX_TILES, bounds.size]
		return
	area = bounds
	stride = area.size.x + 2
	open.resize(stride * (area.size.y + 2))
	for y in area.size.y:
		var first := (y + 1) * stride + 1
		for x in area.size.x:
			open[first + x] = 1 if is_open.call(area.position + Vector2i(x, y)) else 0
		if problem:
			return


func _cells(key: String, given: Variant) -> Array[Vector2i]:
	var cells: Array[Vector2i] = []
	for cell: Variant in given if typeof(given) >= TYPE_DICTIONARY else [given]:
		if cell is Vector2i:
			cells.append(cell)
		elif cell is Vector3i:
			cells.append(Vector2i(cell.x, cell.z))
		elif cell != null:
			problem = "'%s' takes cells, each a Vector2i, and not %s. " % [key, var_to_str(cell)]
			problem += "local_to_map() turns a position into a cell"
	return cells


static func _merged(bounds: Rect2i, more: Rect2i) -> Rect2i:
	if not more.has_area():
		return bounds
	return bounds.merge(more) if bounds.has_area() else more
