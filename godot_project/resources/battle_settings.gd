class_name BattleSettings
extends Resource
## The numbers that all levels share.

@export_range(1, 5) var lanes := 3
## Metres from the barricade to where attackers appear.
@export_range(10.0, 100.0, 1.0) var field_length := 40.0

@export_group("Luck")
## A night's horde is up to this much weaker or stronger than usual.
@export_range(0.0, 0.9, 0.01) var night_spread := 0.2
## So is each wave, on top of that.
@export_range(0.0, 0.9, 0.01) var wave_spread := 0.2

@export_group("Crates")
## The chance that a kill leaves ammo.
@export_range(0.0, 1.0, 0.01) var ammo_drop_chance := 0.1
## The chance that it leaves supplies instead.
@export_range(0.0, 1.0, 0.01) var supply_drop_chance := 0.05
@export_range(0.5, 30.0, 0.5, "suffix:s") var crate_lifetime := 6.0
@export_range(0, 200) var supply_cash := 10
@export_range(0, 200) var supply_repair := 5
## Without ammo the gun fires scrap, and takes this many times as long over each shot.
@export_range(1.0, 10.0, 0.05) var scrap_slowdown := 1.5

@export_group("Spending")
@export_range(0, 1000) var start_cash := 0
## The share of its damage that each upgrade adds to the gun.
@export_range(0.0, 1.0, 0.005) var upgrade_damage := 0.05
@export_range(1, 500) var trap_cost := 20
@export_range(0.0, 500.0, 1.0) var trap_damage := 15.0
## How many attackers one trap hurts.
@export_range(1, 20) var trap_charges := 3
## Metres from the barricade.
@export_range(0.5, 100.0, 0.5) var trap_distance := 8.0

@export_group("Stars")
## The share of the barricade that must be left.
@export_range(0.0, 1.0, 0.01) var two_star_health := 0.6
@export_range(0.0, 1.0, 0.01) var three_star_health := 0.95
