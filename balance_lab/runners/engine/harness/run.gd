extends RefCounted
## What a bot is handed: the cell, its luck, its player, and the means to report the end.

## Once each physics tick, before the game's own `_physics_process`, paused or not.
signal ticked
## For the harness: the bot has broken a rule, which voids the run.
signal refused(message: String)

const BalanceLabChooser := preload("chooser.gd")
const BalanceLabMapMeasure := preload("map_measure.gd")
const BalanceLabPlayer := preload("player.gd")
const BalanceLabStreams := preload("streams.gd")

const MAX_NOTES := 100000
const MAX_MAPS := 1000
const MAX_DEPTH := 4

static var _scripts := {}

var level: String
var style: String
var input_model: String
var loadout_id: String
var mode: String
var inputs: Dictionary
var seed: int
var player: BalanceLabPlayer
var tree: SceneTree
## Whether a person is watching in a window.
var watching: bool
## Physics ticks, and seconds of play, since the run began.
var ticks := 0
var time := 0.0
var finished := false
## For the harness: what the bot has doubted.
var doubts := {}
## Questions about the running game: see lookout.gd.
var game: RefCounted:
	get:
		return _part("lookout.gd", [tree])

var _streams: BalanceLabStreams
var _chooser: BalanceLabChooser
var _policy: String
var _keep_notes: bool
var _notes := []
var _report := {}
var _generators_seeded := 0
var _parts := {}


func _init(
	scene_tree: SceneTree,
	setup: Dictionary,
	run_seed: int,
	columns: Dictionary,
	keep_notes: bool,
	watch: bool
) -> void:
	tree = scene_tree
	level = setup.level
	style = setup.style
	input_model = setup.input_model
	loadout_id = setup.loadout_id
	mode = setup.mode
	inputs = setup.inputs.duplicate(true)
	inputs.merge(columns, true)
	seed = run_seed
	watching = watch
	_keep_notes = keep_notes
	_policy = setup.get("policy", "")
	_streams = BalanceLabStreams.new(run_seed)
	player = BalanceLabPlayer.new(setup.player.duplicate(), _streams)


## The run's generator for one purpose. A model's stream of that name draws the same numbers.
func stream(purpose: String) -> RandomNumberGenerator:
	return _streams.stream(purpose)


## A seed for a generator that the game makes itself.
func stream_seed(purpose: String) -> int:
	return _streams.stream_seed(purpose)


## Seeds every generator that an object, or a node below it, holds in a variable.
func seed_generators(holder: Object) -> void:
	for property in holder.get_property_list():
		if (
			property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE
			and property.type in [TYPE_NIL, TYPE_OBJECT]
		):
			var held: Variant = holder.get(property.name)
			if is_instance_valid(held) and held is RandomNumberGenerator and not _is_stream(held):
				held.seed = stream_seed("game.%d" % _generators_seeded)
				_generators_seeded += 1
	if holder is Node:
		for child: Node in holder.get_children():
			seed_generators(child)


## Makes a scene (a path, a PackedScene or a node) the current one, and seeds its generators.
func start_scene(scene: Variant) -> Node:
	if scene is String:
		scene = load(scene)
	var node: Node = scene if scene is Node else scene.instantiate()
	tree.root.add_child(node)
	tree.current_scene = node
	seed(stream_seed("game.scene"))
	seed_generators(node)
	return node


## Await this to let seconds of play go by: one tick at the least.
func wait(seconds: float) -> void:
	var until := time + seconds - 1e-9
	await ticked
	while time < until:
		await ticked


## The index of the option that the trained player takes. `state` has numbers of the situation.
func choose(decision: Variant, options: Variant, state: Variant = {}) -> int:
	if not _chooser:
		_chooser = BalanceLabChooser.new(_policy, stream("player.choices"))
		_chooser.refused.connect(_on_refused)
		_chooser.logged.connect(_on_logged)
	var picked := _chooser.choose(decision, options, state)
	if _chooser.is_untrained or _chooser.choices > BalanceLabChooser.MAX_CHOICES:
		finish({"timed_out": true})
	return picked


## Measures a map, whose metrics become the run's. Gives an outcome, won unless the map is broken.
func map(source: Variant, options: Variant = {}) -> Dictionary:
	var read := BalanceLabMapMeasure.BalanceLabMapSource.new(source, options)
	var maps: Array = [] if finished else _report.get_or_add("maps", [])
	if read.problem or maps.size() == MAX_MAPS:
		var why := read.problem if read.problem else "a run reports %d maps at most" % MAX_MAPS
		refused.emit("run.map: " + why)
		return {"won": false}
	maps.append(BalanceLabMapMeasure.new(read).record())
	return {"won": maps[-1].fault.is_empty(), "metrics": maps[-1].metrics.duplicate()}


