class_name LabGrid
extends RefCounted
## A map in the making. A tile is known by its index, in an array with a ring around the map, so
## that no step needs a check of its bounds.

const OUTSIDE := 255

var size: Vector2i
var stride: int
var steps: PackedInt32Array
var palette: Array[LabTile]
var tiles := PackedByteArray()
var areas: Array[Rect2i] = []
## Where the start and the exits may be. If it is left empty, any tile with room around it.
var spots := PackedInt32Array()
var start := -1
## Whether tunnels keep off the outermost tiles.
var walled := true

var _walkable := PackedByteArray()
var _opposite := PackedByteArray()


## It begins full of the palette's first tile.
func _init(map_size: Vector2i, tile_kinds: Array[LabTile]) -> void:
	size = map_size
	stride = size.x + 2
	steps = [1, stride, -1, -stride]
	palette = tile_kinds
	tiles.resize(stride * (size.y + 2))
	_set_ring(tiles, 0, OUTSIDE)
	_walkable.resize(OUTSIDE + 1)
	var glyphs := palette.map(func(tile: LabTile) -> String: return tile.glyph)
	for kind in palette.size():
		_walkable[kind] = int(palette[kind].walkable)
	for tile in palette:
		var other := glyphs.find(tile.opposite) if tile.opposite else -1
		_opposite.append(other if other >= 0 else _walkable.find(int(not tile.walkable)))


func index_of(cell: Vector2i) -> int:
	return (cell.y + 1) * stride + cell.x + 1


func cell_of(index: int) -> Vector2i:
	return Vector2i(index % stride - 1, index / stride - 1)


func is_open(index: int) -> bool:
	return _walkable[tiles[index]] == 1


func is_on_edge(index: int) -> bool:
	var across := maxi(tiles[index - 1], tiles[index + 1])
	return maxi(across, maxi(tiles[index - stride], tiles[index + stride])) == OUTSIDE


func fill(rect: Rect2i, tile: int, only_over := -1) -> void:
	for y in range(rect.position.y, rect.end.y):
		var first := index_of(Vector2i(rect.position.x, y))
		for index in range(first, first + rect.size.x):
			if only_over < 0 or tiles[index] == only_over:
				tiles[index] = tile


func dig(index: int) -> void:
	if not is_open(index):
		tiles[index] = _opposite[tiles[index]]


## 1 for each open tile.
func open_tiles() -> PackedByteArray:
	var open := tiles.duplicate()
	for index in open.size():
		open[index] = _walkable[open[index]]
	return open


## The open tiles that `from` leads to, nearest first. Clears them in `open`, and sets `distance`.
func flood(from: int, open: PackedByteArray, distance: PackedInt32Array) -> PackedInt32Array:
	var queue := PackedInt32Array([from])
	open[from] = 0
	distance[from] = 0
	var head := 0
	while head < queue.size():
		var here := queue[head]
		head += 1
		for step in steps:
			if open[here + step]:
				open[here + step] = 0
				distance[here + step] = distance[here] + 1
				queue.append(here + step)
	return queue


func blank_numbers() -> PackedInt32Array:
	var numbers := PackedInt32Array()
	numbers.resize(tiles.size())
	return numbers


## The pieces of open ground.
func regions() -> Array[PackedInt32Array]:
	var found: Array[PackedInt32Array] = []
	var open := open_tiles()
	var distance := blank_numbers()
	var first := open.find(1)
	while first >= 0:
		found.append(flood(first, open, distance))
		first = open.find(1, first)
	return found


## Fills in the regions of under `least` tiles, but never the largest. Gives those that are left.
func cull(least: int, spare_edges := false) -> Array[PackedInt32Array]:
	var all := regions()
	var largest := 0
	for region in all:
		largest = maxi(largest, region.size())
	var kept: Array[PackedInt32Array] = []
	for region in all:
		var is_spared := region.size() >= least or region.size() == largest
		largest = -1 if region.size() == largest else largest
		if is_spared or (spare_edges and Array(region).any(is_on_edge)):
			kept.append(region)
		else:
			for index in region:
				tiles[index] = _opposite[tiles[index]]
	return kept


## Joins regions by short tunnels, and gives the tiles that it dug. All grow at once, and a tunnel
## is dug where two meet that are not joined yet.
func join(apart: Array[PackedInt32Array]) -> PackedInt32Array:
	var leaders := PackedInt32Array(range(apart.size() + 1))
	var grown_by := blank_numbers()
	var came_from := blank_numbers()
	_set_ring(grown_by, 0, -1)
	_set_ring(grown_by, int(walled), -1)
	var queue := PackedInt32Array()
	for number in apart.size():
		queue.append_array(apart[number])
		for index in apart[number]:
			grown_by[index] = number + 1
	var dug := PackedInt32Array()
	var left := apart.size() - 1
	var head := 0
	while left > 0 and head < queue.size():
		var here := queue[head]
		head += 1
		for step in steps:
			var other := grown_by[here + step]
			if other == 0:
				grown_by[here + step] = grown_by[here]
				came_from[here + step] = here
				queue.append(here + step)
			elif other > 0 and other != grown_by[here] and _unite(leaders, other, grown_by[here]):
				left -= 1
				for index: int in [here, here + step]:
					while not is_open(index):
						dig(index)
						dug.append(index)
						index = came_from[index]
	return dug


## Row by row, without the ring.
func cropped() -> PackedByteArray:
	var inside := PackedByteArray()
	for y in size.y:
		var first := index_of(Vector2i(0, y))
		inside.append_array(tiles.slice(first, first + size.x))
	return inside


func _set_ring(values: Variant, inset: int, value: int) -> void:
	for x in range(inset, stride - inset):
		values[inset * stride + x] = value
		values[(size.y + 1 - inset) * stride + x] = value
	for y in range(inset, size.y + 2 - inset):
		values[y * stride + inset] = value
		values[(y + 1) * stride - 1 - inset] = value


static func _unite(leaders: PackedInt32Array, first: int, second: int) -> bool:
	while leaders[first] != first:
		leaders[first] = leaders[leaders[first]]
		first = leaders[first]
	while leaders[second] != second:
		leaders[second] = leaders[leaders[second]]
		second = leaders[second]
	leaders[first] = second
	return first != second
