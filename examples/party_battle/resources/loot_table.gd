class_name LootTable
extends Resource
## One of these is found after every victory on the road.

@export var entries: Array[LootData] = []


func roll(rng: RandomNumberGenerator) -> LootData:
	var weights := PackedFloat32Array()
	for entry in entries:
		weights.append(entry.weight)
	return entries[rng.rand_weighted(weights)]
