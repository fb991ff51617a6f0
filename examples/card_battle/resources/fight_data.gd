class_name FightData
extends Resource

@export var enemies: Array[EnemyData] = []