## The buttons that a player could press now: visible, enabled, on the screen and not covered.
func buttons() -> Array[BaseButton]:
	return _script_of("sight.gd").new(tree.root).buttons()


## Await this to click a node, a position, or what has that name. Whether the click came to it.
func click(target: Variant) -> bool:
	return await _hands().click(target)


## Await this to drag between two nodes or positions. Whether it began and ended on them.
func drag(from: Variant, to: Variant) -> bool:
	return await _hands().drag(from, to)


## Await this to hold an action of the input map.
func press(action: StringName, seconds := 0.1) -> void:
	await _hands().press(_hands().event_of(action), seconds)


## Await this to hold a key.
func key(keycode: Key, seconds := 0.1) -> void:
	await _hands().press(_hands().key_event(keycode), seconds)


## All that a player could do now, as options for `choose`. There is always one at least.
func moves(controls := {}) -> Array:
	return _part("moves.gd", [self, _hands()]).list(controls)


## Await this to make one of `moves`. If it has targets, the player chooses one.
func make(move: Dictionary, target := {}) -> void:
	if move.targets and not target:
		target = move.targets[choose("target", move.targets, {"move": move.name})]
	await _part("moves.gd", [self, _hands()]).make(move, target)


## Gives every result that this run is part of the notice `BOT_GUESSES`.
func doubt(text: String) -> void:
	doubts[text] = true


## A line of the story that `replay` tells.
func note(at: float, text: String) -> void:
	if _keep_notes and not finished and _notes.size() < MAX_NOTES:
		_notes.append([at, text])


## Ends the run. Only the first call counts.
func finish(outcome: Variant) -> void:
	if finished:
		return
	finished = true
	_keep_choices()
	_report.outcome = _plain(outcome, 0)
	if _report.outcome is not Dictionary:
		return
	if ticks > 0 and not _report.outcome.has("time"):
		_report.outcome.time = time
	var ended: Variant = _report.outcome.get("time")
	# A time beyond any real run would keep the player's schedule of interruptions busy for ever.
	if (ended is float or ended is int) and ended < 1e9:
		_report.ended_interrupted = player.interrupted_near(ended)
		_report.interruptions = player.interruptions


## For the harness: one tick has passed.
func advance() -> void:
	ticks += 1
	time += Engine.time_scale / Engine.physics_ticks_per_second
	ticked.emit()


## For the harness: what the run came to. Nothing that the game does later can change it.
func report() -> Dictionary:
	if not finished:
		_keep_choices()
	finished = true
	_parts.clear()  # they hold the run, which would then never be freed
	return _report.merged({"kind": "result", "ticks": ticks, "notes": _notes})


func _hands() -> RefCounted:
	return _part("hands.gd", [self])


## Made on first use, so that a bot that has no need of it does not wait for it to compile.
func _part(file: String, arguments: Array) -> RefCounted:
	if not _parts.has(file):
		_parts[file] = _script_of(file).callv("new", arguments)
	return _parts[file]


func _script_of(file: String) -> Script:
	if not _scripts.has(file):
		_scripts[file] = load(get_script().resource_path.get_base_dir().path_join(file))
	return _scripts[file]


func _keep_choices() -> void:
	if _chooser:
		_report.choices = _chooser.log_so_far()
		_report.untrained = _chooser.is_untrained


func _on_refused(message: String) -> void:
	refused.emit(message)


func _on_logged() -> void:
	note(time, "(choice)")


func _is_stream(generator: RandomNumberGenerator) -> bool:
	return generator in _streams._streams.values()


## A copy with no typed container, and text in place of what is neither number nor container.
static func _plain(value: Variant, depth: int) -> Variant:
	var type := typeof(value)
	if type <= TYPE_STRING:
		return value
	if type < TYPE_DICTIONARY:
		return str(value)
	if depth == MAX_DEPTH:
		return "..."
	if type == TYPE_DICTIONARY:
		var entries := {}
		for name: Variant in value:
			entries[str(name)] = _plain(value[name], depth + 1)
		return entries
	var items := []
	for item: Variant in value:
		items.append(_plain(item, depth + 1))
	return items
