@tool
extends EditorDock
## The dock's controls, and how each state of the server looks. dock.gd gives them their actions.

const Rows := preload("rows.gd")

var levels := OptionButton.new()
var automatic := CheckBox.new()
var buttons := {}  # by their text
var message := Rows.new()  # the dock's own, as of a fix that was written
var problem := Rows.new()
var fix := Rows.new()
var verdicts := Rows.new()

var _progress := Label.new()
var _scroll := ScrollContainer.new()


func _init() -> void:
	name = "Balance"
	title = "Balance"
	default_slot = DOCK_SLOT_RIGHT_BL
	levels.fit_to_longest_item = false
	levels.size_flags_horizontal = SIZE_EXPAND_FILL
	levels.custom_minimum_size.x = 110 * EditorInterface.get_editor_scale()
	levels.accessibility_name = "Level"
	levels.tooltip_text = "It follows the scene, resource or script that you open."
	automatic.text = "Auto"
	automatic.tooltip_text = "Check whenever the game is saved, or another level is opened."
	_progress.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_progress.custom_minimum_size.x = levels.custom_minimum_size.x
	_progress.add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	_scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	_scroll.size_flags_vertical = SIZE_EXPAND_FILL
	_scroll.focus_mode = FOCUS_ALL
	var content := _filled(VBoxContainer.new(), [message, problem, fix, verdicts])
	content.size_flags_horizontal = SIZE_EXPAND_FILL
	_scroll.add_child(content)
	var actions := [
		_button("Check", "Play this level as it is saved."),
		_button("Find a fix", "Search for the smallest change. Nothing is written yet."),
		_button("Apply", "Write the change that is shown."),
		_button("Discard", "Forget this fix."),
		_button("Stop", "Stop playing."),
		_button("Workbench", "Open the workbench in your browser."),
		_button("Try again", "Start balance_lab."),
		_button("Locate...", "Choose the balance_lab program, or the Python that has it."),
	]
	var bars := [
		_filled(HBoxContainer.new(), [levels, automatic]), _filled(HFlowContainer.new(), actions)
	]
	add_child(_filled(VBoxContainer.new(), bars + [_progress, _scroll]))
	show_no_server([], [])


func show_no_server(rows: Array, offered: Array) -> void:
	levels.get_parent().hide()
	_progress.hide()
	_offer(offered)
	problem.display(rows)
	for other: Rows in [message, fix, verdicts]:
		other.display([])


func show_state(state: Dictionary) -> void:
	_show_levels(state.levels, state.level)
	_offer(state.actions)
	_progress.text = state.progress
	_progress.visible = not _progress.text.is_empty()
	problem.display(state.problem)
	if state.fix and not fix.visible:
		_scroll.scroll_vertical = 0
	fix.display(state.fix)
	if state.verdicts != null:  # the last ones stay, faded, while the level is played again
		verdicts.display(state.verdicts)
	verdicts.modulate.a = 1.0 if state.is_current else 0.45


func say(text := "", style := "") -> void:
	message.display([Rows.line(text, style)] if text else [])
	if text:
		_scroll.scroll_vertical = 0


func _show_levels(ids: Array, chosen: String) -> void:
	levels.get_parent().visible = not ids.is_empty()
	if ids != range(levels.item_count).map(levels.get_item_metadata):
		levels.clear()
		for id: String in ids:
			levels.add_item("Level " + id)
			levels.set_item_metadata(-1, id)
	levels.select(ids.find(chosen))


func _offer(texts: Array) -> void:
	for text: String in buttons:
		buttons[text].visible = text in texts


func _button(text: String, tip: String) -> Button:
	var button := Button.new()
	button.text = text
	button.tooltip_text = tip
	buttons[text] = button
	return button


func _filled(container: Container, children: Array) -> Container:
	for child: Control in children:
		container.add_child(child)
	return container
