class_name EconomySettings
extends Resource
## The coins that outlast a battle.

@export_range(0, 5000) var start_coins := 0
## A level's first clear pays its reward this many times, on top of the run's own pay.
@export_range(0.0, 10.0, 0.05) var first_clear_scale := 0.5
## The share of its pay that a level gives once it has been cleared, in any mode.
@export_range(0.0, 5.0, 0.05) var replay_share := 0.8
## The share of an item's first price that each rank owned adds.
@export_range(0.0, 5.0, 0.05) var price_growth := 0.15
## How many levels must be cleared before the other modes open.
@export_range(0, 20) var modes_after := 1
