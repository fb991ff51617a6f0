class_name ModeData
extends Resource
## A way to play any level.

@export var id := ""
@export var title := ""
## The waves repeat, still growing, until the barricade falls.
@export var endless := false
@export_range(0.1, 5.0, 0.01) var hp_scale := 1.0
## Each wave adds this share of their health to the attackers, on top of the usual growth.
@export_range(0.0, 1.0, 0.005) var hp_per_wave := 0.0
@export_range(0.1, 5.0, 0.01) var speed_scale := 1.0
@export_range(0.1, 5.0, 0.01) var barricade_scale := 1.0
@export_range(0.0, 10.0, 0.05) var pay_scale := 1.0
