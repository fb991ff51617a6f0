class_name Raider
extends ColorRect
## The raider in one lane. When one falls, the next comes after a turn.

signal struck(card: Card)

var hp := 0
var attack := 0
var blocked := false


func arrive(level: Dictionary) -> void:
	hp = randi_range(2, level.raider_hp)
	attack = randi_range(1, level.raider_attack)


func refresh() -> void:
	visible = hp > 0
	$Label.text = "raider\nhp %d\nhits %d" % [hp, attack]


func _can_drop_data(_at: Vector2, data: Variant) -> bool:
	return data is Card


func _drop_data(_at: Vector2, card: Variant) -> void:
	hp -= card.damage
	struck.emit(card)
