extends RefCounted


func play(run) -> Dictionary:
	var banked := 0
	for turn in Rules.TURNS:
		var points := 0
		while true:
			var die: int = run.stream("dice").randi_range(1, 6)
			if die == 1:
				break
			points += die
			if banked + points >= Rules.GOAL:
				return {"won": true}
			var state := {"banked": banked, "points": points, "turn": turn}
			if run.choose("move", ["roll", "hold"], state) == 1:
				banked += points
				break
	return {"won": false}
