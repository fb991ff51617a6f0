class_name Progress
extends RefCounted
## A saved game: the levels cleared, their stars, the coins and what they have bought.

const ECONOMY: EconomySettings = preload("res://data/economy.tres")

var coins := ECONOMY.start_coins
## The best stars of each cleared level, by its id.
var stars := {}
## The ranks owned of each item, by its id.
var ranks := {}


static func price(cost: int, owned: int) -> int:
	return roundi(cost * (1.0 + ECONOMY.price_growth * owned))


static func first_clear_bonus(reward: int) -> int:
	return int(reward * ECONOMY.first_clear_scale)


static func replay_pay(pay: int) -> int:
	return int(pay * ECONOMY.replay_share)


## A missing or damaged file gives a fresh save.
static func read(path: String) -> Progress:
	var progress := Progress.new()
	var file := ConfigFile.new()
	if file.load(path) == OK:
		for key: String in ["coins", "stars", "ranks"]:
			progress.set(key, file.get_value("progress", key, progress.get(key)))
	return progress


func write(path: String) -> void:
	var file := ConfigFile.new()
	for key: String in ["coins", "stars", "ranks"]:
		file.set_value("progress", key, get(key))
	file.save(path)


## The campaign opens a level at a time. The other modes are for cleared levels.
func can_play(level: LevelData, position: int, mode: ModeData) -> bool:
	if mode.id == "campaign":
		return position <= stars.size()
	return stars.has(level.id) and stars.size() >= ECONOMY.modes_after


## Takes in a finished battle, and returns the coins that it paid.
func record(battle: Battle) -> int:
	var id := battle.level.id
	var paid := replay_pay(battle.pay()) if stars.has(id) else battle.pay()
	if battle.won and battle.mode.id == "campaign":
		if not stars.has(id):
			paid += first_clear_bonus(battle.level.reward)
		stars[id] = maxi(stars.get(id, 0), battle.stars())
	coins += paid
	return paid


func rank_of(item: ShopItem) -> int:
	return ranks.get(item.id, 0)


func can_buy(item: ShopItem) -> bool:
	var is_for_sale := rank_of(item) < item.ranks and stars.size() >= item.unlock_after
	return is_for_sale and coins >= price(item.cost, rank_of(item))


func buy(item: ShopItem) -> bool:
	if not can_buy(item):
		return false
	coins -= price(item.cost, rank_of(item))
	ranks[item.id] = rank_of(item) + 1
	return true


func loadout(items: Array[Resource]) -> Loadout:
	var brought := Loadout.new()
	for item: ShopItem in items:
		brought.damage_bonus += item.damage_bonus * rank_of(item)
		brought.barricade_bonus += item.barricade_bonus * rank_of(item)
		brought.ammo_bonus += item.ammo_bonus * rank_of(item)
		brought.cash_bonus += item.cash_bonus * rank_of(item)
	return brought
