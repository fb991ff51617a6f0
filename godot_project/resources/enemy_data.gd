class_name EnemyData
extends Resource
## One kind of attacker.

@export var id := ""
@export_range(1.0, 1000.0, 1.0, "or_greater") var max_hp := 30.0
## Metres a second.
@export_range(0.1, 20.0, 0.1) var speed := 4.0
## Taken off the damage of each hit.
@export_range(0.0, 50.0, 0.5) var armor := 0.0
## What each blow takes from the barricade.
@export_range(0, 100) var damage := 5
@export_range(0.1, 10.0, 0.05, "suffix:s") var attack_interval := 1.0
## Cash for killing it.
@export_range(0, 100) var bounty := 4

@export_group("Look")
@export var color := Color.WHITE
@export var radius := 16.0
