class_name Gun
extends RefCounted
## The gun behind the barricade: its ammo, heat and faults.

signal fault_started
signal fault_cleared

enum Fault { NONE, JAMMED, OVERHEATED }

var weapon: WeaponData
var ammo: int
var heat := 0.0
var fault := Fault.NONE
## A fault ends when either of these runs out.
var fault_taps := 0
var fault_time := 0.0
var reload := 0.0


func _init(data: WeaponData, ammo_bonus: float) -> void:
	weapon = data
	ammo = int(weapon.ammo * (1.0 + ammo_bonus))


## Lets time pass, and tells whether the gun can fire.
func advance(delta: float) -> bool:
	reload -= delta
	if fault != Fault.NONE:
		fault_time -= delta
		if fault_time <= 0.0:
			_clear_fault()
		return false
	heat = maxf(heat - weapon.cooling * delta, 0.0)
	return reload <= 0.0


func fire(rng: RandomNumberGenerator, scrap_slowdown: float) -> void:
	reload = weapon.fire_interval
	if ammo > 0:
		ammo -= 1
	else:
		reload *= scrap_slowdown
	var jam_chance := weapon.jam_chance * (1.0 + 1.5 * heat)
	heat += weapon.heat_per_shot
	if rng.randf() < jam_chance:
		_start_fault(Fault.JAMMED, weapon.jam_taps, weapon.jam_time)
	elif heat >= 1.0:
		_start_fault(Fault.OVERHEATED, weapon.vent_taps, weapon.vent_time)


func tap() -> void:
	if fault == Fault.NONE:
		return
	fault_taps -= 1
	if fault_taps <= 0:
		_clear_fault()


func _start_fault(kind: Fault, taps: int, seconds: float) -> void:
	fault = kind
	fault_taps = taps
	fault_time = seconds
	fault_started.emit()


func _clear_fault() -> void:
	if fault == Fault.OVERHEATED:
		heat = 0.0
	fault = Fault.NONE
	fault_cleared.emit()
