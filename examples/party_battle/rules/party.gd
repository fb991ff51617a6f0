class_name Party
extends RefCounted
## A team, with what it has gained and suffered so far.

var team: TeamData = preload("res://data/teams/wayfarers.tres")
var level := 1
var hp_bonus := 0
var attack_bonus := 0
var defense_bonus := 0
## The attack that the best charm found gives.
var charm := 0
## The share of health that each hero has left, by place. A hero who is not listed is unhurt.
var health: Dictionary[int, float] = {}


func muster() -> Array[Fighter]:
	var heroes: Array[Fighter] = []
	for unit in team.members:
		var hero := Fighter.new(unit, level)
		hero.max_hp += hp_bonus
		hero.base[SkillData.Stat.ATTACK] += attack_bonus + charm
		hero.base[SkillData.Stat.DEFENSE] += defense_bonus
		hero.hp = roundi(hero.max_hp * clampf(health.get(heroes.size(), 1.0), 0.0, 1.0))
		heroes.append(hero)
	return heroes


func remember(heroes: Array[Fighter]) -> void:
	for place in heroes.size():
		health[place] = float(heroes[place].hp) / heroes[place].max_hp


## Keeps a better charm, and returns the gold that the find sells for.
func take(loot: LootData, enemy_level: int) -> int:
	charm = maxi(charm, Combat.stat_at(loot.charm, enemy_level))
	return Combat.reward_at(loot.value, enemy_level)
