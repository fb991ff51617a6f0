class_name Keeper
extends RefCounted
## What lasts from one season to the next. A season is a new apiary, played for one badge.

const RANKS := 5
const PRICE_GROWTH := 1.15
const WORKSHOP := {
	"frames": {"wax": 60, "income": 0.3, "honey": 0},
	"pantry": {"wax": 30, "income": 0.0, "honey": 20},
}
## A better smoker replaces the old one, which is sold.
const SMOKERS := {
	"tin": {"wax": 100, "income": 0.2},
	"copper": {"wax": 200, "income": 1.0},
}
const RESALE_SHARE := 0.5
## Each lasts for one season.
const TREATS := {"syrup": {"wax": 20, "income": 0.25}}
## Bought with royal jelly, and kept through a swarm.
const QUEENS := {"carniolan": {"jelly": 3, "income": 1.0}, "buckfast": {"jelly": 5, "income": 2.0}}
const SWARM_BADGES := 4
const WAX_PER_JELLY := 100.0
const JELLY_BONUS := 0.1

var wax := 0.0
var jelly := 0
var earned := 0.0
var badges: Array[int] = []
var owned: Dictionary[String, int] = {}


static func rank_price(base: float, rank: int) -> float:
	return base * pow(PRICE_GROWTH, rank)


## Jelly that is not spent makes each badge pay more.
static func badge_wax(base: float, held_jelly: int) -> float:
	return base * (1.0 + JELLY_BONUS * held_jelly)


static func swarm_jelly(wax_earned: float) -> int:
	return floori(sqrt(wax_earned / WAX_PER_JELLY))


static func items() -> Dictionary:
	return WORKSHOP.merged(SMOKERS).merged(TREATS).merged(QUEENS)


func is_open(milestone: MilestoneData) -> bool:
	return milestone.after.all(badges.has)


func new_season() -> Apiary:
	return Apiary.new(_total("income"), _total("honey"))


func win(milestone: MilestoneData) -> void:
	if milestone.id not in badges:
		var pay := badge_wax(milestone.wax, jelly)
		wax += pay
		earned += pay
		badges.append(milestone.id)
	for treat: String in TREATS:
		owned.erase(treat)


func price(item: String) -> float:
	return rank_price(items()[item].get("wax", 0), owned.get(item, 0))


func can_buy(item: String) -> bool:
	var is_left: bool = owned.get(item, 0) < (RANKS if item in WORKSHOP else 1)
	return is_left and wax >= price(item) and jelly >= items()[item].get("jelly", 0)


func buy(item: String) -> void:
	if not can_buy(item):
		return
	wax -= price(item)
	jelly -= items()[item].get("jelly", 0)
	owned[item] = owned.get(item, 0) + 1
	var smokers := SMOKERS.keys().filter(func(one: String): return one in owned)
	for old: String in smokers.slice(0, -1):
		owned.erase(old)
		wax += SMOKERS[old].wax * RESALE_SHARE


func can_swarm() -> bool:
	return badges.size() >= SWARM_BADGES


## Gives up the badges, the wax and all that it bought, for royal jelly.
func swarm() -> void:
	jelly += swarm_jelly(earned)
	wax = 0.0
	earned = 0.0
	badges.clear()
	for item: String in owned.keys():
		if item not in QUEENS:
			owned.erase(item)


func _total(field: String) -> float:
	var total := 0.0
	for item in owned:
		total += owned[item] * items()[item].get(field, 0)
	return total
