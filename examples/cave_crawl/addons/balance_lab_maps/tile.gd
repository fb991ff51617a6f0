class_name LabTile
extends Resource
## One kind of tile.

@export var name := ""
## The character that stands for it in text.
@export var glyph := ""
@export var walkable := false
@export var colour := Color.GRAY

## The glyph of what it becomes when it is dug through, or filled in.
var opposite := ""
## Where a tile that was learned from a sample lies in that sample's TileSet.
var source_id := -1
var atlas_coords := Vector2i(-1, -1)
var alternative := 0


## Each row is a name, a glyph, whether it is walkable, a colour and the opposite's glyph.
static func palette(table: Array[Array]) -> Array[LabTile]:
	var tiles: Array[LabTile] = []
	for row in table:
		var tile := LabTile.new()
		tile.name = row[0]
		tile.glyph = row[1]
		tile.walkable = row[2]
		tile.colour = Color(row[3])
		tile.opposite = row[4]
		tiles.append(tile)
	return tiles
