extends Resource

@export var title := ""
@export var odds := 1.0
