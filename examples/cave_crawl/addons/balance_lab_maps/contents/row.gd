class_name LabRow
extends Resource
## One row of a weighted table.

@export var name := ""
@export_range(0.0, 1000000.0, 0.01) var weight := 1.0
## Whether every map has it exactly once. Its weight is then unused.
@export var guaranteed := false
## If not 0, it comes at the latest on this draw since it last came.
@export_range(0, 100000) var pity := 0
## By a stat's name, its least and most: a Vector2i for whole numbers, or a Vector2.
@export var ranges: Dictionary[String, Variant] = {}
## Whatever your game needs, such as a scene.
@export var data: Resource


func problem() -> String:
	for stat in ranges:
		var ends: Variant = ranges[stat]
		if not (ends is Vector2 or ends is Vector2i) or ends.x > ends.y:
			return "the range of %s must be a Vector2i or a Vector2, the least first" % stat
	return LabRanges.problem(self)


func make(thing_seed: int) -> LabThing:
	var thing := LabThing.new()
	thing.row = self
	for stat in ranges:
		var rng := LabSeeds.stream(thing_seed, stat)
		var ends: Variant = ranges[stat]
		if ends is Vector2i:
			thing.stats[stat] = rng.randi_range(ends.x, ends.y)
		else:
			thing.stats[stat] = rng.randf_range(ends.x, ends.y)
	return thing
