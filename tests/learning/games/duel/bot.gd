extends RefCounted

const HAND := ["strike", "guard", "charge", {"name": "gamble", "risk": 0.5}]


func play(run) -> Dictionary:
	var dice: RandomNumberGenerator = run.stream("dice")
	var state := {"hp": Rules.HERO_HP, "foe": Rules.FOE_HP, "blow": 0, "charge": 0}
	while state.foe > 0 and state.hp > 0:
		state.blow = [1, 4, 8][dice.randi_range(0, 2)]
		var card: int = run.choose("card", HAND, state)
		var luck := dice.randi_range(0, 2)
		if card == 0:
			state.foe -= 2 + luck + 5 * state.charge
			state.charge = 0
		elif card == 2:
			state.charge = mini(state.charge + 1, 2)
		elif card == 3 and luck == 0:
			state.foe -= 10
		state.hp -= 1 if card == 1 else state.blow
	return {"won": state.foe <= 0, "progress": 1.0 - maxi(state.foe, 0) / float(Rules.FOE_HP)}
