class_name MoveData
extends EffectData

## How often the enemy picks this move, against the weights of its others.
@export_range(0.0, 10.0, 0.5) var weight := 1.0
