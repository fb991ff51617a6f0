extends RefCounted
## Reports a floor, and then plays it: a sword first, a potion when hurt, the key and the stairs.

const HURT := 0.5


func play(run: Object) -> Dictionary:
	var map := Crawl.FLOORS[run.level].generate(run.seed)
	if not run.map(map).won:
		return {"won": false}
	var crawl := Crawl.new(map)
	crawl.dice = run.stream("dice")
	var whims: RandomNumberGenerator = run.stream("whims")
	var way: Array[Vector2i] = []
	while not crawl.is_over():
		var foes := LabMap.SIDES.filter(func(side): return crawl.enemies.has(crawl.hero + side))
		if foes:
			# A blunder is a swing at the air, which may also be a step.
			crawl.move(LabMap.SIDES[whims.randi() % 4] if run.player.blunders() else foes[0])
			way = []
		else:
			way = way if way else crawl.way(crawl.hero, _goal(crawl))
			crawl.move(way.pop_front() - crawl.hero)
	return {"won": crawl.is_won(), "metrics": {"turns": crawl.turns, "hp_left": maxi(crawl.hp, 0)}}


func _goal(crawl: Crawl) -> Vector2i:
	for wanted: String in ["potion" if crawl.hp < HURT * Crawl.MAX_HP else "", "sword", "key"]:
		for cell in crawl.items:
			if crawl.items[cell].row.name == wanted:
				return cell
	return crawl.map.exits[0]
