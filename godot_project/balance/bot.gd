extends RefCounted
## Plays one battle with a simulated player's hands, through the same calls as the scene.

# Godot forgets a resource that nothing holds, and would parse these again for every run.
const KEPT_LOADED: Array[Resource] = [
	preload("res://data/modes/campaign.tres"),
	preload("res://data/levels/level_1.tres"),
	preload("res://data/levels/level_2.tres"),
	preload("res://data/levels/level_3.tres"),
	preload("res://data/levels/level_4.tres"),
	preload("res://data/levels/level_5.tres"),
]

var _run: Object
var _player: Object
var _battle: Battle

var _tap_at := 0.0
var _buy_at := INF
var _reach_at: Dictionary[Battle.Crate, float] = {}
var _trap_is_next := false
var _price := 0
var _last_attacker: EnemyData
var _cash_spent := 0
var _ammo_gained := 0
var _faults := 0
var _taps_needed := 0.0


func play(run: Object) -> Dictionary:
	_run = run
	_player = run.player
	_set_up()
	var view: BattleView = _show() if run.watching else null
	_battle.start()
	_battle.step()
	while not _battle.over:
		_act()
		if view != null:
			await run.ticked
		_battle.step()
	return _outcome()


func _set_up() -> void:
	var loadout := Loadout.new()
	if _run.inputs.get("weapon"):
		loadout.weapon = load("res://data/weapons/%s.tres" % _run.inputs.weapon)
	for bonus: String in ["damage_bonus", "barricade_bonus", "ammo_bonus", "cash_bonus"]:
		loadout.set(bonus, _run.inputs.get(bonus, 0))
	var level: LevelData = load("res://data/levels/level_%s.tres" % _run.level)
	_battle = Battle.new(level, load("res://data/modes/%s.tres" % _run.mode), loadout)
	_battle.spawn_rng = _run.stream("spawns")
	_battle.combat_rng = _run.stream("combat")
	_battle.drop_rng = _run.stream("drops")
	_battle.wave_started.connect(_on_wave_started)
	_battle.crate_dropped.connect(_on_crate_dropped)
	_battle.barricade_hit.connect(_on_barricade_hit)
	_battle.gun.fault_started.connect(_on_fault_started)
	_ammo_gained = _battle.gun.ammo
	_price = _battle.upgrade_cost()


func _show() -> BattleView:
	var view: BattleView = load("res://scenes/battle_view.tscn").instantiate()
	view.battle = _battle
	view.spectating = true
	_run.start_scene(view)
	return view


func _act() -> void:
	var time := _battle.time
	if _player.away(time):
		return
	var gun := _battle.gun
	if gun.fault != Gun.Fault.NONE:
		if time >= _tap_at:
			_tap_at = time + _player.tap_interval()
			if _player.tap_lands():
				gun.tap()
		if _player.hands < 2 and gun.fault != Gun.Fault.NONE:
			return
	for crate in _battle.crates:
		if time >= _reach_at[crate]:
			_collect(crate)
			break
	if time >= _buy_at:
		_buy()
	if (
		_buy_at == INF
		and _cash_spent + _price <= _player.spend_share * (_battle.cash + _cash_spent)
	):
		_buy_at = time + _player.reaction()


func _collect(crate: Battle.Crate) -> void:
	_battle.collect(crate)
	if crate.holds_ammo:
		_ammo_gained += _battle.gun.weapon.ammo_per_crate
	_note("picks up ammo" if crate.holds_ammo else "picks up supplies")


## Upgrades and traps are bought in turn.
func _buy() -> void:
	if _trap_is_next:
		_battle.buy_trap(_trap_lane())
		_note("lays a trap")
	else:
		_battle.buy_upgrade()
		_note("buys upgrade %d" % _battle.upgrades)
	_buy_at = INF
	_cash_spent += _price
	_trap_is_next = not _trap_is_next
	_price = Battle.SETTINGS.trap_cost if _trap_is_next else _battle.upgrade_cost()


## The lane with the fewest charges, or on a blunder the one with the most.
func _trap_lane() -> int:
	var traps := _battle.traps
	return traps.find(traps.max() if _player.blunders() else traps.min())


func _outcome() -> Dictionary:
	var ammo := _battle.gun.ammo
	var metrics := {
		"currency": _battle.pay(),
		"kills": _battle.kills,
		"waves_cleared": _battle.wave + int(_battle.won),
		"barricade_left": _battle.barricade,
		"faults": _faults,
		"taps_needed": _taps_needed,
		"cash_gained": _battle.cash + _cash_spent,
		"cash_spent": _cash_spent,
		"ammo_gained": _ammo_gained,
		"ammo_spent": _ammo_gained - ammo,
		"ammo_empty": int(ammo == 0),
	}
	var tags := {}
	if not _battle.won:
		var causes := ["overrun" if ammo > 0 else "out_of_ammo", "jammed", "overheated"]
		tags.loss_cause = causes[_battle.gun.fault]
		tags.loss_wave = str(_battle.wave + 1)
		tags.loss_enemy = _last_attacker.id
	_note("the barricade holds" if _battle.won else "the barricade falls")
	return {
		"won": _battle.won,
		"grade": _battle.stars(),
		"time": _battle.time,
		"metrics": metrics,
		"tags": tags,
	}


func _on_wave_started() -> void:
	_note("wave %d at %d%% strength" % [_battle.wave + 1, int(100.0 * _battle.strength)])


func _on_fault_started(seconds: float) -> void:
	var gun := _battle.gun
	_faults += 1
	# Tapping any slower than this is no better than waiting.
	_taps_needed = maxf(_taps_needed, gun.fault_taps / seconds)
	_tap_at = _battle.time + _player.reaction()
	_note("the gun jams" if gun.fault == Gun.Fault.JAMMED else "the gun overheats")


func _on_crate_dropped(crate: Battle.Crate) -> void:
	_reach_at[crate] = INF if _player.misses_pickup() else _battle.time + _player.pickup_reaction()


func _on_barricade_hit(enemy: Battle.Enemy) -> void:
	_last_attacker = enemy.data
	_note("%s hits the barricade: %d left" % [enemy.data.id, _battle.barricade])


func _note(text: String) -> void:
	_run.note(_battle.time, text)
