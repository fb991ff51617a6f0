extends RefCounted
## The population's rules, all in GDScript, for the party battle example. A run is one player.

const Bot := preload("res://balance/bot.gd")
const UPGRADES: Array[UpgradeData] = [
	preload("res://data/upgrades/blades.tres"),
	preload("res://data/upgrades/mail.tres"),
	preload("res://data/upgrades/rations.tres"),
]

var _journey := Journey.new()
var _just_lost := false
var _totals := {"runs": 0, "wins": 0, "earned": 0, "days": 0}


## What the battle's bot takes for a run. The streams go on from battle to battle.
class Outing:
	var level: String
	var inputs: Dictionary
	var player: Object
	var run: Object

	func stream(purpose: String) -> RandomNumberGenerator:
		return run.stream(purpose)

	func note(_time: float, _text: String) -> void:
		pass


func play(run: Object) -> Dictionary:
	var luck: RandomNumberGenerator = run.stream("calendar")
	var habits: Dictionary = run.inputs
	var stuck := 0
	for day: int in habits.days:
		_totals.days += 1
		var progressed := false
		for battle in int(habits.plays + luck.randf()):
			progressed = _fight(run, _choose(luck.randf() < habits.retry)) or progressed
		stuck = 0 if progressed else stuck + 1
		if luck.randf() < (habits.stuck_churn if stuck >= habits.stuck_days else habits.churn):
			break
	return {"won": true, "metrics": _totals}


func _choose(would_retry: bool) -> int:
	var next := _journey.cleared
	var is_open := next < Bot.KEPT_LOADED.size() and _journey.can_enter(Bot.KEPT_LOADED[next], next)
	return next if next == 0 or (is_open and (would_retry or not _just_lost)) else next - 1


## Whether the battle brought any progress.
func _fight(run: Object, position: int) -> bool:
	var party := _journey.party
	var tier: TierData = Bot.KEPT_LOADED[position]
	var outing := Outing.new()
	outing.run = run
	outing.player = run.player
	outing.level = str(tier.id)
	outing.inputs = {"party_level": party.level}
	for bonus: String in ["hp_bonus", "attack_bonus", "defense_bonus", "charm"]:
		outing.inputs[bonus] = party.get(bonus)
	var outcome: Dictionary = Bot.new().play(outing)

	var before := [_journey.cleared, party.level, party.charm]
	_just_lost = position == _journey.cleared and not outcome.won
	party.charm = outcome.carry.charm
	_journey.record(tier, position, outcome.won, outcome.metrics.currency, outcome.metrics.xp)
	_totals.runs += 1
	_totals.wins += int(outcome.won)
	_totals.earned += outcome.metrics.currency + tier.clear_bonus * (_journey.cleared - before[0])
	return _shop(run.player.spend_share) or before != [_journey.cleared, party.level, party.charm]


func _shop(share: float) -> bool:
	var bought := false
	while true:
		var wish: UpgradeData = null
		for upgrade in UPGRADES:
			var is_cheaper := wish == null or _journey.next_price(upgrade) < _journey.next_price(wish)
			if is_cheaper and not _journey.is_sold_out(upgrade):
				wish = upgrade
		if wish == null or _journey.next_price(wish) > share * _journey.gold:
			break
		bought = _journey.buy(wish)
	return bought
