extends RefCounted
## The heart of one Godot process: takes orders over a loopback socket, and answers each.
##
## It names nothing of the game's, since it is compiled before the autoloads exist.

# A global class of the game, such as `Run` or `Player`, would hide a constant of that name.
const BalanceLabDriver := preload("driver.gd")
const BalanceLabErrorLog := preload("error_log.gd")
const BalanceLabFileAccess := preload("file_access.gd")
const BalanceLabFreshStart := preload("fresh_start.gd")
const BalanceLabHabits := preload("habits.gd")
const BalanceLabHome := preload("home.gd")
const BalanceLabMainLoop := preload("main_loop.gd")
const BalanceLabProbe := preload("probe.gd")
const BalanceLabProfiler := preload("profiler.gd")
const BalanceLabReads := preload("reads.gd")
const BalanceLabRun := preload("run.gd")
const BalanceLabScreen := preload("screen.gd")
const BalanceLabShipped := preload("shipped.gd")
const BalanceLabShortcuts := preload("shortcuts.gd")
const BalanceLabSounds := preload("sounds.gd")

const HEARTBEAT_MSEC := 100

var _tree: SceneTree
var _errors := BalanceLabErrorLog.new()
var _watchdog := Thread.new()
var _link := StreamPeerTCP.new()
var _options: Dictionary
var _fresh_start: BalanceLabFreshStart
var _main_loop: BalanceLabMainLoop
var _habits: BalanceLabHabits
var _reads: BalanceLabReads
var _shortcuts: BalanceLabShortcuts
var _bot_script: Script
var _last_heartbeat := 0


func _init(tree: SceneTree) -> void:
	_tree = tree
	tree.root.tree_exiting.connect(_say_the_game_quit)
	_watchdog.start(_die_with_parent)
	BalanceLabHome.move_in()
	OS.add_logger(_errors)
	_link.connect_to_host("127.0.0.1", int(OS.get_environment("BALANCE_LAB_PORT")))
	while _link.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		_link.poll()
	_link.set_no_delay(true)
	_link.put_data(OS.get_environment("BALANCE_LAB_TOKEN").to_ascii_buffer())
	_options = _link.get_var()
	_errors.ignored_files = _options.ignore_errors
	_errors.flooded.connect(_give_up)
	BalanceLabShipped.fps = _options.fps
	_reads = BalanceLabReads.new(_options)
	BalanceLabFileAccess.reads = _reads
	# Godot makes the autoloads next, and their initializers may draw.
	seed(BalanceLabRun.BalanceLabStreams.new(_options.first_seed).stream_seed("game.init"))


func serve() -> void:
	_main_loop = BalanceLabMainLoop.new(_tree)
	_report_for_duty()
	# No autoload is ready, and no file is deleted, until that report has been accepted.
	var order := _next_order()
	if order.kind == "probe":
		_link.put_var(
			{"kind": "answers", "answers": BalanceLabProbe.new(_errors).answer(order.questions)}
		)
		_next_order()
	_habits = BalanceLabHabits.new(_options)
	_shortcuts = BalanceLabShortcuts.new(_tree)
	BalanceLabShipped.sounds = BalanceLabSounds.new(_tree)
	if not _options.watch:
		BalanceLabShipped.screen = BalanceLabScreen.new(_tree, "frames" in _options.needs)
	_fresh_start = BalanceLabFreshStart.new(_tree, _main_loop, _options)
	seed(BalanceLabRun.BalanceLabStreams.new(_options.first_seed).stream_seed("game.ready"))
	if not _options.reuse:
		_main_loop.initialize()
	await _tree.physics_frame
	await _fresh_start.prepare()
	_reads.end_launch()
	while true:
		if order.kind == "release":
			_release(order.parts)
		for row: Array in order.get("rows", []):
			var result: Dictionary = await _play(order.setups[row[0]], row, order.notes)
			_link.put_var(result)
			if result.spent:
				_die()
		order = _next_order()


func _say_the_game_quit() -> void:
	printerr("the game quit")
	_die()


