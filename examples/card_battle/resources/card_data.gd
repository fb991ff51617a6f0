class_name CardData
extends EffectData

@export var id := ""
@export_range(0, 9) var cost := 1
@export_range(0, 9) var draw := 0
@export_range(0, 9) var energy := 0
@export var hits_all := false
## Played once a fight.
@export var exhausts := false
