class_name LabRules
extends RefCounted
## What wave function collapse works from: the states that a cell may have, and which may touch.
##
## Sides are numbered as in `LabMap.SIDES`: right, down, left, up.

const MAX_STATES := 600

## Why there are no rules, or empty.
var error := ""
var palette: Array[LabTile] = []
var tile_set: TileSet
## The tiles along one side of a cell.
var span := 1
## By state: its tiles, row by row.
var blocks: Array[PackedByteArray] = []
var weights := PackedFloat64Array()
## At `state * 4 + side`: the states that may lie there.
var neighbours: Array[PackedInt32Array] = []


static func of_pieces(pieces: Array[LabPiece], tiles: Array[LabTile]) -> LabRules:
	var rules := LabRules.new()
	rules.palette = tiles
	rules.span = pieces[0].rows.size() if pieces[0] else 0
	var sources: Array[LabPiece] = []
	for piece in pieces:
		rules.error = rules._problem_of(piece, pieces)
		if rules.error:
			return rules
		var shapes := [rules._block_of(piece)]
		while piece.turns and not shapes.has(rules._turned(shapes[-1])):
			shapes.append(rules._turned(shapes[-1]))
		for shape: PackedByteArray in shapes:
			rules.blocks.append(shape)
			rules.weights.append(piece.weight / shapes.size())
			sources.append(piece)
	var edges: Array[PackedByteArray] = []
	for place in rules.blocks.size() * 4:
		edges.append(rules.edge(place / 4, place % 4))
	var fits := func(first: int, second: int, side: int) -> bool:
		var named := sources[first].below if side else sources[first].right
		if named:
			return sources[second].name in named
		return edges[first * 4 + side] == edges[second * 4 + side + 2]
	rules._relate(fits)
	return rules


## A state is a square of `size` tiles that the sample has, and stands for its top left tile.
## Two may touch where they overlap alike, or with a size of 1 where they do in the sample.
static func of_sample(layer: TileMapLayer, size: int) -> LabRules:
	var rules := LabRules.new()
	var sample := rules._read(layer)
	if rules.error:
		return rules
	var states: Dictionary[PackedByteArray, int] = {}
	var state_at: Dictionary[Vector2i, int] = {}
	var overlaps: Array[PackedByteArray] = []
	for cell in sample:
		var pattern := _window(sample, cell, Vector2i(size, size))
		if not states.has(pattern):
			states[pattern] = states.size()
			rules.blocks.append(pattern.slice(0, 1))
			rules.weights.append(0.0)
			for side in LabMap.SIDES:
				overlaps.append(_window(sample, cell + side.maxi(0), Vector2i(size, size) - side.abs()))
		state_at[cell] = states[pattern]
		rules.weights[states[pattern]] += 1.0
	var seen := {}
	for cell in state_at:
		for side in 2:
			seen[Vector3i(state_at[cell], state_at.get(cell + LabMap.SIDES[side], -1), side)] = true
	var fits := func(first: int, second: int, side: int) -> bool:
		if size == 1:
			return seen.has(Vector3i(first, second, side))
		return overlaps[first * 4 + side] == overlaps[second * 4 + side + 2]
	rules._relate(fits)
	return rules


func edge(state: int, side: int) -> PackedByteArray:
	var tiles := PackedByteArray()
	var line := span - 1 if side < 2 else 0
	for along in span:
		tiles.append(blocks[state][line * span + along if side % 2 else along * span + line])
	return tiles


func has_ground(tiles: PackedByteArray) -> bool:
	return Array(tiles).any(func(tile: int) -> bool: return palette[tile].walkable)


func _relate(fits: Callable) -> void:
	if blocks.size() > MAX_STATES:
		error = "the rules have %d states, and %d are the most" % [blocks.size(), MAX_STATES]
		error += ": use fewer pieces, or a smaller sample or pattern_size"
		return
	var walkable := palette.filter(func(tile: LabTile) -> bool: return tile.walkable)
	if walkable.size() in [0, palette.size()]:
		error = "the rules need tiles that are walkable, and tiles that are not. In a sample, "
		error += "a tile blocks if it has a collision shape, or custom data `walkable` that is off"
		return
	for place in blocks.size() * 4:
		neighbours.append(PackedInt32Array())
	for first in blocks.size():
		for second in blocks.size():
			for side in 2:
				if fits.call(first, second, side):
					neighbours[first * 4 + side].append(second)
					neighbours[second * 4 + side + 2].append(first)


