class_name EnemyData
extends Resource

@export var id := ""
@export_range(1, 999) var max_health := 20
@export var moves: Array[MoveData] = []
