class_name Gun
extends RefCounted
## The gun behind the barricade: its ammo, heat and faults. Times are the battle's, in seconds.

signal fault_started(seconds: float)

enum Fault { NONE, JAMMED, OVERHEATED }

var weapon: WeaponData
var ammo: int
var fault := Fault.NONE
## A fault ends after this many more taps, or by itself at fault_ends.
var fault_taps := 0
var fault_ends := 0.0
var fired_at := 0.0

var _ready_at := 0.0
var _heat_when_fired := 0.0


func _init(data: WeaponData, ammo_bonus: float) -> void:
	weapon = data
	ammo = int(weapon.ammo * (1.0 + ammo_bonus))


func heat_at(time: float) -> float:
	return maxf(_heat_when_fired - weapon.cooling * (time - fired_at), 0.0)


## Ends a fault whose time is up, and tells whether the gun can fire.
func advance(time: float) -> bool:
	if fault != Fault.NONE:
		if time < fault_ends:
			return false
		fault = Fault.NONE
	return time >= _ready_at


func fire(time: float, rng: RandomNumberGenerator, scrap_slowdown: float) -> void:
	_ready_at = time + weapon.fire_interval * (1.0 if ammo > 0 else scrap_slowdown)
	ammo = maxi(ammo - 1, 0)
	var heat := heat_at(time)
	var jam_chance := weapon.jam_chance * (1.0 + 1.5 * heat)
	fired_at = time
	_heat_when_fired = heat + weapon.heat_per_shot
	if rng.randf() < jam_chance:
		_start_fault(Fault.JAMMED, weapon.jam_taps, weapon.jam_time)
	elif _heat_when_fired >= 1.0:
		_heat_when_fired = 0.0
		_start_fault(Fault.OVERHEATED, weapon.vent_taps, weapon.vent_time)


func tap() -> void:
	fault_taps -= 1
	if fault_taps <= 0:
		fault = Fault.NONE


func _start_fault(kind: Fault, taps: int, seconds: float) -> void:
	fault = kind
	fault_taps = taps
	fault_ends = fired_at + seconds
	fault_started.emit(seconds)
