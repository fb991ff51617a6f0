class_name EncounterData
extends Resource
## Monsters that are met together.

@export var title := ""
@export var enemies: Array[UnitData] = []
## How often it turns up, against the others of its tier.
@export_range(0.0, 10.0, 0.1) var weight := 1.0
