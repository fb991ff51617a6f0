class_name LevelData
extends Resource
## Fights in a row. Wounds carry over from one to the next.

@export var id := 0
@export var title := ""
@export var fights: Array[FightData] = []
