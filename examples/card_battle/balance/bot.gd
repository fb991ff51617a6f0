extends RefCounted
## Plays one level. It takes the play that is worth most for its energy, unless its style blunders.
##
## With the input `learns`, trained players choose instead, and that worth is only their hint.

const HERO := preload("res://data/hero.tres")
const MAX_DECISIONS := 10000
## The turns that the player expects a lasting effect to pay.
const TURNS_AHEAD := 3

var _run: Object
var _battle: Battle
var _caution: float
var _metrics := {"cards_played": 0, "biggest_hit": 0, "poison_damage": 0}
var _killer := ""


func play(run: Object) -> Dictionary:
	_run = run
	_caution = run.inputs.get("caution", 1.0)
	var cards: Array[CardData] = []
	for id: String in run.inputs.get("cards", []):
		cards.append(load("res://data/cards/%s.tres" % id))
	_battle = Battle.new(HERO, load("res://data/levels/level_%s.tres" % run.level), cards)
	if run.inputs.get("whole_deck", false):
		_battle.deck = cards
	_battle.shuffle_rng = run.stream("shuffles")
	_battle.move_rng = run.stream("moves")
	_battle.turn_started.connect(_on_turn_started)
	_battle.foe_hit.connect(_on_foe_hit)
	_battle.foe_poisoned.connect(_on_foe_poisoned)
	_battle.foe_acted.connect(_on_foe_acted)
	_battle.begin_fight()
	for _decision in MAX_DECISIONS:
		if _battle.over:
			return _outcome()
		_decide()
	return {"timed_out": true}


func _decide() -> void:
	var playable := range(_battle.hand.size()).filter(
		func(index: int) -> bool: return _battle.can_play(_battle.hand[index])
	)
	var choice: Vector2i
	if not playable.is_empty() and _run.inputs.get("learns", false):
		choice = _learned_play(playable)
	elif not playable.is_empty() and _run.player.blunders():
		var dice: RandomNumberGenerator = _run.stream("blunders")
		choice.x = playable[dice.randi() % playable.size()]
		choice.y = dice.randi() % _battle.foes.size()
	else:
		choice = _best_play(playable)
	if choice.x < 0:
		_battle.end_turn()
		return
	_metrics.cards_played += 1
	_run.note(0.0, "plays %s" % _battle.hand[choice.x].id)
	_battle.play_card(choice.x, _battle.foes[choice.y])


## A place in the hand and a foe. The place is -1 when no card is worth playing.
func _best_play(playable: Array) -> Vector2i:
	var incoming := _all_threats()
	var best := Vector2i(-1, 0)
	var best_rate := 0.0
	for index: int in playable:
		var rated := _rated(_battle.hand[index], incoming)
		if rated.rate > best_rate:
			best = Vector2i(index, rated.target)
			best_rate = rated.rate
	return best


func _learned_play(playable: Array) -> Vector2i:
	var incoming := _all_threats()
	var unblocked := maxi(0, incoming - _battle.hero.block)
	var options := []
	for index: int in playable:
		var card := _battle.hand[index]
		var rated := _rated(card, incoming)
		var kills := _kills(card, _battle.foes[rated.target])
		var saves := mini(card.block, unblocked)
		options.append({"name": card, "hint": rated.rate, "kills": kills, "saves": saves})
	var state := {
		"health": _battle.hero.health,
		"unblocked": unblocked,
		"energy": _battle.energy,
		"foe_health": _battle.foes.reduce(func(sum: int, foe: Fighter): return sum + foe.health, 0),
		"fight": _battle.fights_won,
	}
	var picked: int = _run.choose("card", options + ["end turn"], state)
	if picked == options.size():
		return Vector2i(-1, 0)
	return Vector2i(playable[picked], _learned_target(options[picked].name))


func _learned_target(card: CardData) -> int:
	var does_harm := card.damage + card.poison + card.vulnerable + card.weak > 0
	if _battle.foes.size() == 1 or card.hits_all or not does_harm:
		return 0
	var options := []
	for foe in _battle.foes:
		var option := {"name": foe.kind, "hint": _worth_against(card, foe), "health": foe.health}
		option.kills = _kills(card, foe)
		option.threat = foe.damage_to(_battle.hero, foe.intent)
		options.append(option)
	return _run.choose("target", options, {"damage": card.damage, "poison": card.poison})


func _all_threats() -> int:
	var incoming := 0
	for foe in _battle.foes:
		incoming += foe.damage_to(_battle.hero, foe.intent)
	return incoming


## A card's worth for its energy, and the foe to play it on.
func _rated(card: CardData, incoming: int) -> Dictionary:
	var target := 0
	var most := 0.0
	var total := 0.0
	for place in _battle.foes.size():
		var worth := _worth_against(card, _battle.foes[place])
		total += worth
		if worth > most:
			target = place
			most = worth
	var rate := _worth_to_hero(card, incoming) + (total if card.hits_all else most)
	return {"rate": rate / maxf(card.cost, 0.1), "target": target}


func _kills(card: CardData, foe: Fighter) -> bool:
	return _battle.hero.damage_to(foe, card) >= foe.health + foe.block


func _worth_against(card: CardData, foe: Fighter) -> float:
	var damage := _battle.hero.damage_to(foe, card)
	var threat := foe.damage_to(_battle.hero, foe.intent)
	if _kills(card, foe):
		return damage + threat * _caution
	var worth := float(damage + mini(foe.health, card.poison * TURNS_AHEAD))
	worth += card.vulnerable * TURNS_AHEAD * HERO.energy_per_turn * (Fighter.VULNERABLE_SCALE - 1.0)
	if card.weak > 0 and foe.weak == 0:
		worth += threat * (1.0 - Fighter.WEAK_SCALE) * _caution
	return worth * (2.0 - float(foe.health) / foe.max_health)


func _worth_to_hero(card: CardData, incoming: int) -> float:
	var hero := _battle.hero
	var saved := mini(card.block, maxi(0, incoming - hero.block))
	saved += mini(card.heal, hero.max_health - hero.health)
	var ahead := card.strength * HERO.energy_per_turn + card.draw + card.energy
	return 2.0 * saved * _caution + ahead * TURNS_AHEAD


func _outcome() -> Dictionary:
	var won := _battle.hero.is_alive()
	_metrics.fights_won = _battle.fights_won
	_metrics.turns = _battle.turns
	_metrics.health_left = _battle.hero.health
	var tags := {} if won else {"loss_wave": str(_battle.fights_won + 1), "loss_enemy": _killer}
	return {"won": won, "progress": 1.0 if won else _progress(), "metrics": _metrics, "tags": tags}


## The fights won, with the share of this one's health that is gone.
func _progress() -> float:
	var fights := _battle.level.fights
	var left := 0.0
	var whole := 0
	for foe in _battle.foes:
		left += foe.health
	for enemy in fights[_battle.fights_won].enemies:
		whole += enemy.max_health
	return (_battle.fights_won + 1 - left / whole) / fights.size()


func _on_turn_started() -> void:
	_run.note(0.0, "turn %d: %d health" % [_battle.turns, _battle.hero.health])


func _on_foe_hit(damage: int) -> void:
	_metrics.biggest_hit = maxi(_metrics.biggest_hit, damage)


func _on_foe_poisoned(damage: int) -> void:
	_metrics.poison_damage += damage


func _on_foe_acted(foe: Fighter) -> void:
	_run.note(0.0, "%s acts: %d health left" % [foe.kind.id, _battle.hero.health])
	if not _battle.hero.is_alive():
		_killer = foe.kind.id
