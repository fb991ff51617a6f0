extends RefCounted

const Rules := preload("res://rules.gd")


func play(run) -> Dictionary:
	var won: bool = run.stream("dice").randf() < Rules.ODDS[run.level]
	return {"won": won, "time": 60.0, "metrics": {"currency": 10 if won else 0}}
