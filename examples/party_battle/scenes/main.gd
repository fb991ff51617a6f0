extends Control
## Pick a stretch of road or an arena match, then a skill and a target on each of your turns.

@export var tiers: Array[TierData] = []
@export var teams: Array[TeamData] = []

var _rng := RandomNumberGenerator.new()
var _party := Party.new()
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
	_ask(prompt)
	for tier in tiers:
		_offer(tier.title, _travel.bind(tier))
	_offer("Arena (two players)", _pick_team.bind([]))


func _travel(tier: TierData) -> void:
	_party.level = tier.enemy_level
	var encounter := tier.pick_encounter(_rng)
	_begin(Battle.new(_party.muster(), Battle.monsters(encounter, tier)), false)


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
		_show_menu(_ending())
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
	if not _battle.is_won():
		return "Night falls. It is a draw."
	if _is_arena:
		return "Player 1 wins."
	return "Victory! %d gold, %d xp." % [_battle.spoils(&"gold"), _battle.spoils(&"xp")]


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
