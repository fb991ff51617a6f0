extends RefCounted
## Plays one battle through the same calls as the scene. With a `rival`, it plays both sides.

const HEAL_BELOW := 0.5
# Godot forgets a resource that nothing holds, and would parse these again for every run.
const KEPT_LOADED: Array[Resource] = [
	preload("res://data/tiers/tier_1.tres"),
	preload("res://data/tiers/tier_2.tres"),
	preload("res://data/tiers/tier_3.tres"),
	preload("res://data/tiers/tier_4.tres"),
	preload("res://data/tiers/tier_5.tres"),
]

var _battle: Battle
var _time := 0.0


func play(run: Object) -> Dictionary:
	var inputs: Dictionary = run.inputs
	var party := _party(inputs, inputs.get("party", ""))
	for place in party.team.members.size():
		party.health[place] = inputs.get("health_%d" % (place + 1), 1.0)
	var tier: TierData = load("res://data/tiers/tier_%s.tres" % run.level)
	var table: LootTable = Journey.LOOT
	for loot in table.entries:
		if loot.title in inputs.get("found", []):
			party.take(loot, tier.enemy_level)
	var encounter: EncounterData
	if inputs.get("rival"):
		_battle = Battle.new(party.muster(), _party(inputs, inputs.rival).muster())
	else:
		encounter = tier.pick_encounter(run.stream("encounters"))
		if inputs.get("encounter"):
			encounter = load("res://data/encounters/%s.tres" % inputs.encounter)
		_battle = Battle.new(party.muster(), Battle.monsters(encounter, tier))
	_battle.move_rng = run.stream("moves")
	_battle.hit_rng = run.stream("hits")
	_battle.damage_rng = run.stream("rolls")
	_battle.reported.connect(func(text: String) -> void: run.note(_time, text))

	var player: Object = run.player
	var own_chance: float = player.blunder_chance
	var rival_chance: float = inputs.get("rival_blunder_chance", own_chance)
	while _battle.next_turn():
		player.blunder_chance = own_chance if _battle.is_heroes_turn() else rival_chance
		var is_played := _battle.is_heroes_turn() or encounter == null
		_time += Combat.TURN_TIME
		if is_played:
			_time += player.reaction_mean * player.reaction_scale + player.occlusion
		if is_played and not player.blunders():
			_use_best_skill()
		else:
			_battle.use_random_skill()
	party.remember(_battle.heroes)
	var outcome := _outcome(party, encounter)
	var charm := party.charm
	if encounter and _battle.is_won():
		outcome.metrics.currency += party.take(Journey.LOOT.roll(run.stream("finds")), tier.enemy_level)
	outcome.metrics.charm_found = int(party.charm > charm)
	outcome.carry.charm = party.charm
	return outcome


func _party(inputs: Dictionary, team: String) -> Party:
	var party := Party.new()
	if team:
		party.team = load("res://data/teams/%s.tres" % team)
	party.level = inputs.get("party_level", 1)
	for bonus: String in ["hp_bonus", "attack_bonus", "defense_bonus", "charm"]:
		party.set(bonus, inputs.get(bonus, 0))
	return party


## Heals whoever is in danger, else renews a buff, else hits the weakest foe as hard as it can.
func _use_best_skill() -> void:
	var actor := _battle.actor
	var best: SkillData
	var best_target: Fighter
	var best_worth := Vector2(-1.0, 0.0)
	for skill: SkillData in actor.unit.skills.filter(actor.can_use):
		var targets := _battle.targets(skill)
		var target := targets[0]
		for other in targets:
			if _need(skill, other) > _need(skill, target):
				target = other
		var force := actor.stat(SkillData.Stat.ATTACK) * skill.multiplier + skill.power
		var worth := Vector2(1.0, force * skill.accuracy * (targets.size() if skill.hits_all else 1))
		if skill.effect == SkillData.Effect.HEAL:
			worth.x = 3.0 if target.hp < HEAL_BELOW * target.max_hp else 0.0
		elif skill.effect == SkillData.Effect.BUFF:
			worth.x = 2.0 if target.boost_rounds[skill.stat] == 0 else 0.0
		if worth > best_worth:
			best = skill
			best_target = target
			best_worth = worth
	if best:
		_battle.use(best, best_target)


func _need(skill: SkillData, target: Fighter) -> float:
	match skill.effect:
		SkillData.Effect.HEAL:
			return -float(target.hp) / target.max_hp
		SkillData.Effect.BUFF:
			return target.base[skill.stat]
	return -target.hp


func _outcome(party: Party, encounter: EncounterData) -> Dictionary:
	var is_draw := not _battle.is_won() and not _battle.is_lost()
	var carry := {}
	var hp := 0.0
	var max_hp := 0.0
	for hero in _battle.heroes:
		carry["health_%d" % (hero.place + 1)] = party.health[hero.place]
		hp += hero.hp
		max_hp += hero.max_hp
	var metrics := {
		"currency": _battle.spoils(&"gold") if encounter else 0,
		"xp": _battle.spoils(&"xp") if encounter else 0,
		"rounds": _battle.rounds,
		"health_left": hp / max_hp,
		"draw": int(is_draw),
	}
	var tags := {}
	if encounter:
		tags.foes = encounter.resource_path.get_file().get_basename()
		if not _battle.is_won():
			tags.loss_encounter = tags.foes
	return {"won": _battle.is_won(), "time": _time, "metrics": metrics, "tags": tags, "carry": carry}
