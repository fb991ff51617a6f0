class_name LabStateSets
extends RefCounted
## Sets of states, each known by a number. Few of them ever come up, so whatever is worked out of
## one is remembered, and a step of propagation is two look-ups.

const EMPTY := 0
const _BITS := 60  # of each word, which keeps it positive

## By set.
var members: Array[PackedInt32Array] = []

var _words: Array[PackedInt64Array] = []
var _numbers: Dictionary[PackedInt64Array, int] = {}
var _neighbours: Array[PackedInt64Array] = []
var _beside := PackedInt32Array()
var _both: Dictionary[int, int] = {}
var _count: int


func _init(rules: LabRules) -> void:
	_count = rules.blocks.size()
	of([])
	for states in rules.neighbours:
		_neighbours.append(_words_of(states))


func of(states: PackedInt32Array) -> int:
	return _number_of(_words_of(states))


## The states that may lie on this side of any in the set.
func beside(set_number: int, side: int) -> int:
	if _beside[set_number * 4 + side] < 0:
		var words := _words_of([])
		for state in members[set_number]:
			var more := _neighbours[state * 4 + side]
			for word in words.size():
				words[word] |= more[word]
		var found := _number_of(words)
		_beside[set_number * 4 + side] = found
	return _beside[set_number * 4 + side]


func both(first: int, second: int) -> int:
	var found: int = _both.get(first << 30 | second, -1)
	if found < 0:
		var words := _words[first].duplicate()
		for word in words.size():
			words[word] &= _words[second][word]
		found = _number_of(words)
		_both[first << 30 | second] = found
	return found


func _words_of(states: PackedInt32Array) -> PackedInt64Array:
	var words := PackedInt64Array()
	words.resize(_count / _BITS + 1)
	for state in states:
		words[state / _BITS] |= 1 << (state % _BITS)
	return words


func _number_of(words: PackedInt64Array) -> int:
	if not _numbers.has(words):
		_numbers[words] = _words.size()
		_words.append(words)
		_beside.append_array([-1, -1, -1, -1])
		var states := PackedInt32Array()
		for state in _count:
			if words[state / _BITS] >> (state % _BITS) & 1:
				states.append(state)
		members.append(states)
	return _numbers[words]