func _problem_of(piece: LabPiece, all: Array[LabPiece]) -> String:
	if piece == null or null in all or null in palette or palette.size() >= LabGrid.OUTSIDE:
		return "pieces and tiles may have no empty place, and there are 254 tiles at most"
	var is_long := func(row: String) -> bool: return row.length() == span
	if span == 0 or piece.rows.size() != span or not Array(piece.rows).all(is_long):
		return "the piece '%s' must be a square, of the same size as the others" % piece.name
	if _block_of(piece).has(LabGrid.OUTSIDE):
		return "the piece '%s' has a glyph that none of the tiles has" % piece.name
	if piece.turns and (piece.right or piece.below):
		return "the piece '%s' turns, so it cannot name what is right of it or below" % piece.name
	for name in piece.right + piece.below:
		if not all.any(func(other: LabPiece) -> bool: return other.name == name):
			return "the piece '%s' names '%s', which is no piece" % [piece.name, name]
	return LabRanges.problem(piece)


func _block_of(piece: LabPiece) -> PackedByteArray:
	var glyphs := palette.map(func(tile: LabTile) -> String: return tile.glyph)
	var block := PackedByteArray()
	for glyph in "".join(piece.rows):
		block.append(glyphs.find(glyph) if glyph in glyphs else LabGrid.OUTSIDE)
	return block


func _turned(block: PackedByteArray) -> PackedByteArray:
	var turned := PackedByteArray()
	for index in block.size():
		turned.append(block[(span - 1 - index % span) * span + index / span])
	return turned


## Each cell's place in the palette, which it makes. An empty cell is a tile that blocks.
func _read(layer: TileMapLayer) -> Dictionary[Vector2i, int]:
	var sample: Dictionary[Vector2i, int] = {}
	if layer == null or layer.tile_set == null or not layer.get_used_rect().has_area():
		error = "the sample needs a TileMapLayer with a TileSet and some tiles"
		return sample
	tile_set = layer.tile_set
	var kinds: Dictionary[String, int] = {}
	var used := layer.get_used_rect()
	for index in used.get_area():
		var cell := used.position + Vector2i(index % used.size.x, index / used.size.x)
		var tile := _tile_at(layer, cell)
		if not kinds.has(tile.name):
			kinds[tile.name] = palette.size()
			palette.append(tile)
		sample[cell] = kinds[tile.name]
	if palette.size() >= LabGrid.OUTSIDE:
		error = "the sample has %d kinds of tile, and 254 are the most" % palette.size()
	return sample


func _tile_at(layer: TileMapLayer, cell: Vector2i) -> LabTile:
	var tile := LabTile.new()
	tile.source_id = layer.get_cell_source_id(cell)
	tile.atlas_coords = layer.get_cell_atlas_coords(cell)
	tile.alternative = layer.get_cell_alternative_tile(cell)
	var place := tile.atlas_coords
	tile.name = "%d:%d,%d/%d" % [tile.source_id, place.x, place.y, tile.alternative]
	var data := layer.get_cell_tile_data(cell)
	if data and data.has_custom_data("walkable"):
		tile.walkable = data.get_custom_data("walkable")
	elif data:
		var is_clear := func(physics: int) -> bool: return data.get_collision_polygons_count(physics) == 0
		tile.walkable = range(tile_set.get_physics_layers_count()).all(is_clear)
	var shade := 0.05 * (palette.size() % 5)
	tile.colour = Color("d9ceb4" if tile.walkable else "4a505e").darkened(shade)
	return tile


## What lies beyond the sample matches nothing, so such a state stays at the map's edge.
static func _window(sample: Dictionary, corner: Vector2i, size: Vector2i) -> PackedByteArray:
	var tiles := PackedByteArray()
	for y in size.y:
		for x in size.x:
			tiles.append(sample.get(corner + Vector2i(x, y), LabGrid.OUTSIDE))
	return tiles
