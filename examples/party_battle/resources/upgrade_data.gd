class_name UpgradeData
extends Resource
## Gear that the smith improves for gold, one rank at a time.

@export var id := ""
@export var title := ""
## What the first rank costs.
@export_range(1, 5000) var cost := 50
@export_range(1, 50) var ranks := 5

@export_group("Each rank gives each hero")
@export_range(0, 100) var hp_bonus := 0
@export_range(0, 20) var attack_bonus := 0
@export_range(0, 20) var defense_bonus := 0
