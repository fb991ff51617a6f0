class_name EffectData
extends Resource
## What a card or an enemy's move does.

const DESCRIBED: Array[String] = [
	"poison", "vulnerable", "weak", "block", "strength", "heal", "draw", "energy"
]

@export_group("To the target")
@export_range(0, 99) var damage := 0
@export_range(1, 9) var hits := 1
@export_range(0, 99) var poison := 0
@export_range(0, 9) var vulnerable := 0
@export_range(0, 9) var weak := 0

@export_group("To the user")
@export_range(0, 99) var block := 0
@export_range(0, 9) var strength := 0
@export_range(0, 99) var heal := 0


func describe() -> String:
	var lines := PackedStringArray()
	if damage > 0:
		lines.append("Damage %d x %d" % [damage, hits] if hits > 1 else "Damage %d" % damage)
	for property in DESCRIBED:
		if get(property):
			lines.append("%s %d" % [property.capitalize(), get(property)])
	return "\n".join(lines)
