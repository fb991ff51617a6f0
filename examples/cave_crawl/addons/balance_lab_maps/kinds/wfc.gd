class_name LabWfc
extends LabGenerator
## Wave function collapse, from pieces with adjacency rules or learned from a sample.

const MENDINGS := 8
## With neither pieces nor a sample it makes a temple, of these tiles and pieces.
const TILES: Array[Array] = [
	["wall", "#", false, "3d3a4d", ","],
	["passage", ",", true, "aaa3a0", "#"],
	["floor", ".", true, "ddd3c0", "#"],
	["pillar", "O", false, "6f6a80", "."],
	["water", "~", false, "4a9bb5", "."],
	["carpet", "_", true, "b9605a", "#"],
]
const TEMPLE: Dictionary[String, float] = {
	"#### #### #### ####": 0.2,
	"#,,# #,,# #,,# #,,#": 3.0,
	"#,,# #,,, #,,, ####": 1.0,
	"#,,# ,,,, ,,,, ####": 2.4,
	"#,,# ,,,, ,,,, #,,#": 0.2,
	"#,,# #__# #__# ####": 0.02,
	"#### #... #... #...": 6.0,
	"#### .... .... ....": 1.0,
	"#### .... .O.. ....": 0.2,
	"#,,# .... .... ....": 4.0,
	"#,,# #... #... #...": 2.5,
	"#### ,... ,... #...": 2.5,
	"#... .... .... ....": 0.03,
	".... .~~. .~~. ....": 0.5,
	".... .OO. .OO. ....": 0.2,
	".... .__. .__. ....": 0.3,
}

@export_group("Wave function collapse")
@export var pieces: Array[LabPiece] = []
## The tiles that the pieces' glyphs stand for. Default: the temple's.
@export var tiles: Array[LabTile] = []
## A scene with a TileMapLayer to learn from, in place of pieces.
@export var sample: PackedScene
## Each square of this size in the map is one that the sample has. With 1, each pair of tiles is.
@export_range(1, 4) var pattern_size := 2
## Whether no ground may touch the map's edge.
@export var walled := true
## The choices that one attempt may take back.
@export_range(0, 100000) var backtracks := 300


func _prepare(map: LabMap) -> Callable:
	var rules := _rules()
	map.palette = rules.palette
	map.tile_set = rules.tile_set
	map.error = rules.error
	if not map.error and (width % rules.span or height % rules.span):
		map.error = "width and height must be multiples of %d, a piece's size" % rules.span
	if map.error:
		return Callable()
	var wave := LabWave.new(rules, Vector2i(width, height) / rules.span, walled)
	if not wave.is_possible:
		map.error = "the rules cannot fill this width and height"
		map.error += ", with walled on" if walled else ""
	return _lay_out.bind(rules, wave)


func _rules() -> LabRules:
	if sample:
		var scene := sample.instantiate()
		var layers := [scene] if scene is TileMapLayer else scene.find_children("*", "TileMapLayer")
		var learned := LabRules.of_sample(layers[0] if layers else null, pattern_size)
		scene.free()
		return learned
	return LabRules.of_pieces(
		pieces if pieces else _temple(), tiles if tiles else LabTile.palette(TILES)
	)


func _temple() -> Array[LabPiece]:
	var made: Array[LabPiece] = []
	for rows in TEMPLE:
		var piece := LabPiece.new()
		piece.rows = rows.split(" ")
		piece.weight = TEMPLE[rows]
		piece.turns = true
		made.append(piece)
	return made


## Wherever ground is cut off, a path to it is required, and the wave collapses again around that.
## So the map is joined without breaking a rule.
func _lay_out(grid: LabGrid, rng: RandomNumberGenerator, rules: LabRules, wave: LabWave) -> String:
	grid.walled = walled
	var ground: Array[Vector2i] = []
	for end: float in [0.25, 0.75]:
		ground.append(Vector2i(Vector2(grid.size) * Vector2(end, rng.randf_range(0.25, 0.75))))
	var is_mending := false
	for turn in MENDINGS + 1:
		if not wave.collapse(rng, backtracks, ground, is_mending):
			return "contradiction"
		_copy(wave, rules, grid)
		var lacking := open_share_min * width * height - grid.open_tiles().count(1)
		# Ground that grows tile by tile may die out early, so it starts again from more places.
		is_mending = is_mending or lacking <= 0 or rules.span > 1 or turn == MENDINGS / 2
		if not is_mending:
			for more in ceili(lacking / 4) + 1:
				ground.append(Vector2i(rng.randi() % width, rng.randi() % height))
			continue
		var regions := grid.regions()
		if regions.size() < 2:
			return ""
		for index in grid.join(regions):
			for tile in [index] + Array(grid.steps).map(func(step: int) -> int: return index + step):
				if grid.is_open(tile):
					ground.append(grid.cell_of(tile))
	return "cut_off"


func _copy(wave: LabWave, rules: LabRules, grid: LabGrid) -> void:
	var span := rules.span
	for y in range(0, height, span):
		for x in range(0, width, span):
			var block := rules.blocks[wave.state_at(Vector2i(x, y) / span)]
			var corner := grid.index_of(Vector2i(x, y))
			for index in block.size():
				grid.tiles[corner + index / span * grid.stride + index % span] = block[index]
