class_name GeneratorData
extends Resource
## Something to buy that makes honey.

@export var title := ""
@export var base_cost := 10.0
## Each one costs this much more than the one before.
@export_range(1.0, 2.0, 0.01) var cost_growth := 1.15
@export var honey_per_second := 1.0
