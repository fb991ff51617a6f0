class_name LevelData
extends Resource
## One night at the fence.

@export var id := 0
@export var title := ""
## Multiplies the health of every attacker.
@export_range(0.1, 5.0, 0.01) var hp_scale := 1.0
@export_range(10, 1000) var barricade_health := 100
## The gun issued to a player who brings none.
@export var weapon: WeaponData
## What a three-star win pays, before kills.
@export_range(0, 1000) var reward := 50
@export var waves: Array[WaveData] = []
