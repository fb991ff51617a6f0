extends Node
## The game's numbers, and the level that the menu chose.

const ENERGY := 2
const REPAIR_COST := 2
const REPAIR_HP := 3
const CARDS := {
	"arrow": {"cost": 1, "damage": 2},
	"stone": {"cost": 1, "damage": 3},
	"oil": {"cost": 2, "damage": 7},
}
const LEVELS := {
	"ford": {"turns": 4, "gate_hp": 12, "raider_hp": 5, "raider_attack": 4},
	"ridge": {"turns": 5, "gate_hp": 14, "raider_hp": 6, "raider_attack": 5},
}

var level := "ford"
