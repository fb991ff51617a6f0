class_name Battle
extends RefCounted
## The rules of one run. They need no scene: call step() TICK_RATE times a second.
##
## Distances are metres from the barricade. The player acts through gun.tap(), collect(),
## buy_upgrade() and buy_trap(). Timers are deadlines and positions follow from the time, so no
## rounding builds up.

signal wave_started
signal enemy_killed(enemy: Enemy)
signal shot_landed(shot: Shot)
signal barricade_hit(enemy: Enemy)
signal crate_dropped(crate: Crate)

const TICK_RATE := 60
const DELTA := 1.0 / TICK_RATE
const SETTINGS: BattleSettings = preload("res://data/settings.tres")

## One generator for each purpose. Replace them before start() to make a run repeat.
var spawn_rng := RandomNumberGenerator.new()
var combat_rng := RandomNumberGenerator.new()
var drop_rng := RandomNumberGenerator.new()

var level: LevelData
var mode: ModeData
var loadout: Loadout
var gun: Gun
var enemies: Array[Enemy] = []
var shots: Array[Shot] = []
var crates: Array[Crate] = []
## The charges left in each lane.
var traps: Array[int] = []

var time := 0.0
var over := false
var won := false
var barricade: int
var max_barricade: int
var cash: int
var upgrades := 0
var kills := 0
## Counts from 0, and goes on counting when an endless mode repeats the waves.
var wave := 0
## This wave's luck, where 1 is usual.
var strength := 1.0

var _ticks := 0
var _night_strength := 1.0
var _wave_data: WaveData
var _to_spawn := 0
var _spawn_at := 0.0
var _any_dead := false


class Enemy:
	var data: EnemyData
	var lane: int
	var x: float
	var speed: float
	var hp: float
	var max_hp: float
	var born: float
	var past_trap: bool
	var attack_at: float


class Shot:
	var lane: int
	var x: float
	var damage: float
	var fired_at: float


class Crate:
	var holds_ammo: bool
	var lane: int
	var x: float
	var expires: float


func _init(level_data: LevelData, mode_data: ModeData, brought := Loadout.new()) -> void:
	level = level_data
	mode = mode_data
	loadout = brought
	gun = Gun.new(loadout.weapon if loadout.weapon else level.weapon, loadout.ammo_bonus)
	max_barricade = int(level.barricade_health * mode.barricade_scale) + loadout.barricade_bonus
	barricade = max_barricade
	cash = SETTINGS.start_cash + loadout.cash_bonus
	traps.resize(SETTINGS.lanes)


func start() -> void:
	_night_strength = _roll(SETTINGS.night_spread)
	_start_wave()


func step() -> void:
	_ticks += 1
	time = _ticks * DELTA
	if _to_spawn > 0 and time >= _spawn_at:
		_spawn()
	_move_enemies()
	if gun.advance(time) and not enemies.is_empty():
		_fire()
	_move_shots()
	if _any_dead:
		_remove_dead()
	while not crates.is_empty() and crates[0].expires <= time:
		crates.pop_front()
	if barricade <= 0:
		over = true
	elif _to_spawn == 0 and enemies.is_empty():
		_finish_wave()


func collect(crate: Crate) -> bool:
	if not crates.has(crate):
		return false
	crates.erase(crate)
	if crate.holds_ammo:
		gun.ammo += gun.weapon.ammo_per_crate
	else:
		cash += SETTINGS.supply_cash
		barricade = mini(barricade + SETTINGS.supply_repair, max_barricade)
	return true


func upgrade_cost() -> int:
	var cost := 30 + 50 * upgrades
	return cost


func buy_upgrade() -> bool:
	if cash < upgrade_cost():
		return false
	cash -= upgrade_cost()
	upgrades += 1
	return true


func buy_trap(lane: int) -> bool:
	if cash < SETTINGS.trap_cost:
		return false
	cash -= SETTINGS.trap_cost
	traps[lane] += SETTINGS.trap_charges
	return true


func stars() -> int:
	if not won:
		return 0
	var left := float(barricade) / max_barricade
	return 1 + int(left >= SETTINGS.two_star_health) + int(left >= SETTINGS.three_star_health)


## The coins that the player takes home, win or lose.
func pay() -> int:
	var earned := 0.25 * kills + level.reward * sqrt(stars() / 3.0)
	return int(earned * mode.pay_scale)


## The attacker nearest the barricade, or null.
func leader() -> Enemy:
	var nearest: Enemy = null
	for enemy in enemies:
		if nearest == null or enemy.x < nearest.x:
			nearest = enemy
	return nearest


