extends Node2D
## The game on the screen. Every floor is made when the hero comes to it.

const MOVES := {
	"ui_right": Vector2i.RIGHT,
	"ui_down": Vector2i.DOWN,
	"ui_left": Vector2i.LEFT,
	"ui_up": Vector2i.UP,
}
const COLOURS := {"key": Color.GOLD, "potion": Color.SEA_GREEN, "sword": Color.STEEL_BLUE}

var _crawl: Crawl
var _depth := 0

@onready var _tiles: TileMapLayer = $Tiles


func _ready() -> void:
	_descend({})


func _unhandled_input(event: InputEvent) -> void:
	if _crawl.is_over() and event.is_action_pressed("ui_accept"):
		_depth = _depth + 1 if _crawl.is_won() else 0
		_descend(_crawl.map.pity)
	for action: String in MOVES:
		if event.is_action_pressed(action, true) and not _crawl.is_over():
			_crawl.move(MOVES[action])
			_refresh()


func _draw() -> void:
	_token(_crawl.map.exits[0], ">", Color.REBECCA_PURPLE)
	for cell in _crawl.items:
		var title := _crawl.items[cell].row.name
		_token(cell, title[0], COLOURS[title])
	for cell in _crawl.enemies:
		_token(cell, _crawl.enemies[cell].row.name[0].to_upper(), Color.FIREBRICK)
	_token(_crawl.hero, "@", Color.BLACK)


func _descend(pity: Dictionary) -> void:
	var generator: LabGenerator = Crawl.FLOORS.values()[_depth % Crawl.FLOORS.size()]
	var map := generator.generate(randi(), pity)
	if map.error:
		$Status.text = map.error
		set_process_unhandled_input(false)
		return
	_crawl = Crawl.new(map)
	map.paint(_tiles)
	_refresh()


func _refresh() -> void:
	var task := "Take the stairs, >" if _crawl.has_key else "Arrow keys: find the key, k"
	if _crawl.is_over():
		task = "Enter: go down" if _crawl.is_won() else "You died. Enter: start again"
	var figures := [_depth + 1, maxi(_crawl.hp, 0), _crawl.attack, task]
	$Status.text = "Floor %d    Health %d    Attack %d    %s" % figures
	queue_redraw()


func _token(cell: Vector2i, letter: String, colour: Color) -> void:
	var centre := _tiles.map_to_local(cell)
	draw_circle(centre, 7.5, colour)
	var corner := centre + Vector2(-8, 4)
	draw_string(ThemeDB.fallback_font, corner, letter, HORIZONTAL_ALIGNMENT_CENTER, 16, 11)
