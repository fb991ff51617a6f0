class_name Loadout
extends Resource
## What a player brings to a battle. A new one adds nothing to what the level gives.

## Replaces the level's gun, if set.
@export var weapon: WeaponData
## A share of the gun's damage.
@export var damage_bonus := 0.0
@export var barricade_bonus := 0
## A share of the gun's starting ammo.
@export var ammo_bonus := 0.0
@export var cash_bonus := 0
