extends RefCounted
## `run.choose`: the twin of the model kit's chooser, draw for draw. See runners/choosing.py.

signal refused(message: String)
## A choice has been logged.
signal logged

enum Entry { DECISION, STATE, OPTION, BEST_OPTION, NUMBER }

const BalanceLabOffer := preload("offer.gd")

const MAX_DECISIONS := 64
const MAX_CHOICES := 200000
const LOGGED_IN_FULL := 500
const MAX_LOGGED := 100000
const RESERVED := 30000
const FIRST_FEW := 10

static var _last_policy := ""
static var _last_read := {}

## Whether it was asked to choose, and had no policy.
var is_untrained := false
var choices := 0

var _policy_text: String
var _draws: RandomNumberGenerator
var _offer := BalanceLabOffer.new()
var _histories := {}  # by decision: count, last name, repeats
var _is_spoilt := false
var _kinds := PackedByteArray()
var _names := PackedInt32Array()
var _values := PackedFloat64Array()
var _texts := {}


func _init(policy_text: String, draws: RandomNumberGenerator) -> void:
	_policy_text = policy_text
	_draws = draws


func choose(decision: Variant, options: Variant, state: Variant) -> int:
	choices += 1
	var fault := "" if _is_spoilt else _offer.read(decision, options, state)
	if not (fault or _is_spoilt or _histories.has(_offer.decision)):
		_histories[_offer.decision] = [0, "", 0]
		if _histories.size() > MAX_DECISIONS:
			fault = "was given over %d names of decisions: put what varies in the state" % MAX_DECISIONS
	if fault:
		refused.emit("run.choose " + fault)
	elif choices > 2 * MAX_CHOICES:
		refused.emit("run.choose was called %d times, and the run did not end" % (2 * MAX_CHOICES))
	is_untrained = not _policy_text
	_is_spoilt = _is_spoilt or is_untrained or not fault.is_empty() or choices > MAX_CHOICES
	if _is_spoilt:
		# The run counts for nothing now, but a bot's loop cannot be left, so let chance end it.
		var is_list := typeof(options) >= TYPE_ARRAY
		return _draws.randi() % maxi(options.size(), 1) if is_list else 0
	return _pick()


## The entries so far, as Python reads them, or nothing where none are kept.
func log_so_far() -> Dictionary:
	if _kinds.is_empty():
		return {}
	return {
		"kinds": Marshalls.raw_to_base64(_kinds),
		"names": Marshalls.raw_to_base64(_names.to_byte_array()),
		"values": Marshalls.raw_to_base64(_values.to_byte_array()),
		"texts": _texts.keys(),
	}


func _pick() -> int:
	if _last_policy != _policy_text:
		_last_policy = _policy_text
		_last_read = _read(_policy_text)
	var rule: Dictionary = _last_read.rules.get(_offer.decision, _last_read.rules[""])
	var history: Array = _histories[_offer.decision]
	if _offer.state.is_empty():
		_offer.state = {"(count)": float(history[0]), "(repeats)": float(history[2])}
	var scores := _scores(rule, _terms(rule))
	var best: float = scores.max()
	var chances := _chances(rule, scores, best)
	var left := _draws.randf()
	var picked := 0
	for wants_best: bool in [false, true]:
		for index in scores.size():
			if (scores[index] == best) == wants_best and chances[index] > 0.0 and left >= 0.0:
				left -= chances[index]
				picked = index
	var count: int = history[0]
	var name := _offer.names[picked]
	history[2] = history[2] + 1 if count and name == history[1] else 1
	history[1] = name
	history[0] += 1
	var has_room := _kinds.size() < MAX_LOGGED - (RESERVED if count >= FIRST_FEW else 0)
	@warning_ignore("integer_division")
	if _last_read.logs and has_room and count % (1 + count / LOGGED_IN_FULL) == 0:
		_log(picked, scores, best, chances)
	return picked


func _terms(rule: Dictionary) -> PackedFloat64Array:
	var scaling: PackedFloat64Array = rule.scaling
	var made: PackedFloat64Array = rule.terms
	var terms := PackedFloat64Array([1.0])
	var at := 0
	for name: String in rule.state:
		var value: float = _offer.state.get(name, 0.0)
		terms.append((clampf(value, scaling[at], scaling[at + 1]) - scaling[at + 2]) * scaling[at + 3])
		at += 4
	var hidden := PackedFloat64Array([1.0]) + _layer(rule.hidden, terms)
	terms += _layer(rule.units, hidden)
	for term in range(0, made.size(), 6):
		var one := terms[1 + int(made[term])]
		var other := terms[1 + int(made[term + 1])]
		var fold := absf(made[term + 2] * one + made[term + 3] * other + made[term + 4])
		terms.append(fold + made[term + 5] * one * other)
	return terms


