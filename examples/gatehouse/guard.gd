extends Area2D
## Stops the raider that he is dropped on. He can move once a turn.

signal dropped(at: Vector2)

var enabled := true

var _is_dragged := false

@onready var post := position


func _draw() -> void:
	draw_circle(Vector2.ZERO, 22.0, Color.GOLDENROD)


func _input_event(_viewport: Viewport, event: InputEvent, _shape: int) -> void:
	if event is InputEventMouseButton and event.pressed:
		_is_dragged = enabled


func _input(event: InputEvent) -> void:
	if _is_dragged and event is InputEventMouse:
		position = event.position
		if event is InputEventMouseButton and not event.pressed:
			_is_dragged = false
			dropped.emit(position)
			position = post
