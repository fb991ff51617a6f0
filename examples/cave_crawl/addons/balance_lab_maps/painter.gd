class_name LabPainter
extends RefCounted
## Puts a map on a TileMapLayer.

const TILE := 16  # pixels, in the TileSet of plain colours


static func paint(map: LabMap, layer: TileMapLayer, atlas: Dictionary, corner: Vector2i) -> void:
	var places: Array[Array] = []
	for tile in map.palette:
		if atlas:
			if not atlas.has(tile.name) and map.tiles.has(places.size()):
				push_error("paint: the atlas has no '%s', so those cells are empty" % tile.name)
			places.append([0, atlas.get(tile.name, Vector2i(-1, -1)), 0])
		elif map.tile_set:
			places.append([tile.source_id, tile.atlas_coords, tile.alternative])
		else:
			places.append([0, Vector2i(places.size(), 0), 0])
	if not atlas and not map.error:
		layer.tile_set = map.tile_set if map.tile_set else plain_tile_set(map.palette)
	for index in map.tiles.size():
		var place := places[map.tiles[index]]
		var cell := corner + Vector2i(index % map.size.x, index / map.size.x)
		layer.set_cell(cell, place[0], place[1], place[2])


## A square of colour for each tile, with a collision shape where it blocks. It needs no image.
static func plain_tile_set(palette: Array[LabTile]) -> TileSet:
	var stripes := GradientTexture2D.new()
	stripes.width = TILE * palette.size()
	stripes.height = TILE
	var offsets := PackedFloat32Array()
	var colours := PackedColorArray()
	for tile in palette:
		offsets.append((offsets.size() * TILE - 0.5) / (stripes.width - 1))
		colours.append(tile.colour)
	stripes.gradient = Gradient.new()
	stripes.gradient.interpolation_mode = Gradient.GRADIENT_INTERPOLATE_CONSTANT
	stripes.gradient.offsets = offsets
	stripes.gradient.colors = colours
	var source := TileSetAtlasSource.new()
	source.texture = stripes
	var tile_set := TileSet.new()
	tile_set.add_physics_layer()
	tile_set.add_source(source, 0)
	var half := TILE / 2.0
	var square: PackedVector2Array = [
		Vector2(-half, -half), Vector2(half, -half), Vector2(half, half), Vector2(-half, half)
	]
	for number in palette.size():
		source.create_tile(Vector2i(number, 0))
		if not palette[number].walkable:
			var data := source.get_tile_data(Vector2i(number, 0), 0)
			data.add_collision_polygon(0)
			data.set_collision_polygon_points(0, 0, square)
	return tile_set
