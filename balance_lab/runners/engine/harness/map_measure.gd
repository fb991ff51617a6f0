extends RefCounted
## The metrics and the picture of one map. docs/generating.md defines each metric.

## What a tile of the picture is. `runners/maps.py` reads these.
enum { WALL, CUT_OFF, REACHED, ON_PATH }

const BalanceLabMapSource := preload("map_source.gd")

var _map: BalanceLabMapSource
var _steps := PackedInt32Array()
var _tiles: PackedByteArray
var _distance := PackedInt32Array()
var _reached := PackedInt32Array()  # nearest first
var _metrics := {}
var _fault := ""


func _init(map: BalanceLabMapSource) -> void:
	_map = map
	_fault = map.failure
	if not _fault:
		_measure()
	_metrics.map_broken = int(not _fault.is_empty())


## In plain values, as the runner takes them. Places count from the picture's top left.
func record() -> Dictionary:
	var made := {"metrics": _metrics, "fault": _fault, "width": _map.area.size.x, "tiles": ""}
	if not _tiles.is_empty():
		made.tiles = Marshalls.raw_to_base64(_tiles.compress(FileAccess.COMPRESSION_DEFLATE))
	made.origin = [_map.area.position.x, _map.area.position.y]
	for key: String in ["start", "exits", "items"]:
		made[key] = []
		for cell: Vector2i in _map.places.get(key, []):
			made[key].append([cell.x - made.origin[0], cell.y - made.origin[1]])
	return made


func _measure() -> void:
	var stride := _map.stride
	_steps = [1, stride, -1, -stride]
	if _map.diagonal:
		_steps.append_array([stride + 1, stride - 1, 1 - stride, -1 - stride])
	_tiles = _map.open.duplicate()
	var open := _tiles.count(CUT_OFF)
	_metrics.map_open_share = float(open) / _map.area.get_area()
	var start := _start()
	if _tiles[start] == WALL:
		var given: Array = _map.places.get("start", [])
		_fault = "the start, %s, is not on open ground" % given[0] if given else "it has no start"
		_fault = _fault if open else "it has no open ground"
		return
	_distance.resize(_tiles.size())
	_reached = _flood(start, _tiles)
	_metrics.map_reachable_share = float(_reached.size()) / open
	_count_shapes()
	var exits := _reachable("exits", "exit")
	_reachable("items", "item")
	if _map.places.size() < 2 and _reached.size() < open:
		_fault = "%d of its %d open tiles are cut off" % [open - _reached.size(), open]
	if not _map.places.has("exits"):
		exits = [_reached[-1]]
	elif _map.places.exits.is_empty():
		_fault = "it has no exit"
	if not exits.is_empty():
		var nearest := exits[0]
		for exit in exits:
			nearest = exit if _distance[exit] < _distance[nearest] else nearest
		_follow_path(nearest)


## With none given, the first tile of the largest piece of ground.
func _start() -> int:
	if _map.places.has("start"):
		return _map.index_of(_map.places.start[0]) if _map.places.start else 0
	var tiles := _tiles.duplicate()
	_distance.resize(tiles.size())
	var largest := PackedInt32Array()
	var first := tiles.find(CUT_OFF)
	while first >= 0:
		var piece := _flood(first, tiles)
		largest = piece if piece.size() > largest.size() else largest
		first = tiles.find(CUT_OFF, first)
	return largest[0] if largest else 0


func _flood(start: int, tiles: PackedByteArray) -> PackedInt32Array:
	var queue := PackedInt32Array([start])
	tiles[start] = REACHED
	_distance[start] = 0
	var head := 0
	while head < queue.size():
		var here := queue[head]
		head += 1
		for step in _steps:
			if tiles[here + step] == CUT_OFF:
				tiles[here + step] = REACHED
				_distance[here + step] = _distance[here] + 1
				queue.append(here + step)
	return queue


func _reachable(key: String, noun: String) -> Array[int]:
	var found: Array[int] = []
	var cells: Array = _map.places.get(key, [])
	for cell: Vector2i in cells:
		if _tiles[_map.index_of(cell)] == REACHED:
			found.append(_map.index_of(cell))
		elif not _fault:
			var is_walled := _tiles[_map.index_of(cell)] == WALL
			var why := "is not on open ground" if is_walled else "cannot be reached"
			_fault = "the %s at %s %s" % [noun, cell, why]
	if cells:
		_metrics["map_%s_reached" % key] = float(found.size()) / cells.size()
	return found


## Loops are holes in the ground that is reached, by Gray's count of 2 x 2 squares.
func _count_shapes() -> void:
	var dead_ends := 0
	for here in _reached:
		var ways := 0
		for step in _steps:
			ways += _tiles[here + step] >> 1
		dead_ends += int(ways == 1)
	var stride := _map.stride
	var euler := 0
	for corner in _tiles.size() - stride - 1:
		var falling := (_tiles[corner] >> 1) + (_tiles[corner + stride + 1] >> 1)
		var rising := (_tiles[corner + 1] >> 1) + (_tiles[corner + stride] >> 1)
		if (falling + rising) & 1:
			euler += 2 - falling - rising
		elif falling != rising:
			euler += -2 if _map.diagonal else 2
	_metrics.map_dead_ends = dead_ends
	_metrics.map_loops = 1 - euler / 4


## A tile of the path is a choke if no detour from before it joins the path beyond it.
func _follow_path(exit: int) -> void:
	var path := PackedInt32Array([exit])
	while _distance[path[-1]] > 0:
		for step in _steps:
			var next := path[-1] + step
			if _tiles[next] == REACHED and _distance[next] == _distance[path[-1]] - 1:
				path.append(next)
				break
	path.reverse()
	for tile in path:
		_tiles[tile] = ON_PATH
	var unseen := _tiles.duplicate()
	var furthest := 0
	var chokes := 0
	var was_choke := false
	for place in path.size() - 1:
		var is_choke := place > 0 and furthest == place
		chokes += int(is_choke and not was_choke)
		was_choke = is_choke
		var pending: Array[int] = [path[place]]
		while pending:
			var here: int = pending.pop_back()
			for step in _steps:
				if unseen[here + step] == REACHED:
					unseen[here + step] = WALL
					pending.append(here + step)
				elif unseen[here + step] == ON_PATH:
					furthest = maxi(furthest, _distance[here + step])
	_metrics.map_path_length = path.size() - 1
	_metrics.map_choke_points = chokes
