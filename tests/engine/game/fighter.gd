class_name Fighter
extends Resource

static var made := 0
static var seen := {"names": []}

@export var hp := 10
@export var moves: Array[int] = []
