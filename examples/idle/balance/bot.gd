extends RefCounted
## Plays from a new game to one milestone, a few frames at a time while the game is open.

const TICK := 0.25

var _run: Object
var _habits: Dictionary
var _milestone: MilestoneData
var _apiary: Apiary
var _wanted: GeneratorData
var _price := INF
var _tap_rate := 0.0
var _taps_due := 0.0
var _clock := 0.0
var _played := 0.0
var _purchases := 0


func play(run: Object) -> Dictionary:
	_run = run
	_apiary = Apiary.new(run.inputs.get("income_bonus", 0.0), run.inputs.get("extra_cash", 0.0))
	_habits = run.player.figures
	_milestone = load("res://data/milestones/milestone_%s.tres" % run.level)
	_tap_rate = minf(_habits.tap_rate, _habits.tap_cap) * (1.0 - _habits.tap_miss)
	_tap_rate *= _habits.tap_share
	_choose()
	var patience: float = _habits.patience_days * 86400.0
	var check_ins := 1
	while not _visit(minf(_habits.visit_minutes * 60.0, patience - _clock)):
		var spread: float = _habits.gap_spread * (2.0 * run.stream("gaps").randf() - 1.0)
		var gap: float = _habits.gap_minutes * 60.0 * (1.0 + spread)
		if _clock + gap >= patience:
			_clock = patience
			break
		_clock += gap
		_apiary.return_after(gap)
		check_ins += 1
		_note("checks in to %d honey" % _apiary.honey)
	var reached := _apiary.has_reached(_milestone)
	var metrics := {
		"minutes": _clock / 60.0,
		"check_ins": check_ins,
		"purchases": _purchases,
		"income": _apiary.income,
	}
	var tags := {} if reached else {"loss_cause": "never_reached"}
	return {"won": reached, "time": _played, "metrics": metrics, "tags": tags}


## Whether the milestone is reached during a visit of this many seconds.
func _visit(seconds: float) -> bool:
	while not _apiary.has_reached(_milestone):
		if _apiary.honey >= _price:
			_apiary.buy(_wanted)
			_purchases += 1
			_note("buys %s %d" % [_wanted.title, _apiary.count_of(_wanted)])
			_choose()
			continue
		if seconds <= 0.0:
			return false
		var delta := minf(TICK, seconds)
		_apiary.advance(delta)
		_taps_due += _tap_rate * delta
		while _taps_due >= 1.0:
			_apiary.tap()
			_taps_due -= 1.0
		seconds -= delta
		_clock += delta
		_played += delta
	return true


## Saves for whatever is soonest bought and paid back. A blunder takes anything within reach.
func _choose() -> void:
	var pace := _apiary.income + _tap_rate * Apiary.HONEY_PER_TAP
	var soonest := INF
	for generator in Apiary.GENERATORS:
		var price := _apiary.price(generator)
		var delay := price / _apiary.gain(generator)
		if price > _apiary.honey:
			delay += (price - _apiary.honey) / pace
		if delay < soonest:
			soonest = delay
			_wanted = generator
	var whim := Apiary.GENERATORS[_run.stream("whims").randi_range(0, Apiary.GENERATORS.size() - 1)]
	if _run.player.blunders() and _apiary.price(whim) <= _apiary.price(_wanted):
		_wanted = whim
	_price = _apiary.price(_wanted)


func _note(text: String) -> void:
	_run.note(_played, "minute %.1f: %s" % [_clock / 60.0, text])
