extends Resource

@export var entries: Array[Resource] = []


func roll(rng: RandomNumberGenerator) -> Resource:
	var weights := PackedFloat32Array()
	for entry in entries:
		weights.append(entry.odds)
	return entries[rng.rand_weighted(weights)]
