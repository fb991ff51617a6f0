extends RefCounted


func play(run) -> Dictionary:
	var cards: Array = JSON.parse_string(FileAccess.get_file_as_string("res://cards.json"))
	var deal: RandomNumberGenerator = run.stream("deal")
	var luck: RandomNumberGenerator = run.stream("luck")
	var power := 0
	for pick in Rules.PICKS:
		var dealt := []
		while dealt.size() < 3:
			var one := deal.randi_range(0, Rules.IN_POOL - 1)
			if one not in dealt:
				dealt.append(one)
		var card: int = dealt[run.choose("card", dealt.map(func(at: int): return cards[at].id))]
		power += Rules.BOMB if card == 0 else Rules.DUD if card == 1 else Rules.PLAIN
		for roll in card:
			luck.randi_range(0, 99)
	return {"won": luck.randi_range(0, 99) < power}
