class_name Fighter
extends RefCounted
## The hero or an enemy, during a fight.

const VULNERABLE_SCALE := 1.5
const WEAK_SCALE := 0.75

var max_health: int
var health: int
var block := 0
var strength := 0
var poison := 0
var vulnerable := 0
var weak := 0

# Enemies only.
var kind: EnemyData
var intent: MoveData


func _init(full_health: int) -> void:
	max_health = full_health
	health = full_health


## What all the hits of an effect come to, before the target's block.
func damage_to(target: Fighter, effect: EffectData) -> int:
	if effect.damage <= 0:
		return 0
	var damage := float(maxi(0, effect.damage + strength))
	if weak > 0:
		damage *= WEAK_SCALE
	if target.vulnerable > 0:
		damage *= VULNERABLE_SCALE
	return int(damage) * effect.hits


func afflict(target: Fighter, effect: EffectData) -> void:
	var damage := damage_to(target, effect)
	var blocked := mini(damage, target.block)
	target.block -= blocked
	target.health = maxi(0, target.health - (damage - blocked))
	target.poison += effect.poison
	target.vulnerable += effect.vulnerable
	target.weak += effect.weak


func boost(effect: EffectData) -> void:
	block += effect.block
	strength += effect.strength
	heal(effect.heal)


func heal(amount: int) -> void:
	health = mini(max_health, health + amount)


## Returns the health lost to poison.
func begin_turn() -> int:
	var lost := mini(poison, health)
	health -= lost
	block = 0
	poison = maxi(0, poison - 1)
	vulnerable = maxi(0, vulnerable - 1)
	return lost


func end_turn() -> void:
	weak = maxi(0, weak - 1)


func clear_statuses() -> void:
	strength = 0
	poison = 0
	vulnerable = 0
	weak = 0


func is_alive() -> bool:
	return health > 0
