class_name Level
extends Resource
## One opponent.

@export var enemy_hp := 20
@export var enemy_attack := 4
@export var enemy_armor := 0