func _report_for_duty() -> void:
	_errors.check_launch(_tree.root)
	if _errors.failure.is_empty() and _options.bot:
		_bot_script = load(_options.bot) as Script
	var report := {"kind": "ready", "failure": _errors.failure, "user": OS.get_user_data_dir()}
	report.unplayable_loop = _main_loop.unplayable
	if _bot_script and _errors.failure.is_empty():
		report.methods = _bot_script.get_script_method_list().map(func(entry): return entry.name)
	_link.put_var(report)


func _next_order() -> Dictionary:
	var order: Variant = _link.get_var()
	if order == null:
		_die()
	return order


## Answers with what this process would still know of the files, if they changed now.
func _release(parts: Array) -> void:
	_shortcuts.kept.release()
	_reads.start_afresh(_fresh_start.may_remember())
	var held_parts := parts.filter(ResourceLoader.has_cached)
	_link.put_var({"kind": "held", "reads": null if held_parts else _reads.so_far()})


func _play(setup: Dictionary, row: Array, keep_notes: bool) -> Dictionary:
	var began := Time.get_ticks_usec()
	var run := BalanceLabRun.new(_tree, setup, row[1], row[2], keep_notes, _options.watch)
	if _options.reuse:
		_errors.clear()
	run.refused.connect(_errors.refuse)
	_shortcuts.begin(row[3], setup.level)
	if _shortcuts.kept.is_empty():
		_reads.start_afresh(_fresh_start.may_remember())
	_reads.take_loaded()
	var profiler: BalanceLabProfiler
	if _options.profile_seconds:
		profiler = BalanceLabProfiler.new(_tree, run, _options.profile_seconds)
	_fresh_start.begin(run)
	var driver := BalanceLabDriver.new()
	driver.start(_tree, _bot_script, run)
	var max_ticks: float = _options.max_time * Engine.physics_ticks_per_second
	var first_tick := Time.get_ticks_usec()
	while not run.finished and _errors.failure.is_empty() and run.ticks < max_ticks:
		# This signal comes even while the game has paused the tree.
		await _tree.physics_frame
		if run.finished:
			break
		BalanceLabShipped.sounds.advance()
		_habits.advance()
		driver.tick()
		_beat()
		if _options.watch:
			var due := first_tick + 1000000 * run.ticks / Engine.physics_ticks_per_second
			OS.delay_usec(maxi(0, due - Time.get_ticks_usec()))
	var result := run.report()
	result.failure = _errors.failure
	result.habits = _habits.report(BalanceLabShipped.screen)
	if run.doubts:
		result.habits.doubts = run.doubts.keys()
	result.errors = _errors.others()
	result.seconds = (Time.get_ticks_usec() - began) / 1e6
	result.shortcuts = _shortcuts.used()
	result.next_draw = randi()
	_reads.add_to(result)
	var loaded := _reads.take_loaded()
	if profiler:
		result.profile = profiler.report(loaded)
	driver.stop()
	# Godot complains of a script that does not compile only once, so the next run would not hear.
	result.spent = _errors.compile_failed or not _options.reuse or profiler != null
	if not result.spent:
		BalanceLabShipped.sounds.clear()
		await _fresh_start.clear_away()
		_shortcuts.kept.restore()
		result.lingering = _fresh_start.lingering_files().filter(_shortcuts.kept.lacks)
		result.spent = not result.lingering.is_empty() or _fresh_start.lost_an_autoload()
	result.load_failed = _errors.compile_failed or _errors.has_load_failed()
	if "loading" in row[3] and not result.spent and result.failure.is_empty():
		_shortcuts.kept.keep(loaded.keys(), _errors)
	else:
		_shortcuts.kept.release()
	return result


func _beat() -> void:
	if Time.get_ticks_msec() - _last_heartbeat > HEARTBEAT_MSEC:
		_last_heartbeat = Time.get_ticks_msec()
		_link.put_var({"kind": "alive"})


## A loop that waits for a function which keeps failing would never end.
func _give_up() -> void:
	_link.put_var({"kind": "result", "failure": _errors.failure, "spent": true})
	_die()


## Standard input closes when the parent ends, however it ends, and even if the game hangs.
func _die_with_parent() -> void:
	OS.read_buffer_from_stdin(1)
	_die()


func _die() -> void:
	OS.kill(OS.get_process_id())
