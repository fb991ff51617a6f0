class_name LabWave
extends RefCounted
## The solver of wave function collapse, with backtracking and with tiles that must be ground.
##
## Cells collapse in the order in which one could walk to them from those tiles. What is left then
## gets no ground, where the rules allow, so that little is cut off.

const _OUTSIDE := -1

## False if the rules cannot fill a map of this size at all.
var is_possible: bool

var _rules: LabRules
var _sets: LabStateSets
var _size: Vector2i
var _steps: PackedInt32Array
var _open_to := PackedInt32Array()  # by side, the set of states with ground on it
var _ground_at := PackedInt32Array()  # the same, by tile of a cell
var _solid: int
var _blank: PackedInt32Array
var _cells := PackedInt32Array()  # each one's set, with a ring around them
var _earlier := PackedInt32Array()
var _trail := PackedInt32Array()  # each change, as a cell and its set before
var _order := PackedInt32Array()
var _queued := PackedByteArray()


func _init(rules: LabRules, size: Vector2i, walled: bool) -> void:
	_rules = rules
	_sets = LabStateSets.new(rules)
	_size = size
	_steps = [1, size.x + 2, -1, -size.x - 2]
	var states := range(rules.blocks.size())
	var closed_to := PackedInt32Array()
	for side in 4:
		var is_open := func(state: int) -> bool: return rules.has_ground(rules.edge(state, side))
		_open_to.append(_sets.of(states.filter(is_open)))
		closed_to.append(_sets.of(states.filter(func(one: int) -> bool: return not is_open.call(one))))
	for tile in rules.span * rules.span:
		var is_ground := func(one: int) -> bool: return rules.palette[rules.blocks[one][tile]].walkable
		_ground_at.append(_sets.of(states.filter(is_ground)))
	var is_solid := func(state: int) -> bool: return not rules.has_ground(rules.blocks[state])
	_solid = _sets.of(states.filter(is_solid))
	_cells.resize((size.x + 2) * (size.y + 2))
	_cells.fill(_OUTSIDE)
	var all := _sets.of(states)
	var inside := PackedInt32Array()
	for index in size.x * size.y:
		inside.append(_index_of(Vector2i(index % size.x, index / size.x)))
		_cells[inside[-1]] = all
	for cell in inside if walled else PackedInt32Array():
		for side in 4:
			if _cells[cell + _steps[side]] == _OUTSIDE:
				_cells[cell] = _sets.both(_cells[cell], closed_to[side])
	is_possible = not _cells.has(LabStateSets.EMPTY) and _propagate(inside)
	_blank = _cells.duplicate()


## The tiles of `ground` are walkable, as far as the rules allow. With `again` each cell keeps the
## state that it had, where it can. False if it met more contradictions than it may take back.
func collapse(
	rng: RandomNumberGenerator, backtracks: int, ground: Array[Vector2i], again: bool
) -> bool:
	_earlier = _cells if again else PackedInt32Array()
	_cells = _blank.duplicate()
	_trail.clear()
	_order.clear()
	_queued.resize(_cells.size())
	_queued.fill(0)
	for tile in ground:
		_require_ground(tile)
	var choices: Array[PackedInt32Array] = []
	var head := 0
	var rest := 0  # the next cell to look at, once nothing more can be walked to
	while rest < _cells.size():
		var is_reached := head < _order.size()
		var cell := _order[head] if is_reached else rest
		if _cells[cell] == _OUTSIDE or _sets.members[_cells[cell]].size() == 1:
			if is_reached:
				_reach_from(cell)
			head += int(is_reached)
			rest += int(not is_reached)
			continue
		var state := _choose(rng, cell, is_reached)
		choices.append(PackedInt32Array([cell, state, _trail.size(), _order.size(), head, rest]))
		var fits := _narrow(cell, _sets.of([state]))
		while not fits:
			backtracks -= 1
			if choices.is_empty() or backtracks < 0:
				return false
			var last: PackedInt32Array = choices.pop_back()
			_undo(last[2], last[3])
			head = last[4]
			rest = last[5]
			var others := _sets.members[_cells[last[0]]].duplicate()
			others.erase(last[1])
			fits = _narrow(last[0], _sets.of(others))
	return true


func state_at(cell: Vector2i) -> int:
	return _sets.members[_cells[_index_of(cell)]][0]


func _index_of(cell: Vector2i) -> int:
	return (cell.y + 1) * (_size.x + 2) + cell.x + 1


func _require_ground(tile: Vector2i) -> void:
	var inside := tile % _rules.span
	var cell := _index_of(tile / _rules.span)
	var before := _trail.size()
	if _narrow(cell, _ground_at[inside.y * _rules.span + inside.x]):
		_queue(cell)
	else:
		_undo(before, _order.size())


func _choose(rng: RandomNumberGenerator, cell: int, is_reached: bool) -> int:
	var kept := _sets.both(_cells[cell], _earlier[cell]) if _earlier else LabStateSets.EMPTY
	var bare := LabStateSets.EMPTY if is_reached else _sets.both(_cells[cell], _solid)
	return _pick(rng, kept if kept else bare if bare else _cells[cell])


func _reach_from(cell: int) -> void:
	for side in 4:
		if _sets.both(_cells[cell], _open_to[side]):
			_queue(cell + _steps[side])


func _queue(cell: int) -> void:
	if not _queued[cell] and _cells[cell] != _OUTSIDE:
		_queued[cell] = 1
		_order.append(cell)


func _pick(rng: RandomNumberGenerator, set_number: int) -> int:
	var states := _sets.members[set_number]
	var total := 0.0
	for state in states:
		total += _rules.weights[state]
	var roll := rng.randf() * total
	for state in states:
		roll -= _rules.weights[state]
		if roll < 0.0:
			return state
	return states[-1]


func _narrow(cell: int, allowed: int) -> bool:
	_trail.append_array([cell, _cells[cell]])
	_cells[cell] = _sets.both(_cells[cell], allowed)
	return _cells[cell] != LabStateSets.EMPTY and _propagate([cell])


func _propagate(changed: PackedInt32Array) -> bool:
	var head := 0
	while head < changed.size():
		var cell := changed[head]
		head += 1
		for side in 4:
			var next := cell + _steps[side]
			var before := _cells[next]
			if before == _OUTSIDE:
				continue
			var after := _sets.both(before, _sets.beside(_cells[cell], side))
			if after == LabStateSets.EMPTY:
				return false
			if after != before:
				_trail.append(next)
				_trail.append(before)
				_cells[next] = after
				changed.append(next)
	return true


func _undo(trail_size: int, order_size: int) -> void:
	for place in range(_trail.size() - 2, trail_size - 1, -2):
		_cells[_trail[place]] = _trail[place + 1]
	_trail.resize(trail_size)
	for place in range(order_size, _order.size()):
		_queued[_order[place]] = 0
	_order.resize(order_size)
