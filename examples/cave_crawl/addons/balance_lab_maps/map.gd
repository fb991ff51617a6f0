class_name LabMap
extends RefCounted
## What every generator gives: a map, or else an `error` and no tiles.

const SIDES: Array[Vector2i] = [Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT, Vector2i.UP]

## Why there is no map, or empty.
var error := ""
var version: int
## Counted from 0.
var attempt := 0
## How many attempts failed, by the reason or the budget that they missed.
var rejections: Dictionary[String, int] = {}

var size := Vector2i.ZERO
var palette: Array[LabTile] = []
## Row by row, each an index into `palette`.
var tiles := PackedByteArray()
var start := Vector2i(-1, -1)
var exits: Array[Vector2i] = []
## Of a chunk or an inner map: by side, the cell that leads into the map next door.
var gates: Dictionary[Vector2i, Vector2i] = {}
## The rooms of `rooms`, and the plots of `roads`.
var areas: Array[Rect2i] = []
var items: Array[LabThing] = []
var enemies: Array[LabThing] = []
## The draws since each row with pity last came. Hand it to the next map, or the count starts anew.
var pity: Dictionary[String, int] = {}
## The sample's, if the tiles were learned from one.
var tile_set: TileSet

var generator: LabGenerator
## From which its layers' seeds are derived.
var root_seed: int


func has_cell(cell: Vector2i) -> bool:
	return Rect2i(Vector2i.ZERO, size).has_point(cell)


## Null outside the map.
func tile_at(cell: Vector2i) -> LabTile:
	return palette[tiles[cell.y * size.x + cell.x]] if has_cell(cell) else null


func is_walkable(cell: Vector2i) -> bool:
	return has_cell(cell) and tile_at(cell).walkable


## "." where one can walk, and "#" elsewhere.
func rows() -> PackedStringArray:
	var marks := PackedByteArray()
	for tile in palette:
		marks.append(("." if tile.walkable else "#").unicode_at(0))
	var text := tiles.duplicate()
	for index in text.size():
		text[index] = marks[text[index]]
	var lines := PackedStringArray()
	for y in size.y:
		lines.append(text.slice(y * size.x, (y + 1) * size.x).get_string_from_ascii())
	return lines


## The map inside one cell, by the generator that `inner` names for its tile. It has a gate
## towards each walkable neighbour that has such a map too, opposite that one's gate.
func enter(cell: Vector2i, pity_so_far: Dictionary = {}) -> LabMap:
	var inner := _inner_at(cell)
	if inner == null:
		var none := LabMap.new()
		none.error = "`inner` names no generator for the cell %s" % cell
		return none
	var sides: Array[Vector2i] = []
	for side in SIDES:
		if is_walkable(cell) and is_walkable(cell + side) and _inner_at(cell + side):
			sides.append(side)
	return inner.generate_part(root_seed, cell, sides, pity_so_far)


## Sets the layer's cells, from `corner` on. `atlas` gives your atlas coordinates in source 0 for
## each tile's name. Without it, the layer gets the sample's TileSet or one of plain colours.
func paint(layer: TileMapLayer, atlas: Dictionary = {}, corner := Vector2i.ZERO) -> void:
	LabPainter.paint(self, layer, atlas, corner)


## What `run.map` reads.
func as_report() -> Dictionary:
	var places := {"start": start, "exits": exits}
	places.items = items.map(func(item: LabThing) -> Vector2i: return item.cell)
	return {"error": error, "rows": rows(), "options": places}


func _inner_at(cell: Vector2i) -> LabGenerator:
	return generator.inner.get(tile_at(cell).name) as LabGenerator if has_cell(cell) else null
