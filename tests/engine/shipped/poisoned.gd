extends RefCounted


func play(run) -> Dictionary:
	var loop: PoisonLoop = run.tree
	var before := loop.poison
	await run.wait(1.0)
	var metrics := {"before": before, "taken": loop.poison - before, "doses": loop.doses}
	return {"won": true, "metrics": metrics}
