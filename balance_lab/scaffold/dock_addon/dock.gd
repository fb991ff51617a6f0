@tool
extends "panel.gd"
## The Balance dock: it asks the server what to show, and passes on what the user does.

const EditorFiles := preload("editor_files.gd")
const Program := preload("program.gd")
const Server := preload("server.gd")

const PROTOCOL := 1
const KEPT_FILES := 20
const POLL_SECONDS := 0.25
const INSTALL := 'pip install ".[workbench]"\nbalance_lab init --dock'

var server: Server

var _level := ""
var _opened := []  # files that the server has yet to find the level of, the latest last
var _seen := -1  # the version of the state that is shown
var _fix := {}  # the files and the seal of the one that is shown
var _requests := []  # endpoint, arguments and what takes the answer. The first is under way
var _was_started := false
var _has_answered := false  # so it is installed
var _since_poll := 0.0


func _ready() -> void:
	var settings := EditorInterface.get_editor_settings()
	automatic.button_pressed = settings.get_project_metadata("balance_lab", "automatic", true)
	automatic.toggled.connect(_set_automatic)
	levels.item_selected.connect(_choose_level)
	server.ended.connect(_on_ended)
	buttons["Check"].pressed.connect(_act.bind("check"))
	buttons["Find a fix"].pressed.connect(_act.bind("fix"))
	buttons["Apply"].pressed.connect(_apply)
	buttons["Discard"].pressed.connect(_act.bind("discard"))
	buttons["Stop"].pressed.connect(_act.bind("stop"))
	buttons["Workbench"].pressed.connect(func(): OS.shell_open(server.url))
	buttons["Try again"].pressed.connect(_start)
	buttons["Locate..."].pressed.connect(_locate)


func _process(delta: float) -> void:
	if not is_visible_in_tree():  # so it costs nothing to those who do not look
		return
	if not _was_started:
		_start()
	_since_poll += delta
	if server.url and _requests.is_empty() and _since_poll >= POLL_SECONDS:
		_since_poll = 0.0
		var asked := {"protocol": PROTOCOL, "seen": _seen, "level": _level, "files": _opened}
		_ask("state", asked, _on_state.bind(asked))


func follow(opened: Object) -> void:
	var file := ""
	if opened is Resource:
		file = opened.resource_path.get_slice("::", 0)
	elif opened is Node:
		file = opened.scene_file_path
	if file:
		_opened = _opened.slice(-KEPT_FILES) + [file]
		_seen = -1


func follow_inspector() -> void:
	follow(EditorInterface.get_inspector().get_edited_object() as Resource)


func _start() -> void:
	_was_started = true
	_has_answered = false
	_requests.clear()
	server.stop()
	_seen = -1
	var command := Program.command()
	if command.is_empty():
		_show_failure([Rows.line("balance_lab was not found on this computer.", "warning")])
	else:
		show_no_server([Rows.line("Starting balance_lab...", "note")], [])
		server.start(command)


func _on_ended(last_words: String) -> void:
	_show_failure([Rows.line("balance_lab has stopped.", "bad"), Rows.line(last_words, "code")])


func _show_failure(rows: Array) -> void:
	var how := [
		Rows.line(
			(
				"To install it, with Python 3.11 or newer, run the first line in a clone of it, "
				+ "and the second in this game's folder:"
			)
		),
		Rows.line(INSTALL, "code"),
	]
	show_no_server(rows + ([] if _has_answered else how), ["Try again", "Locate..."])


func _locate() -> void:
	var dialog := EditorFileDialog.new()
	dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	dialog.show_hidden_files = true
	dialog.title = "Choose the balance_lab program"
	dialog.file_selected.connect(Program.remember)
	dialog.file_selected.connect(_start.unbind(1))
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	add_child(dialog)
	dialog.popup_file_dialog()


func _set_automatic(is_on: bool) -> void:
	EditorInterface.get_editor_settings().set_project_metadata("balance_lab", "automatic", is_on)
	_seen = -1


func _choose_level(index: int) -> void:
	say()
	_level = levels.get_item_metadata(index)
	_opened = []
	_seen = -1


## One at a time, so that no answer is older than the last.
func _ask(endpoint: String, arguments: Dictionary, on_answer: Callable) -> void:
	_requests.append([endpoint, arguments, on_answer])
	if _requests.size() == 1:
		server.ask(endpoint, arguments, _on_answer)


func _on_answer(answer: Dictionary) -> void:
	var request: Array = _requests.pop_front()
	_has_answered = true
	if _requests:
		server.ask(_requests[0][0], _requests[0][1], _on_answer)
	if "error" not in answer:
		request[2].call(answer)
		return
	var why: String = answer.error.message.left(1).to_upper() + answer.error.message.substr(1)
	why += "\n" + answer.error.hint if answer.error.get("hint") else ""
	_seen = -1
	if request[0] == "state":
		show_no_server([Rows.line(why, "bad")], ["Try again", "Locate..."])
	else:
		say(why, "bad")


func _on_state(state: Dictionary, asked: Dictionary) -> void:
	if state.is_empty() or asked.level != _level or asked.files != _opened:
		return
	_seen = state.version
	_fix = state.offer
	if state.levels:
		if state.level != _level:
			say()
		_level = state.level
		_opened = []
	show_state(state)
	if state.is_due and automatic.button_pressed:
		_ask("check", {"level": _level}, _ignore)


func _act(endpoint: String) -> void:
	say()
	_ask(endpoint, {"level": _level} if endpoint in ["check", "fix"] else {}, _ignore)


func _apply() -> void:
	var held := EditorFiles.new(_fix.files)
	var unsaved := held.unsaved()
	if unsaved:
		say("Nothing was written. First save your changes in %s." % ", ".join(unsaved), "warning")
	else:
		buttons["Apply"].hide()
		_seen = -1
		_ask("apply", {"seal": _fix.seal}, _on_applied.bind(held))


func _on_applied(answer: Dictionary, held: EditorFiles) -> void:
	set_process(false)  # the scenes that pass by meanwhile were not opened by the user
	await held.reload()
	await get_tree().process_frame
	_opened = []
	set_process(true)
	say(answer.message, "good")


func _ignore(_answer: Dictionary) -> void:
	pass
