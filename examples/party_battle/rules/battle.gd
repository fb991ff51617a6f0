class_name Battle
extends RefCounted
## The rules of one fight. Call `next_turn`, then a move for `actor`, until it returns false.

signal reported(text: String)

var heroes: Array[Fighter]
var foes: Array[Fighter]
var actor: Fighter
var rounds := 0

var move_rng := RandomNumberGenerator.new()
var hit_rng := RandomNumberGenerator.new()
var damage_rng := RandomNumberGenerator.new()

var _everyone: Array[Fighter]
var _waiting: Array[Fighter] = []


func _init(left: Array[Fighter], right: Array[Fighter]) -> void:
	heroes = left
	foes = right
	_everyone = heroes + foes
	for place in _everyone.size():
		_everyone[place].place = place


static func monsters(encounter: EncounterData, tier: TierData) -> Array[Fighter]:
	var fighters: Array[Fighter] = []
	for unit in encounter.enemies:
		fighters.append(Fighter.new(unit, tier.enemy_level, tier.hp_scale))
	return fighters


static func standing(side: Array[Fighter]) -> Array[Fighter]:
	return side.filter(func(fighter: Fighter) -> bool: return fighter.hp > 0)


func next_turn() -> bool:
	if is_won() or is_lost():
		return false
	_waiting = standing(_waiting)
	if _waiting.is_empty():
		if rounds == Combat.MAX_ROUNDS:
			return false
		_start_round()
	actor = _waiting.pop_front()
	return true


func is_won() -> bool:
	return standing(foes).is_empty()


func is_lost() -> bool:
	return standing(heroes).is_empty()


func is_heroes_turn() -> bool:
	return actor.place < heroes.size()


## Whom the actor could use this skill on.
func targets(skill: SkillData) -> Array[Fighter]:
	var is_hostile := skill.effect == SkillData.Effect.DAMAGE
	return standing(foes if is_hostile == is_heroes_turn() else heroes)


func use(skill: SkillData, target: Fighter) -> void:
	actor.mana -= skill.mana_cost
	if skill.hits_all:
		for each in targets(skill):
			_apply(skill, each)
	else:
		_apply(skill, target)


## How monsters fight: a skill by its weight, on anyone.
func use_random_skill() -> void:
	var total := 0.0
	var usable := actor.unit.skills.filter(actor.can_use)
	for skill: SkillData in usable:
		total += skill.weight
	var roll := move_rng.randf() * total
	for skill: SkillData in usable:
		roll -= skill.weight
		if roll <= 0.0:
			var choices := targets(skill)
			use(skill, choices[move_rng.randi_range(0, choices.size() - 1)])
			return


## The sum of one reward, `&"gold"` or `&"xp"`. Only a win pays.
func spoils(reward: StringName) -> int:
	var total := 0
	if is_won():
		for foe in foes:
			total += Combat.reward_at(foe.unit.get(reward), foe.level)
	return total


func _start_round() -> void:
	rounds += 1
	for fighter in _everyone:
		fighter.end_round()
	_waiting = standing(_everyone)
	_waiting.sort_custom(_goes_before)


func _goes_before(first: Fighter, second: Fighter) -> bool:
	var lead := first.stat(SkillData.Stat.SPEED) - second.stat(SkillData.Stat.SPEED)
	return lead > 0 or (lead == 0 and first.place < second.place)


func _apply(skill: SkillData, target: Fighter) -> void:
	var attack := actor.stat(SkillData.Stat.ATTACK)
	var result := "misses"
	if skill.effect == SkillData.Effect.HEAL:
		var healed := Combat.healing(attack, skill.power, skill.multiplier)
		target.hp = mini(target.max_hp, target.hp + healed)
		result = "heals %d" % healed
	elif skill.effect == SkillData.Effect.BUFF:
		target.boost(skill)
		result = "takes hold"
	elif hit_rng.randf() * Combat.SURE_HIT < Combat.hit_chance(skill.accuracy, target.unit.evasion):
		var defense := target.stat(SkillData.Stat.DEFENSE)
		var dealt := Combat.damage(attack, defense, skill.power, skill.multiplier, damage_rng)
		target.hp = maxi(0, target.hp - dealt)
		result = "deals %d" % dealt
	reported.emit("%s's %s on %s %s" % [actor.unit.title, skill.title, target.unit.title, result])
