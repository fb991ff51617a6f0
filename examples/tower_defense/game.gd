extends Node
## The game's numbers, and the state of the level in play.

signal ended(won: bool)

const TOWERS := {
	"archer": {"cost": 40, "damage": 4.0, "reload": 0.5, "reach": 90.0, "shot_speed": 320.0},
	"cannon": {"cost": 70, "damage": 20.0, "reload": 1.2, "reach": 110.0, "shot_speed": 240.0},
}
const CREEPS := {
	"runner": {"hp": 7.0, "speed": 130.0, "bounty": 6},
	"brute": {"hp": 22.0, "speed": 75.0, "bounty": 12},
}
const LEVELS := {
	"meadow": {"gold": 80, "lives": 3, "waves": 3, "creeps": 6, "brutes": 0.3, "hp_scale": 0.84},
	"canyon": {"gold": 110, "lives": 3, "waves": 3, "creeps": 8, "brutes": 0.45, "hp_scale": 0.96},
}

var level: Dictionary = LEVELS.meadow
var gold := 0
var lives := 0
var wave := 0


func begin() -> void:
	gold = level.gold
	lives = level.lives
	wave = 0


func lose_life() -> void:
	lives -= 1
	if lives == 0:
		end(false)


func end(won: bool) -> void:
	if not get_tree().paused:
		get_tree().paused = true
		ended.emit(won)
