class_name WaveData
extends Resource
## A group of attackers. The next wave waits until all of them are dead.

## Each attacker is picked from these at random. List a kind twice to make it more common.
@export var enemies: Array[EnemyData] = []
@export_range(1, 60) var count := 16
@export_range(0.05, 10.0, 0.01, "suffix:s") var spawn_interval := 0.8
## The quiet before the first attacker.
@export_range(0.0, 30.0, 0.5, "suffix:s") var delay := 3.0
