class_name UnitData
extends Resource
## A hero or a monster, at level 1.

@export var title := ""
@export_range(1, 5000) var max_hp := 100
@export_range(1, 500) var attack := 30
@export_range(0, 500) var defense := 10
@export_range(1, 100) var speed := 10
@export_range(0, 100, 1, "suffix:%") var evasion := 0
## Refilled for every battle.
@export_range(0, 50) var mana := 0
@export var skills: Array[SkillData] = []

@export_group("Rewards")
@export_range(0, 1000) var gold := 0
@export_range(0, 1000) var xp := 0
