@tool
extends VBoxContainer
## Draws the rows that the server makes of a result. Their text is never read as markup.

const Strip := preload("strip.gd")
const COLORS := {
	"bad": "error_color",
	"good": "success_color",
	"unsure": "warning_color",
	"warning": "warning_color",
	"note": "font_readonly_color",
}

var _rows := []


static func line(text: String, style := "body") -> Dictionary:
	return {"parts": [[text, style]]}


func _init() -> void:
	add_theme_constant_override("separation", roundi(8 * EditorInterface.get_editor_scale()))


func display(rows: Array) -> void:
	visible = not rows.is_empty()
	if rows != _rows:
		_rows = rows
		_build()


func _notification(what: int) -> void:
	if what == NOTIFICATION_THEME_CHANGED:
		_build.call_deferred()


func _build() -> void:
	for child in get_children():
		child.free()
	for row: Dictionary in _rows:
		var text := _text(row.parts, row.get("font", "main"))
		if "strip" in row:
			_add_strip(row, text)
		else:
			add_child(text)


func _add_strip(row: Dictionary, name_text: RichTextLabel) -> void:
	var head := HBoxContainer.new()
	var verdict := _text(row.verdict, "main")
	verdict.autowrap_mode = TextServer.AUTOWRAP_OFF
	verdict.size_flags_horizontal = SIZE_SHRINK_END
	head.add_child(name_text)
	head.add_child(verdict)
	var strip := Strip.new()
	strip.places = row.strip
	strip.color = _color(row.tone)
	var whole := VBoxContainer.new()
	whole.add_theme_constant_override("separation", 2)
	for part: Control in [head, _text(row.figures, "main"), strip]:
		whole.add_child(part)
	add_child(whole)


func _text(parts: Array, font: String) -> RichTextLabel:
	var label := RichTextLabel.new()
	label.fit_content = true
	label.selection_enabled = true
	label.context_menu_enabled = true
	label.size_flags_horizontal = SIZE_EXPAND_FILL
	label.add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	for part: Array in parts:
		label.push_font(_font("source" if part[1] == "code" else font))
		label.push_color(_color(part[1]))
		label.add_text(part[0])
		label.pop_all()
	return label


func _font(kind: String) -> Font:
	return EditorInterface.get_editor_theme().get_font(kind, "EditorFonts")


func _color(style: String) -> Color:
	return EditorInterface.get_editor_theme().get_color(COLORS.get(style, "font_color"), "Editor")
