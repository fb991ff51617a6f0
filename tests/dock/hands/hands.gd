@tool
extends EditorPlugin
## Evaluates the expression in the file `ask`, and puts its value in `answer`.

var held: RefCounted

var _folder := OS.get_environment("HANDS")
var _dock: Control
var _progress: Control


func _ready() -> void:
	await EditorInterface.get_resource_filesystem().sources_changed
	await get_tree().create_timer(0.5).timeout
	_progress = get_tree().root.find_children("", "ProgressDialog", true, false)[0]


## Frames go on under a progress dialog, which a user cannot work through. To do so may crash.
func _is_busy() -> bool:
	return not _progress or _progress.visible


func _process(_delta: float) -> void:
	var ask := _folder.path_join("ask")
	if not FileAccess.file_exists(ask) or _is_busy():
		return
	var expression := Expression.new()
	expression.parse(FileAccess.get_file_as_string(ask), ["editor", "settings"])
	DirAccess.remove_absolute(ask)
	var value: Variant = expression.execute([EditorInterface, ProjectSettings], self)
	var error := expression.get_error_text() if expression.has_execute_failed() else ""
	var draft := FileAccess.open(_folder.path_join("draft"), FileAccess.WRITE)
	draft.store_string(JSON.stringify({"value": value, "error": error}))
	draft.close()
	DirAccess.rename_absolute(_folder.path_join("draft"), _folder.path_join("answer"))


func dock() -> Control:
	if not is_instance_valid(_dock):
		_dock = EditorInterface.get_base_control().find_child("Balance", true, false)
	return _dock


## As the dock does when Apply is pressed.
func hold(files: Array) -> RefCounted:
	held = load("res://addons/balance_lab/editor_files.gd").new(files)
	return held


func reload_held() -> void:
	_reload_held.call_deferred()
	set_process(false)


func _reload_held() -> void:
	await held.reload()
	await get_tree().process_frame
	set_process(true)


func resource(path: String) -> Resource:
	return load(path)


## All that can be read in the dock, with [brackets] around each button.
func seen() -> String:
	var lines := PackedStringArray()
	for part: Control in dock().find_children("", "Control", true, false) if dock() else []:
		if not part.is_visible_in_tree():
			continue
		if part is RichTextLabel:
			lines.append(part.get_parsed_text())
		elif part is Button or part is Label:
			lines.append("[%s]" % part.text if part is Button else part.text)
	return "\n".join(lines)


## The rows of every list in the editor, once that of the plugins has been opened.
func listed() -> Array:
	for plugins in get_tree().root.find_children("", "EditorPluginSettings", true, false):
		plugins.notification(NOTIFICATION_WM_WINDOW_FOCUS_IN)
	return _rows_in(EditorInterface.get_base_control())


func _rows_in(holder: Node) -> Array:
	var texts := []
	for tree: Tree in holder.find_children("", "Tree", true, false):
		for item in tree.get_root().get_children() if tree.get_root() else []:
			texts.append_array(range(tree.columns).map(item.get_text))
	return texts


func click(text: String) -> void:
	for button: Button in dock().find_children("", "Button", true, false):
		if button.text == text and button.is_visible_in_tree():
			for is_down: bool in [true, false]:
				var event := InputEventMouseButton.new()
				event.button_index = MOUSE_BUTTON_LEFT
				event.position = button.get_global_rect().get_center()
				event.pressed = is_down
				Input.parse_input_event(event)


## As the inspector does it.
func change(object: Object, property: String, value: Variant) -> void:
	get_undo_redo().create_action("Set", UndoRedo.MERGE_DISABLE, object)
	get_undo_redo().add_do_property(object, property, value)
	get_undo_redo().add_undo_property(object, property, object.get(property))
	get_undo_redo().commit_action()


func save() -> void:
	for is_down: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = KEY_S
		event.command_or_control_autoremap = true
		event.pressed = is_down
		Input.parse_input_event(event)


## From another window, when the editor looks for changes on disk.
func come_back() -> void:
	get_tree().root.propagate_notification.call_deferred(NOTIFICATION_APPLICATION_FOCUS_IN)


## The files that an open dialog asks about.
func asked_about() -> Array:
	var names := []
	for dialog: Window in get_tree().root.find_children("", "AcceptDialog", true, false):
		if dialog.visible:
			names.append_array(_rows_in(dialog))
	return names


func text_editor() -> CodeEdit:
	return EditorInterface.get_script_editor().get_current_editor().get_base_editor()


func photograph(path: String) -> void:
	RenderingServer.force_draw()
	get_viewport().get_texture().get_image().save_png(path)
