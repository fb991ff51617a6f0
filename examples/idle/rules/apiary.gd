class_name Apiary
extends RefCounted
## The state of one season, and its rules.

const STARTING_HONEY := 15.0
const HONEY_PER_TAP := 0.5
## While the game is closed the bees work at this share of their pace, for this many seconds.
const OFFLINE_SHARE := 0.25
const OFFLINE_LIMIT := 4 * 3600
const GENERATORS: Array[GeneratorData] = [
	preload("res://data/generators/1_flower_bed.tres"),
	preload("res://data/generators/2_hive.tres"),
	preload("res://data/generators/3_orchard.tres"),
	preload("res://data/generators/4_meadery.tres"),
	preload("res://data/generators/5_royal_court.tres"),
]

var honey := STARTING_HONEY
var earned := 0.0
var income := 0.0
var income_bonus := 0.0
var owned: Dictionary[GeneratorData, int] = {}


func _init(bonus := 0.0, extra_honey := 0.0) -> void:
	income_bonus = bonus
	honey += extra_honey


static func cost(base: float, growth: float, count: int) -> float:
	return ceilf(base * pow(growth, count))


## Every 25 of a kind double what they make.
static func output(rate: float, count: int) -> float:
	return rate * count * pow(2.0, floorf(count / 25.0))


func count_of(generator: GeneratorData) -> int:
	return owned.get(generator, 0)


func price(generator: GeneratorData) -> float:
	return cost(generator.base_cost, generator.cost_growth, count_of(generator))


## The honey a second that one more would add.
func gain(generator: GeneratorData) -> float:
	var count := count_of(generator)
	var rate := generator.honey_per_second
	return (output(rate, count + 1) - output(rate, count)) * (1.0 + income_bonus)


func buy(generator: GeneratorData) -> bool:
	if honey < price(generator):
		return false
	honey -= price(generator)
	income += gain(generator)
	owned[generator] = count_of(generator) + 1
	return true


func tap() -> void:
	_earn(HONEY_PER_TAP)


func advance(seconds: float) -> void:
	_earn(income * seconds)


func return_after(seconds: float) -> void:
	_earn(income * OFFLINE_SHARE * minf(seconds, OFFLINE_LIMIT))


func has_reached(milestone: MilestoneData) -> bool:
	if earned < milestone.earned:
		return false
	return milestone.generator == null or count_of(milestone.generator) >= milestone.count


func _earn(amount: float) -> void:
	honey += amount
	earned += amount
