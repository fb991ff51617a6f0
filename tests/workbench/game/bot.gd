extends RefCounted


func play(run) -> Dictionary:
	var level: Resource = load("res://levels/%s.tres" % run.level)
	var roll: float = run.stream("dice").randf()
	return {
		"won": roll < level.odds,
		"time": 60.0,
		"metrics": {"currency": level.pay},
		"tags": {} if roll < level.odds else {"loss_cause": "tails"},
	}
