class_name Fighter
extends RefCounted
## A hero or a monster during one battle.

var unit: UnitData
var level: int
var max_hp: int
var hp: int
var mana: int
## Its place in the battle, the party first. The lower one goes first at equal speed.
var place: int

# These three are indexed by SkillData.Stat.
var base: Array[int]
var boosted: Array[int] = [0, 0, 0]
var boost_rounds: Array[int] = [0, 0, 0]


func _init(data: UnitData, at_level: int, hp_scale := 1.0) -> void:
	unit = data
	level = at_level
	max_hp = maxi(1, int(Combat.stat_at(data.max_hp, level) * hp_scale))
	hp = max_hp
	mana = data.mana
	base = [Combat.stat_at(data.attack, level), Combat.stat_at(data.defense, level), data.speed]


func stat(which: SkillData.Stat) -> int:
	return boosted[which] if boost_rounds[which] > 0 else base[which]


func is_standing() -> bool:
	return hp > 0


func can_use(skill: SkillData) -> bool:
	return skill.mana_cost <= mana


func boost(skill: SkillData) -> void:
	boosted[skill.stat] = Combat.buffed(base[skill.stat], skill.power)
	boost_rounds[skill.stat] = skill.rounds


func end_round() -> void:
	for which in boost_rounds.size():
		boost_rounds[which] = maxi(0, boost_rounds[which] - 1)
