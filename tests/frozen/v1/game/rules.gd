extends RefCounted

const ODDS := {"1": 0.85, "2": 0.8}
const LOOT := {"gem": 1, "coin": 3}


static func roll() -> String:
	return "gem" if randf() < 0.25 else "coin"
