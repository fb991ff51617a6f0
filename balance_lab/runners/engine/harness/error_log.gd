extends Logger
## What went wrong in a run. Godot itself carries on after any error, with a wrong value.
##
## A script error, or something that failed to load, is the run's `failure`. Godot's other errors
## are only passed on. They are told apart by the function of the engine that raised them.

signal flooded

const BalanceLabHome := preload("home.gd")
const BalanceLabLoadFailure := preload("load_failure.gd")

const FLOOD := 500
const MAX_OTHERS := 12
const LOADER := "resource_loader.cpp:_load"
const UNKNOWN_UID := ["resource_uid.cpp:get_id_path", "resource_loader.cpp:_load_start"]
const TEXT_LOADER := "resource_format_text.cpp:_printerr"
const SCENE_BUILDER := "packed_scene.cpp:instantiate"
const SCRIPT_NOT_ATTACHED := [
	"gdscript.cpp:instance_create", "csharp_script.cpp:can_instantiate", "object.cpp:set_script"
]
const NOISE := [
	# of having no window
	"*rendering?dummy*",
	"*display_server*",
	# of asking whether a uid is known
	"*resource_uid.cpp:*",
	# the loader says the same, and is heeded
	"*core_bind.cpp:load",
	"*resource_format_*.cpp:load",
]

var ignored_files := []
var compile_failed := false
var heard := 0  # errors and warnings of any kind
var failure: Dictionary:
	get:
		if _unsettled:
			_settle()
		return _failure

var _failure := {}
# Whether a file is needed shows only in the errors that follow its own.
var _unsettled: Array[BalanceLabLoadFailure] = []
var _others := {}  # by place
var _others_at_launch: Variant = null
var _load_failed := false
var _count := 0
var _engine_error := ""
var _previous_origin := ""
var _previous_message := ""
var _turn := Mutex.new()  # errors come from any thread
var _harness_folder: String = get_script().resource_path.get_base_dir()


func clear() -> void:
	_turn.lock()
	_settle()
	if _others_at_launch == null:
		_others_at_launch = _others
	_others = _others_at_launch.duplicate()
	_failure = {}
	_count = 0
	_engine_error = ""
	_turn.unlock()


## The errors that void no run, one for each place. Those of the launch belong to every run.
func others() -> Array:
	_turn.lock()
	_settle()
	var errors := _others.values()
	_turn.unlock()
	return errors


## At any time since the launch.
func has_load_failed() -> bool:
	_settle()
	return _load_failed


## Call once the autoloads are made. Extensions load before any script can listen.
func check_launch(root: Node) -> void:
	_turn.lock()
	for missed: BalanceLabLoadFailure in BalanceLabLoadFailure.at_launch(root):
		_add(missed)
	_turn.unlock()


## As a script error, at the line that called the harness.
func refuse(message: String) -> void:
	_turn.lock()
	_script_error(message, get_script().resource_path, 0, Engine.capture_script_backtraces())
	_turn.unlock()


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	var message := rationale if rationale else code
	# Microsoft's compiler puts the class before the function.
	var origin := "%s:%s" % [file.get_file(), function.rsplit("::", true, 1)[-1]]
	_turn.lock()
	heard += 1
	if error_type == ERROR_TYPE_SCRIPT:
		if not ignored_files.any(file.match):
			compile_failed = compile_failed or function == "GDScript::reload"
			_script_error(message, file, line, backtraces)
	elif error_type == ERROR_TYPE_ERROR:
		_engine_said(message, origin, file, _frames(backtraces))
	elif origin == SCENE_BUILDER and _previous_origin.begins_with("class_db.cpp"):
		# Only this warning tells a node of an unknown class from a script that asks for one.
		_add(BalanceLabLoadFailure.new("", message, _frames(backtraces)))
	_previous_origin = origin
	_previous_message = message
	_turn.unlock()


func _script_error(message: String, file: String, line: int, backtraces: Array) -> void:
	_count += 1
	if failure.is_empty():
		_failure = {"message": message, "file": file, "line": line, "frames": _frames(backtraces)}
		# Godot tells only once of a sound that did not load at the launch, but each run lacks it.
		var at_launch := _others.values().map(func(error): return error.message)
		_failure.earlier = _engine_error if _engine_error else "; ".join(at_launch)
	if _count == FLOOD and Thread.is_main_thread():
		flooded.emit()


func _engine_said(message: String, origin: String, file: String, frames: Array) -> void:
	if origin in [LOADER, TEXT_LOADER]:
		_add(BalanceLabLoadFailure.of_file(message, frames, origin == TEXT_LOADER))
	elif [_previous_origin, origin] == UNKNOWN_UID:
		_add(BalanceLabLoadFailure.of_file(_previous_message, frames, false))
	elif origin in SCRIPT_NOT_ATTACHED:
		_add(BalanceLabLoadFailure.new("", message, frames))
	elif not NOISE.any((file.get_base_dir() + "/" + origin).match):
		_pass_on(message, origin, frames)
	if not _engine_error:
		_engine_error = message


func _add(missed: BalanceLabLoadFailure) -> void:
	if missed.path:
		# One file gives several errors, from the innermost function outwards.
		for place: String in _others.keys():
			if missed.path in _others[place].message:
				missed.detail = _others[place].message
				_others.erase(place)
		for earlier in _unsettled:
			if earlier.path == missed.path:
				earlier.learn_from(missed)
				return
	_unsettled.append(missed)


func _settle() -> void:
	_turn.lock()
	for missed in _unsettled:
		if _is_ignored([missed.path, missed.holder], missed.frames) or not missed.is_of_the_game():
			continue
		if not missed.voids_the_run():
			_pass_on(missed.message, missed.path.get_extension(), missed.frames)
			continue
		_load_failed = true
		if _failure.is_empty():
			_failure = missed.report()
	_unsettled.clear()
	_turn.unlock()


func _pass_on(message: String, origin: String, frames: Array) -> void:
	var at: Array = frames[0] if frames else ["", 0]
	var place := "%s %s:%d" % [origin, at[0], at[1]]
	if _others.size() < MAX_OTHERS and not _others.has(place):
		if not _is_ignored(BalanceLabLoadFailure.paths_in(message), frames):
			# These folders differ from process to process.
			message = message.replace(ProjectSettings.globalize_path("res://"), "res://")
			message = message.replace(BalanceLabHome.path, "~")
			_others[place] = {"place": place, "message": message, "file": at[0], "line": at[1]}


func _is_ignored(paths: Array, frames: Array) -> bool:
	var files := paths + ([frames[0][0]] if frames else [])
	return files.any(func(file: String): return ignored_files.any(file.match))


## File, line and function of each call that is the game's or the bot's, innermost first.
func _frames(backtraces: Array) -> Array:
	var frames := []
	for backtrace: ScriptBacktrace in backtraces:
		for frame in backtrace.get_frame_count():
			var file := backtrace.get_frame_file(frame)
			if not file.begins_with(_harness_folder):
				frames.append(
					[file, backtrace.get_frame_line(frame), backtrace.get_frame_function(frame)]
				)
	return frames