func _layer(weights: PackedFloat64Array, inputs: PackedFloat64Array) -> PackedFloat64Array:
	@warning_ignore("integer_division")
	var width := weights.size() / inputs.size()
	var outputs := PackedFloat64Array()
	outputs.resize(width)
	outputs.fill(0.0)
	var at := 0
	for value in inputs:
		if value != 0.0:
			for column in width:
				outputs[column] += value * weights[at + column]
		at += width
	for column in width:
		outputs[column] = maxf(outputs[column], 0.0)
	return outputs


## `known` keeps the sums of one choice, since its options share most of their rows.
func _row(rows: Dictionary, name: String, terms: PackedFloat64Array, known: Dictionary) -> float:
	if not known.has(name):
		var total := 0.0
		if rows.has(name):
			var weights: PackedFloat64Array = rows[name]
			for term in weights.size():
				total += weights[term] * terms[term]
		known[name] = total
	return known[name]


func _scores(rule: Dictionary, terms: PackedFloat64Array) -> Array[float]:
	var hints: Array = _offer.numbers.map(func(own: Dictionary): return own.get("hint", 0.0))
	var lowest: float = hints.min()
	var highest: float = hints.max()
	var banned: Array = rule.banned
	var bans := banned and Array(_offer.names).any(func(name: String): return name not in banned)
	var of_names := {}
	var of_numbers := {}
	var scores: Array[float] = []
	for index in hints.size():
		var score := _row(rule.names, _offer.names[index], terms, of_names)
		var numbers := _offer.numbers[index]
		for name: String in numbers:
			score += numbers[name] * _row(rule.numbers, name, terms, of_numbers)
		if highest > lowest:
			var scaled: float = (hints[index] - lowest) / (highest - lowest)
			score += scaled * _row(rule.numbers, "(hint, scaled)", terms, of_numbers)
			if hints[index] == highest:
				score += _row(rule.numbers, "(top hint)", terms, of_numbers)
		scores.append(-INF if bans and _offer.names[index] in banned else score)
	return scores


func _chances(rule: Dictionary, scores: Array[float], best: float) -> PackedFloat64Array:
	var gap: float = rule.blunders[0]
	var chances := PackedFloat64Array()
	var plausible := 0.0
	for score in scores:
		var distance := (best - score) / gap
		var root := 1.0 / (1.0 + distance * distance)
		chances.append(0.0 if score == best else root * root)
		plausible += chances[-1]
	var ties := float(scores.count(best))
	var odds: float = rule.blunders[1] * plausible
	var departs := minf(odds / (1.0 + odds), 1.0 - ties / (scores.size() - scores.count(-INF)))
	for index in scores.size():
		if scores[index] == best:
			chances[index] = (1.0 - departs) / ties
		elif plausible > 0.0:
			chances[index] = departs * chances[index] / plausible
	return chances


func _log(picked: int, scores: Array[float], best: float, chances: PackedFloat64Array) -> void:
	_write(Entry.DECISION, _offer.decision, picked)
	for name: String in _offer.state:
		_write(Entry.STATE, name, _offer.state[name])
	for index in scores.size():
		var kind := Entry.BEST_OPTION if scores[index] == best else Entry.OPTION
		_write(kind, _offer.names[index], chances[index])
		for name: String in _offer.numbers[index]:
			_write(Entry.NUMBER, name, _offer.numbers[index][name])
	logged.emit()


func _write(kind: Entry, name: String, value: float) -> void:
	_kinds.append(kind)
	_names.append(_texts.get_or_add(name, _texts.size()))
	_values.append(value)


## Floats come as bytes, since Godot does not read them from JSON to the last digit.
static func _read(text: String) -> Dictionary:
	var policy: Dictionary = JSON.parse_string(text)
	for rule: Dictionary in policy.rules.values():
		for table: Dictionary in [rule.names, rule.numbers]:
			for name: String in table:
				table[name] = _floats(table[name])
		for name: String in ["scaling", "hidden", "units", "terms", "blunders"]:
			rule[name] = _floats(rule[name])
	return policy


static func _floats(text: String) -> PackedFloat64Array:
	return Marshalls.base64_to_raw(text).to_float64_array() if text else PackedFloat64Array()
