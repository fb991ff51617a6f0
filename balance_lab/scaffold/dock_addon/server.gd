@tool
extends Node
## One `balance_lab serve`, which lives as long as this node. Nothing here waits for it.

signal ended(last_words: String)

const KEPT_BYTES := 2000
const ADDRESS := r"(?m)^(http://127\.0\.0\.1:\d+)/\?token=(\w+)\r?\n"

var url := ""  # of the workbench, once the server has printed it
var process_id := 0

var _api := ""
var _token := ""
var _pipes := {}
var _printed := PackedByteArray()


func start(command: PackedStringArray) -> void:
	var game := ProjectSettings.globalize_path("res://")
	var arguments := command.slice(1)
	arguments.append_array(["serve", "--no-browser", "--attached", "--project", game])
	_printed.clear()
	_pipes = OS.execute_with_pipe(command[0], arguments, false)
	process_id = _pipes.get("pid", 0)
	if not process_id:
		ended.emit("%s cannot be started." % command[0])


## The server then ends its jobs and itself, but never in the middle of a write.
func stop() -> void:
	if process_id and OS.is_process_running(process_id):
		# Closing is not enough: a browser that the editor has started holds the pipe open too.
		_pipes.stdio.store_line("")
	_forget()


## `on_answer` gets the document, which has an `error` if the request failed.
func ask(endpoint: String, arguments: Dictionary, on_answer: Callable) -> void:
	var request := HTTPRequest.new()
	add_child(request)
	request.request_completed.connect(_answered.bind(request, on_answer))
	var address := "%s/%s?token=%s" % [_api, endpoint, _token]
	request.request(address, [], HTTPClient.METHOD_POST, JSON.stringify(arguments))


func _process(_delta: float) -> void:
	if not process_id:
		return
	var is_running := OS.is_process_running(process_id)
	for pipe: FileAccess in [_pipes.stdio, _pipes.stderr]:  # a full pipe would stop the server
		if pipe.get_length():
			_printed += pipe.get_buffer(pipe.get_length())
	if not url:
		_look_for_address()
	_printed = _printed.slice(-KEPT_BYTES)
	if not is_running:
		_forget()
		ended.emit(_printed.get_string_from_utf8().strip_edges())


func _exit_tree() -> void:
	stop()


func _look_for_address() -> void:
	var found := RegEx.create_from_string(ADDRESS).search(_printed.get_string_from_utf8())
	if found:
		url = found.get_string().strip_edges()
		_api = found.get_string(1) + "/api/dock"
		_token = found.get_string(2)
		_printed.clear()


func _forget() -> void:
	process_id = 0
	url = ""
	_pipes = {}
	for request in get_children():
		request.cancel_request()
		request.queue_free()


func _answered(
	result: int,
	status: int,
	_headers: PackedStringArray,
	body: PackedByteArray,
	request: HTTPRequest,
	on_answer: Callable
) -> void:
	request.queue_free()
	var json := JSON.new()
	var is_json := json.parse(body.get_string_from_utf8()) == OK
	if result == HTTPRequest.RESULT_SUCCESS and is_json and json.data is Dictionary:
		on_answer.call(json.data)
	else:
		on_answer.call({"error": {"message": "The server gave no answer (status %d)." % status}})
