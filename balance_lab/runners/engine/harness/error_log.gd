extends Logger
## Keeps the first script error of a run. Godot itself carries on after one, with a wrong value.

signal flooded

const FLOOD := 500

var ignored_files := []
var failure := {}
var compile_failed := false

var _count := 0
var _engine_error := ""
# Godot tells only once of a file that did not load at the launch, but each run lacks it.
var _launch_error := ""
var _launching := true


func clear() -> void:
	failure = {}
	_count = 0
	_engine_error = ""
	_launching = false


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
	if error_type == ERROR_TYPE_ERROR and not _engine_error:
		_engine_error = message
	if error_type == ERROR_TYPE_ERROR and _launching and not _launch_error and "res://" in message:
		_launch_error = message
	if error_type != ERROR_TYPE_SCRIPT or ignored_files.any(file.match):
		return
	compile_failed = compile_failed or function == "GDScript::reload"
	_count += 1
	if _count == FLOOD and Thread.is_main_thread():
		flooded.emit()
	if _count > 1:
		return
	var frames := []
	for backtrace in backtraces:
		for frame in backtrace.get_frame_count():
			frames.append(
				[
					backtrace.get_frame_file(frame),
					backtrace.get_frame_line(frame),
					backtrace.get_frame_function(frame)
				]
			)
	var earlier := _engine_error if _engine_error else _launch_error
	failure = {"message": message, "file": file, "line": line, "frames": frames, "earlier": earlier}
