class_name Journey
extends RefCounted
## What lasts from one battle to the next: the road cleared, gold, experience and gear.

const LOOT: LootTable = preload("res://data/loot.tres")
const START_GOLD := 20
const MAX_LEVEL := 30
const PRICE_GROWTH := 1.25

var party := Party.new()
var gold := START_GOLD
var xp := 0
## How many tiers are behind the party, and its wins in the next.
var cleared := 0
var wins := 0
## The ranks owned of each upgrade, by its id.
var ranks := {}


static func xp_to_next(level: int) -> int:
	return int(30 + 12 * level + 2.5 * level * level)


static func price(cost: int, owned: int) -> int:
	return roundi(cost * pow(PRICE_GROWTH, owned))


## The night's rest that mends the party after every battle.
static func inn_bill(enemy_level: int) -> int:
	return 2 + 3 * enemy_level


## The number that the menu shows.
static func power(level: int, hp: int, attack: int, defense: int, charm: int) -> int:
	return 90 + 10 * level + hp + 3 * (attack + charm) + 2 * defense


## `position` is the tier's place on the road, from 0.
func can_enter(tier: TierData, position: int) -> bool:
	return position < cleared or (position == cleared and party.level >= tier.min_level)


## Takes in a finished battle. `earned` is its gold, with any loot sold.
func record(tier: TierData, position: int, won: bool, earned: int, gained_xp: int) -> void:
	gold += earned
	if won and position == cleared:
		wins += 1
		if wins >= tier.wins_to_clear:
			gold += tier.clear_bonus
			cleared += 1
			wins = 0
	gold -= mini(gold, inn_bill(tier.enemy_level))
	xp += gained_xp
	while party.level < MAX_LEVEL and xp >= xp_to_next(party.level):
		xp -= xp_to_next(party.level)
		party.level += 1


func is_sold_out(upgrade: UpgradeData) -> bool:
	return ranks.get(upgrade.id, 0) >= upgrade.ranks


func next_price(upgrade: UpgradeData) -> int:
	return price(upgrade.cost, ranks.get(upgrade.id, 0))


func buy(upgrade: UpgradeData) -> bool:
	if is_sold_out(upgrade) or gold < next_price(upgrade):
		return false
	gold -= next_price(upgrade)
	ranks[upgrade.id] = ranks.get(upgrade.id, 0) + 1
	party.hp_bonus += upgrade.hp_bonus
	party.attack_bonus += upgrade.attack_bonus
	party.defense_bonus += upgrade.defense_bonus
	return true
