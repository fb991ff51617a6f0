class_name LabRooms
extends LabGenerator
## Rooms and corridors, by binary space partition.

enum { WALL, FLOOR, CORRIDOR, DOOR }

const TILES: Array[Array] = [
	["wall", "#", false, "3a3f4b", ","],
	["floor", ".", true, "d9ceb4", "#"],
	["corridor", ",", true, "aca28c", "#"],
	["door", "+", true, "a4622b", "#"],
]

@export_group("Rooms")
## The sides of a room.
@export_range(3, 64) var room_size_min := 4
@export_range(3, 64) var room_size_max := 11
@export_range(2, 10000) var rooms_min := 2
@export_range(2, 10000) var rooms_max := 10000
@export_range(1, 5) var corridor_width := 1
## The chance that the two sides of a cut are joined twice. With 0, a loop is an accident.
@export_range(0.0, 1.0, 0.01) var loop_chance := 0.4


func _prepare(map: LabMap) -> Callable:
	map.palette = LabTile.palette(TILES)
	var most := (width / _least_part()) * (height / _least_part())
	if corridor_width > room_size_min:
		map.error = "corridor_width is %d, above room_size_min" % corridor_width
	elif most < rooms_min:
		map.error = "rooms_min is %d, and only %d of room_size_min fit" % [rooms_min, most]
	return _lay_out


## A room, with space on every side for a corridor along the cut.
func _least_part() -> int:
	return room_size_min + corridor_width + 2


func _lay_out(grid: LabGrid, rng: RandomNumberGenerator) -> String:
	var least := _least_part()
	var parts: Array[Rect2i] = [Rect2i(Vector2i.ZERO, grid.size)]
	var halves: Dictionary[int, int] = {}  # from a part to the first of its two
	var leaves := 1
	var number := 0
	while number < parts.size() and leaves < rooms_max:
		var part := parts[number]
		var axis := part.size.max_axis_index()
		var is_wanted := part.size[axis] > room_size_max + least or leaves < rooms_min
		if is_wanted and part.size[axis] >= 2 * least:
			var margin := maxi(least, part.size[axis] / 3)
			var first := part
			first.size[axis] = rng.randi_range(margin, part.size[axis] - margin)
			part.position[axis] += first.size[axis]
			part.size[axis] -= first.size[axis]
			halves[number] = parts.size()
			parts.append_array([first, part])
			leaves += 1
		number += 1
	if leaves < rooms_min:
		return "rooms_min"
	grid.areas = _build(grid, rng, parts, halves, 0)
	for room in grid.areas:
		grid.spots.append(grid.index_of(room.get_center()))
		_hang_doors(grid, room)
	return ""


## Gives the rooms of one part, which it has joined.
func _build(
	grid: LabGrid, rng: RandomNumberGenerator, parts: Array[Rect2i], halves: Dictionary, number: int
) -> Array[Rect2i]:
	var part := parts[number]
	if not halves.has(number):
		var room := Rect2i()
		for axis in 2:
			var space := part.size[axis] - corridor_width - 2
			var most := mini(room_size_max, space)
			room.size[axis] = rng.randi_range(maxi(room_size_min, most * 3 / 5), most)
			room.position[axis] = part.position[axis] + 1 + rng.randi_range(0, space - room.size[axis])
		grid.fill(room, FLOOR)
		return [room]
	var first := _build(grid, rng, parts, halves, halves[number])
	var second := _build(grid, rng, parts, halves, halves[number] + 1)
	var axis := part.size.max_axis_index()
	var cut := parts[halves[number]].end[axis] - corridor_width
	var along := rng.randf()
	var joined := []
	for way in 1 + int(rng.randf() < loop_chance):
		var point := part.position + Vector2i(part.size * fmod(along + way * 0.5, 1.0))
		point[axis] = cut
		var pair := [_nearest(first, point), _nearest(second, point)]
		if pair != joined:
			_dig(grid, rng, pair, axis, cut)
		joined = pair
	return first + second


func _nearest(rooms: Array[Rect2i], point: Vector2i) -> Rect2i:
	var best := rooms[0]
	for room in rooms:
		if room.get_center().distance_squared_to(point) < best.get_center().distance_squared_to(point):
			best = room
	return best


## Straight where the rooms face each other, and else with two bends on the cut.
func _dig(grid: LabGrid, rng: RandomNumberGenerator, pair: Array, axis: int, cut: int) -> void:
	var across := 1 - axis
	var low := maxi(pair[0].position[across], pair[1].position[across])
	var high := mini(pair[0].end[across], pair[1].end[across]) - corridor_width
	var brush := Vector2i.ONE * corridor_width
	var bends: Array[Rect2i] = []
	for room: Rect2i in pair:
		var mouth := room.position + (room.size - brush) / 2
		mouth[across] = (low + high) / 2 if low <= high else mouth[across] + rng.randi_range(0, 1)
		mouth[across] = mini(mouth[across], room.end[across] - corridor_width)
		var bend := mouth
		bend[axis] = cut
		bends.append(Rect2i(bend, brush))
		grid.fill(bends[-1].merge(Rect2i(mouth, brush)), CORRIDOR, WALL)
	grid.fill(bends[0].merge(bends[1]), CORRIDOR, WALL)


## Wherever a corridor meets the room's wall between two posts.
func _hang_doors(grid: LabGrid, room: Rect2i) -> void:
	for axis in 2:
		var step := grid.steps[axis]
		for line: int in [room.position[1 - axis] - 1, room.end[1 - axis]]:
			var corner := room.position
			corner[1 - axis] = line
			for offset in room.size[axis] - corridor_width + 1:
				var first := grid.index_of(corner) + offset * step
				var past := first + corridor_width * step
				if grid.tiles[first - step] == WALL and grid.tiles[past] == WALL:
					for index in range(first, past, step):
						grid.tiles[index] = DOOR if grid.is_open(index) else WALL
