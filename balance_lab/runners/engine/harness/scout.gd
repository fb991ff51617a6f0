extends Node
## The bot of `init`'s trial runs. It plays at random, and reports on the guesses that it is given.

const BalanceLabLabels := preload("labels.gd")
const BalanceLabSight := preload("sight.gd")
const BalanceLabSituation := preload("situation.gd")

# Seconds of play: for a start, between looks at the numbers, after an end, and with nothing new.
const PATIENCE := 70.0
const GLANCE := 0.5
const AFTER_END := 5.0
const STUCK := 90.0

var _guesses: Node
var _report := {"started": null, "signs": [], "numbers": [], "owners": {}, "moves": 0}
var _scenes := []
var _signs := []
var _ends_at := INF
var _glances_at := 0.0
var _situation := 0
var _changed_at := 0.0
var _began := Time.get_ticks_msec()


func setup(run) -> void:
	var script := GDScript.new()
	script.source_code = run.inputs.guesses
	if script.reload() != OK:
		return
	_guesses = script.new()
	add_child(_guesses)
	_play(run)


func tick(run) -> void:
	if _report.started == null:
		if run.time > PATIENCE:
			_finish(run, "no start")
		return
	_note_signs(run)
	_note_scene(run)
	if not _report.has("answer") and run.time - _report.started >= run.inputs.too_soon:
		_report.answer = str(_guesses.answer(run))
	if run.time >= _glances_at:
		_glances_at = run.time + GLANCE
		_glance(run)
	if run.time >= _ends_at:
		_finish(run, "ended")
	elif run.time - _changed_at > STUCK:
		_finish(run, "stuck")
	elif run.time - _report.started >= run.inputs.seconds:
		_finish(run, "time")
	elif Time.get_ticks_msec() - _began > 1000 * run.inputs.real_seconds:
		_finish(run, "time")


func _play(run) -> void:
	await _guesses.setup(run)
	_report.started = run.time
	_changed_at = run.time
	var draws: RandomNumberGenerator = run.stream("scout")
	while run.inputs.plays and not run.finished and _ends_at == INF:
		var move := _pick(run.moves(_guesses.CONTROLS), draws)
		_report.moves += int(move.gesture != "wait")
		await run.make(move, _pick(move.targets, draws) if move.targets else {})


## Mostly as an untrained player would.
static func _pick(options: Array, draws: RandomNumberGenerator) -> Dictionary:
	var best: float = options.map(func(one): return one.hint).max()
	if draws.randf() < 0.8:
		options = options.filter(func(one): return one.hint == best)
	return options[draws.randi() % options.size()]


## Each time that a sign comes up: a count rises, or a condition turns true.
func _note_signs(run) -> void:
	var signs: Array = _guesses.signs(run).map(func(one): return int(one) if one else 0)
	for index in signs.size():
		if _report.signs.size() == index:
			_report.signs.append([])
		if signs[index] > (_signs[index] if _signs else 0) and _report.signs[index].size() < 9:
			var since: float = run.time - _report.started
			_report.signs[index].append(since)
			if run.inputs.final[index] and since > run.inputs.too_soon:
				_ends_at = minf(_ends_at, run.time + AFTER_END)
	_signs = signs


func _note_scene(run) -> void:
	var path: String = run.tree.current_scene.scene_file_path if run.tree.current_scene else ""
	if path and [path] != _scenes.slice(-1):
		if run.inputs.plays and _scenes and path in run.inputs.menus:
			_ends_at = minf(_ends_at, run.time + AFTER_END)
		_scenes.append(path)


func _glance(run) -> void:
	var situation := BalanceLabSituation.fingerprint(BalanceLabSight.new(run.tree.root))
	if situation != _situation:
		_situation = situation
		_changed_at = run.time
	for owner_name: String in run.inputs.owners:
		var count: int = run.game.all(owner_name).size()
		_report.owners[owner_name] = maxi(count, _report.owners.get(owner_name, 0))
	var numbers: Array = _guesses.numbers(run)
	for index in numbers.size():
		var value: Variant = numbers[index]
		if _report.numbers.size() == index:
			_report.numbers.append([])
		if (value is int or value is float) and is_finite(value):
			var seen: Array = _report.numbers[index] if _report.numbers[index] else [value, value, value]
			_report.numbers[index] = [seen[0], minf(seen[1], value), maxf(seen[2], value)]


func _finish(run, ending: String) -> void:
	_report.merge({"ending": ending, "scenes": _scenes, "things": []})
	_report.seconds = run.time
	_report.real_seconds = (Time.get_ticks_msec() - _began) / 1000.0
	var handles := BalanceLabLabels.by_handle(BalanceLabSight.new(run.tree.root).clickables())
	for handle: String in handles:
		var node: Node = handles[handle]
		_report.things.append([handle, BalanceLabLabels.kind_of(node), BalanceLabLabels.caption_of(node)])
	run.finish({"won": false, "tags": {"report": JSON.stringify(_report)}})
