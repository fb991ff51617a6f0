extends RefCounted


func play(run) -> Dictionary:
	var roll: float = run.stream("dice").randf()
	var won := roll < Rules.odds(int(run.level)) + Rules.LUCK
	return {"won": won, "metrics": {"score": 1000.0 * roll}}
