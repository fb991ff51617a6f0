extends RefCounted

const WEIGHTS := {"common": 70, "rare": 25, "epic": 5}
const ROWS := [{"id": "axe", "weight": 3}, {"id": "bow", "weight": 1}]
const SHUFFLED := [{"id": 1, "weight": 3}, {"id": 0, "weight": 1}]
const COLOURS := ["red", "red", "blue"]
const SIDES := 6
const MEAN := 40.0
const SPREAD := 4.0
# Faults that the tests switch on.
const LUCK := 1.0
const SLIP := 0


static func chest(rng: RandomNumberGenerator) -> String:
	var weights := PackedFloat32Array([WEIGHTS.common, WEIGHTS.rare, WEIGHTS.epic * LUCK])
	return WEIGHTS.keys()[rng.rand_weighted(weights)]


static func die() -> int:
	return randi_range(1, SIDES) + SLIP


static func damage(mean: float) -> int:
	return int(randfn(mean, SPREAD))


static func colour() -> String:
	return COLOURS.pick_random()


static func index() -> int:
	return 0 if randf() < 0.75 else 1


func row() -> Dictionary:
	return ROWS[index()]


static func clock() -> int:
	return Time.get_ticks_msec()


static func broken() -> int:
	return 1 / randi_range(0, 1)
