class_name TeamData
extends Resource
## Heroes who fight together, on the road or in the arena.

@export var title := ""
@export var members: Array[UnitData] = []
