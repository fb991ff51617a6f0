extends Control
## Pick a stretch of road, an upgrade or an arena match, then a skill and a target on each turn.

@export var tiers: Array[TierData] = []
@export var teams: Array[TeamData] = []
@export var upgrades: Array[UpgradeData] = []

var _rng := RandomNumberGenerator.new()
var _journey := Journey.new()
var _tier: TierData
var _battle: Battle
var _is_arena := false

@onready var _heroes: Label = %Heroes
@onready var _foes: Label = %Foes
@onready var _log: RichTextLabel = %Log
@onready var _prompt: Label = %Prompt
@onready var _choices: Container = %Choices


func _ready() -> void:
	_show_menu("Where to?")


func _show_menu(prompt: String) -> void:
	_ask("%s\n%s" % [prompt, _standing()])
	for position in tiers.size():
		if _journey.can_enter(tiers[position], position):
			_offer(tiers[position].title, _travel.bind(tiers[position]))
	_offer("Smith", _show_smith)
	_offer("Arena (two players)", _pick_team.bind([]))


func _show_smith() -> void:
	_ask("The smith looks up.\n%s" % _standing())
	for upgrade in upgrades:
		if not _journey.is_sold_out(upgrade):
			_offer("%s (%d gold)" % [upgrade.title, _journey.next_price(upgrade)], _buy.bind(upgrade))
	_offer("Back", _show_menu.bind("Where to?"))


func _buy(upgrade: UpgradeData) -> void:
	_journey.buy(upgrade)
	_show_smith()


func _standing() -> String:
	var party := _journey.party
	var power := Journey.power(
		party.level, party.hp_bonus, party.attack_bonus, party.defense_bonus, party.charm
	)
	var text := "Level %d, power %d, %d gold." % [party.level, power, _journey.gold]
	if _journey.cleared < tiers.size():
		var next := tiers[_journey.cleared]
		var goal := [next.title, next.min_level, _journey.wins, next.wins_to_clear]
		text += " %s (from level %d): %d of %d wins." % goal
	return text


func _travel(tier: TierData) -> void:
	_tier = tier
	var encounter := tier.pick_encounter(_rng)
	_begin(Battle.new(_journey.party.muster(), Battle.monsters(encounter, tier)), false)


func _pick_team(picked: Array) -> void:
	if picked.size() == 2:
		_begin(Battle.new(picked[0].muster(), picked[1].muster()), true)
		return
	_ask("Player %d, pick a team" % (picked.size() + 1))
	for team in teams:
		var party := Party.new()
		party.team = team
		_offer(team.title, _pick_team.bind(picked + [party]))


func _begin(battle: Battle, is_arena: bool) -> void:
	_battle = battle
	_battle.move_rng = _rng
	_battle.hit_rng = _rng
	_battle.damage_rng = _rng
	_is_arena = is_arena
	_log.clear()
	_battle.reported.connect(func(text: String) -> void: _log.add_text(text + "\n"))
	_next_turn()


func _next_turn() -> void:
	if not _battle.next_turn():
		_show_menu(_ending() if _is_arena else _settle())
	elif _battle.is_heroes_turn() or _is_arena:
		_ask("Round %d: %s's turn" % [_battle.rounds, _battle.actor.unit.title])
		for skill: SkillData in _battle.actor.unit.skills.filter(_battle.actor.can_use):
			_offer("%s (%d mana)" % [skill.title, skill.mana_cost], _aim.bind(skill))
	else:
		_battle.use_random_skill()
		_animate()


func _aim(skill: SkillData) -> void:
	if skill.hits_all:
		_use(skill, null)
		return
	_ask("%s on whom?" % skill.title)
	for target in _battle.targets(skill):
		_offer("%s (%d)" % [target.unit.title, target.hp], _use.bind(skill, target))


func _use(skill: SkillData, target: Fighter) -> void:
	_battle.use(skill, target)
	_animate()


func _animate() -> void:
	_ask("")
	get_tree().create_timer(Combat.TURN_TIME).timeout.connect(_next_turn)


func _ending() -> String:
	if _battle.is_lost():
		return "Player 2 wins." if _is_arena else "The party falls."
	return "Player 1 wins." if _battle.is_won() else "Night falls. It is a draw."


## Pays for a battle on the road, and says how it ended.
func _settle() -> String:
	var gold := _battle.spoils(&"gold")
	var xp := _battle.spoils(&"xp")
	var text := _ending()
	if _battle.is_won():
		var loot := Journey.LOOT.roll(_rng)
		gold += _journey.party.take(loot, _tier.enemy_level)
		text = "Victory! %s, %d gold, %d xp." % [loot.title, gold, xp]
	_journey.record(_tier, tiers.find(_tier), _battle.is_won(), gold, xp)
	return "%s The inn asks %d." % [text, Journey.inn_bill(_tier.enemy_level)]


func _ask(prompt: String) -> void:
	_prompt.text = prompt
	for button in _choices.get_children():
		button.queue_free()
	if _battle:
		_heroes.text = "\n".join(_battle.heroes.map(_describe))
		_foes.text = "\n".join(_battle.foes.map(_describe))


func _offer(text: String, action: Callable) -> void:
	var button := Button.new()
	button.text = text
	button.custom_minimum_size = Vector2(120, 48)
	button.pressed.connect(action)
	_choices.add_child(button)


func _describe(fighter: Fighter) -> String:
	return "%s   %d / %d hp   %d mana" % [fighter.unit.title, fighter.hp, fighter.max_hp, fighter.mana]
