extends Resource

@export var id := 0
@export var odds := 0.5
@export var pay := 10
