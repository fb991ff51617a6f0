class_name Duel
extends RefCounted
## The rules. Each turn the hero rolls two dice, and strikes with one of them.

const HERO_HP := 30

var level: Level
var dice: RandomNumberGenerator
var hero_hp := HERO_HP
var enemy_hp: int
var turns := 0
var rolled: Array[int] = []


func _init(opponent: Level, generator: RandomNumberGenerator) -> void:
	level = opponent
	dice = generator
	enemy_hp = level.enemy_hp
	_roll()


static func damage(die: int, armor: int) -> int:
	return maxi(die * 2 - armor, 1)


func strike(die: int) -> void:
	turns += 1
	enemy_hp -= damage(die, level.enemy_armor)
	if enemy_hp > 0:
		hero_hp -= dice.randi_range(0, level.enemy_attack)
		_roll()


func is_over() -> bool:
	return hero_hp <= 0 or enemy_hp <= 0


func _roll() -> void:
	rolled = [dice.randi_range(1, 6), dice.randi_range(1, 6)]
