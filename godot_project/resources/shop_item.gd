class_name ShopItem
extends Resource
## A lasting improvement, bought with coins between battles, one rank at a time.

@export var id := ""
@export var title := ""
## What the first rank costs.
@export_range(1, 5000) var cost := 50
@export_range(1, 10) var ranks := 3
## How many levels must be cleared before it is for sale.
@export_range(0, 20) var unlock_after := 0

@export_group("Each rank adds")
@export_range(0.0, 1.0, 0.005) var damage_bonus := 0.0
@export_range(0, 200) var barricade_bonus := 0
@export_range(0.0, 1.0, 0.01) var ammo_bonus := 0.0
@export_range(0, 200) var cash_bonus := 0
