extends Resource

@export var hp := 10
@export var id := &"unit"
@export var offset := Vector2(0.1, 0.2)


func hp_at(level: int) -> int:
	return hp * level
