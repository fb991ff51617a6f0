class_name Crawl
extends RefCounted
## One floor, turn by turn: find the key, and reach the stairs alive.

const FLOORS: Dictionary[String, LabGenerator] = {
	"cellar": preload("res://floors/cellar.tres"),
	"cave": preload("res://floors/cave.tres"),
	"temple": preload("res://floors/temple.tres"),
}
const MAX_HP := 30
const ATTACK := 3
const SIGHT := 5  # the steps from which an enemy gives chase

var map: LabMap
var dice := RandomNumberGenerator.new()
var hero: Vector2i
var hp := MAX_HP
var attack := ATTACK
var has_key := false
var turns := 0
var items: Dictionary[Vector2i, LabThing] = {}
var enemies: Dictionary[Vector2i, LabThing] = {}

var _paths := AStarGrid2D.new()


func _init(floor_map: LabMap) -> void:
	map = floor_map
	hero = map.start
	for item in map.items:
		items[item.cell] = item
	for enemy in map.enemies:
		enemies[enemy.cell] = enemy
	_paths.region = Rect2i(Vector2i.ZERO, map.size)
	_paths.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_NEVER
	_paths.default_estimate_heuristic = AStarGrid2D.HEURISTIC_MANHATTAN
	_paths.update()
	for index in map.tiles.size():
		if not map.palette[map.tiles[index]].walkable:
			_paths.set_point_solid(Vector2i(index % map.size.x, index / map.size.x))


func is_won() -> bool:
	return hp > 0 and has_key and hero in map.exits


func is_over() -> bool:
	return hp <= 0 or is_won()


## Without `from` itself.
func way(from: Vector2i, to: Vector2i) -> Array[Vector2i]:
	return _paths.get_id_path(from, to).slice(1)


## Steps there, or hits the enemy who stands there. Then the enemies move.
func move(side: Vector2i) -> void:
	var cell := hero + side
	turns += 1
	if enemies.has(cell):
		enemies[cell].stats.hp -= dice.randi_range(attack - 1, attack + 1)
		if enemies[cell].stats.hp <= 0:
			enemies.erase(cell)
	elif map.is_walkable(cell):
		hero = cell
		if items.has(cell):
			_take(items[cell])
			items.erase(cell)
	for place: Vector2i in enemies.keys():
		if place.distance_to(hero) <= SIGHT:
			_chase(place)


func _take(item: LabThing) -> void:
	has_key = has_key or item.row.name == "key"
	hp = mini(MAX_HP, hp + item.stats.get("heal", 0))
	attack += item.stats.get("attack", 0)


func _chase(from: Vector2i) -> void:
	var steps := way(from, hero)
	if steps.size() == 1:
		hp -= dice.randi_range(0, enemies[from].stats.attack)
	elif steps.size() <= SIGHT and not enemies.has(steps[0]):
		enemies[steps[0]] = enemies[from]
		enemies.erase(from)