func _roll(spread: float) -> float:
	return 1.0 + spread * (2.0 * spawn_rng.randf() - 1.0)


func _start_wave() -> void:
	_wave_data = level.waves[wave % level.waves.size()]
	_to_spawn = _wave_data.count
	_spawn_at = time + _wave_data.delay
	strength = _night_strength * _roll(SETTINGS.wave_spread)
	wave_started.emit()


func _finish_wave() -> void:
	if wave + 1 == level.waves.size() and not mode.endless:
		won = true
		over = true
	else:
		wave += 1
		_start_wave()


func _spawn() -> void:
	var growth := 1.0 + (0.03 + 0.002 * level.id) * wave
	var enemy := Enemy.new()
	enemy.data = _wave_data.enemies[spawn_rng.randi_range(0, _wave_data.enemies.size() - 1)]
	enemy.lane = spawn_rng.randi_range(0, SETTINGS.lanes - 1)
	enemy.born = time
	enemy.speed = enemy.data.speed * mode.speed_scale
	var hp := enemy.data.max_hp * level.hp_scale * mode.hp_scale * (1.0 + mode.hp_per_wave * wave)
	enemy.max_hp = hp * growth * strength
	enemy.hp = enemy.max_hp
	enemies.append(enemy)
	_to_spawn -= 1
	_spawn_at = time + _wave_data.spawn_interval


func _fire() -> void:
	var shot := Shot.new()
	shot.lane = leader().lane
	shot.fired_at = time
	var bonus := loadout.damage_bonus + SETTINGS.upgrade_damage * upgrades
	shot.damage = gun.weapon.damage * (1.0 + bonus)
	if combat_rng.randf() < gun.weapon.crit_chance:
		shot.damage *= gun.weapon.crit_scale
	shots.append(shot)
	gun.fire(time, combat_rng, SETTINGS.scrap_slowdown)


func _move_shots() -> void:
	var speed := gun.weapon.shot_speed
	var index := 0
	while index < shots.size():
		var shot := shots[index]
		shot.x = speed * (time - shot.fired_at)
		var struck: Enemy = null
		for enemy in enemies:
			if enemy.lane == shot.lane and enemy.x <= shot.x and enemy.hp > 0.0:
				if struck == null or enemy.x < struck.x:
					struck = enemy
		if struck != null:
			_land(shot, struck)
		if struck != null or shot.x >= SETTINGS.field_length:
			shots.remove_at(index)
		else:
			index += 1


func _land(shot: Shot, struck: Enemy) -> void:
	for enemy in enemies:
		var beside := absi(enemy.lane - struck.lane) <= 1
		if enemy == struck or (beside and absf(enemy.x - struck.x) < gun.weapon.splash):
			_hurt(enemy, shot.damage)
	shot_landed.emit(shot)


func _hurt(enemy: Enemy, damage: float) -> void:
	var dealt := maxf(damage - enemy.data.armor, 0.25 * damage)
	enemy.hp -= dealt
	_any_dead = _any_dead or enemy.hp <= 0.0


func _move_enemies() -> void:
	var length := SETTINGS.field_length
	var trap_distance := SETTINGS.trap_distance
	for enemy in enemies:
		enemy.x = maxf(length - enemy.speed * (time - enemy.born), 0.0)
		if enemy.x > trap_distance:
			continue
		if not enemy.past_trap:
			enemy.past_trap = true
			if traps[enemy.lane] > 0:
				traps[enemy.lane] -= 1
				_hurt(enemy, SETTINGS.trap_damage)
		if enemy.x == 0.0 and time >= enemy.attack_at and barricade > 0:
			enemy.attack_at = time + enemy.data.attack_interval
			barricade = maxi(barricade - enemy.data.damage, 0)
			barricade_hit.emit(enemy)


func _remove_dead() -> void:
	_any_dead = false
	var index := 0
	while index < enemies.size():
		if enemies[index].hp <= 0.0:
			_reward_kill(enemies.pop_at(index))
		else:
			index += 1


func _reward_kill(enemy: Enemy) -> void:
	kills += 1
	cash += enemy.data.bounty
	enemy_killed.emit(enemy)
	var roll := drop_rng.randf()
	if roll < SETTINGS.ammo_drop_chance + SETTINGS.supply_drop_chance:
		var crate := Crate.new()
		crate.holds_ammo = roll < SETTINGS.ammo_drop_chance
		crate.lane = enemy.lane
		crate.x = enemy.x
		crate.expires = time + SETTINGS.crate_lifetime
		crates.append(crate)
		crate_dropped.emit(crate)
