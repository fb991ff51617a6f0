@tool
extends Control
## One interval against its band. The server gives each place as a percent of the width.

const HEIGHT := 10.0

var places := {}
var color := Color.WHITE


func _init() -> void:
	custom_minimum_size.y = HEIGHT * EditorInterface.get_editor_scale()


func _draw() -> void:
	var ink := get_theme_color("font_color", "Editor")
	draw_rect(_box([0, 100], 0.1), Color(ink, 0.25))
	if places.band:
		draw_rect(_box(places.band, 1.0), Color(ink, 0.22))
	if places.interval:
		draw_rect(_box(places.interval, 0.3), color)
	if places.before != null:
		draw_circle(_point(places.before), size.y * 0.35, ink, false, 1.0, true)
	if places.value != null:
		draw_circle(_point(places.value), size.y * 0.35, color, true, -1.0, true)


func _point(percent: float) -> Vector2:
	return Vector2(lerpf(size.y / 2, size.x - size.y / 2, percent / 100), size.y / 2)


func _box(span: Array, height: float) -> Rect2:
	var line := Rect2(_point(span[0]), _point(span[1]) - _point(span[0]))
	return line.grow_individual(0, size.y * height / 2, 0, size.y * height / 2)
