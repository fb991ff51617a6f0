class_name Battle
extends RefCounted
## One attempt at a level. The scene only shows it and passes on the player's clicks.

signal fight_started
signal turn_started
signal foe_hit(damage: int)
signal foe_poisoned(damage: int)
signal foe_acted(foe: Fighter)

var shuffle_rng := RandomNumberGenerator.new()
var move_rng := RandomNumberGenerator.new()

var hero_data: HeroData
var level: LevelData
var deck: Array[CardData] = []

var hero: Fighter
var foes: Array[Fighter] = []
var draw_pile: Array[CardData] = []
var hand: Array[CardData] = []
var discard_pile: Array[CardData] = []
var energy := 0
var fights_won := 0
var turns := 0
var over := false


func _init(who: HeroData, where: LevelData, extra_cards: Array[CardData]) -> void:
	hero_data = who
	level = where
	hero = Fighter.new(who.max_health)
	deck.assign(who.starting_deck + extra_cards)


func begin_fight() -> void:
	hero.clear_statuses()
	for enemy in level.fights[fights_won].enemies:
		var foe := Fighter.new(enemy.max_health)
		foe.kind = enemy
		foes.append(foe)
	draw_pile.clear()
	hand.clear()
	discard_pile.assign(deck)
	fight_started.emit()
	_begin_hero_turn()


func can_play(card: CardData) -> bool:
	return card.cost <= energy


func play_card(index: int, target: Fighter) -> void:
	var card: CardData = hand.pop_at(index)
	energy += card.energy - card.cost
	for foe in foes:
		if card.hits_all or foe == target:
			foe_hit.emit(hero.damage_to(foe, card))
			hero.afflict(foe, card)
	hero.boost(card)
	_draw(card.draw)
	if not card.exhausts:
		discard_pile.append(card)
	_settle()


func end_turn() -> void:
	discard_pile.append_array(hand)
	hand.clear()
	hero.end_turn()
	for foe in foes:
		foe_poisoned.emit(foe.begin_turn())
		if foe.is_alive():
			foe.afflict(hero, foe.intent)
			foe.boost(foe.intent)
			foe.end_turn()
			foe_acted.emit(foe)
			if not hero.is_alive():
				break
	if _settle():
		_begin_hero_turn()


func _begin_hero_turn() -> void:
	turns += 1
	hero.begin_turn()
	for foe in foes:
		var weights := foe.kind.moves.map(func(move: MoveData) -> float: return move.weight)
		foe.intent = foe.kind.moves[move_rng.rand_weighted(weights)]
	energy = hero_data.energy_per_turn
	_draw(hero_data.cards_per_turn)
	over = not hero.is_alive()
	turn_started.emit()


## Clears away the dead and moves on to the next fight. Returns whether this one goes on.
func _settle() -> bool:
	foes = foes.filter(func(foe: Fighter) -> bool: return foe.is_alive())
	if not hero.is_alive():
		over = true
		return false
	if not foes.is_empty():
		return true
	fights_won += 1
	over = fights_won == level.fights.size()
	if not over:
		hero.heal(hero_data.heal_after_fight)
		begin_fight()
	return false


func _draw(count: int) -> void:
	for _card in count:
		if draw_pile.is_empty():
			_reshuffle()
		if not draw_pile.is_empty():
			hand.append(draw_pile.pop_back())


func _reshuffle() -> void:
	draw_pile.assign(discard_pile)
	discard_pile.clear()
	for last in range(draw_pile.size() - 1, 0, -1):
		var other := shuffle_rng.randi() % (last + 1)
		var card := draw_pile[other]
		draw_pile[other] = draw_pile[last]
		draw_pile[last] = card
