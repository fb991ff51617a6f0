class_name WeaponData
extends Resource
## A gun. It aims and fires by itself; the player keeps it running.

@export var id := ""
@export_range(1.0, 200.0, 0.5) var damage := 12.0
@export_range(0.05, 5.0, 0.01, "suffix:s") var fire_interval := 0.3
## Metres a second.
@export_range(5.0, 200.0, 1.0) var shot_speed := 45.0
## Metres around a hit, in its lane and those beside it, in which others are hurt too.
@export_range(0.0, 10.0, 0.1) var splash := 0.0
@export_range(0.0, 1.0, 0.01) var crit_chance := 0.1
@export_range(1.0, 5.0, 0.1) var crit_scale := 2.0

@export_group("Ammo")
@export_range(0, 2000) var ammo := 200
@export_range(0, 500) var ammo_per_crate := 20

@export_group("Faults")
## The chance that a shot jams a cold gun.
@export_range(0.0, 1.0, 0.001) var jam_chance := 0.015
@export_range(1, 20) var jam_taps := 3
## How long a jam lasts if nobody taps.
@export_range(0.1, 20.0, 0.1, "suffix:s") var jam_time := 1.7
## The gun overheats at a heat of 1.
@export_range(0.0, 1.0, 0.001) var heat_per_shot := 0.04
## Heat lost each second.
@export_range(0.0, 1.0, 0.005) var cooling := 0.05
@export_range(1, 20) var vent_taps := 5
## How long overheating lasts if nobody taps.
@export_range(0.1, 20.0, 0.1, "suffix:s") var vent_time := 2.1
