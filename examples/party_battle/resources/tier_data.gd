class_name TierData
extends Resource
## A stretch of the road, and what waits there.

@export var id := 0
@export var title := ""
@export_range(1, 99) var enemy_level := 1
## Multiplies the health of every monster.
@export_range(0.1, 5.0, 0.01) var hp_scale := 1.0
@export var encounters: Array[EncounterData] = []

@export_group("Progress")
## The party's level from which it may enter.
@export_range(1, 99) var min_level := 1
## The victories that open the next tier.
@export_range(1, 100) var wins_to_clear := 5
## Gold for the last of them.
@export_range(0, 5000) var clear_bonus := 30


func pick_encounter(rng: RandomNumberGenerator) -> EncounterData:
	var weights := PackedFloat32Array()
	for encounter in encounters:
		weights.append(encounter.weight)
	return encounters[rng.rand_weighted(weights)]
