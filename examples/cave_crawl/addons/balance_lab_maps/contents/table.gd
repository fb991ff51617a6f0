class_name LabTable
extends Resource
## A weighted table of items or enemies, and how many of them a map gets.

@export var rows: Array[LabRow] = []
## The guaranteed rows count too.
@export_range(0, 10000) var count_min := 3
@export_range(0, 10000) var count_max := 6
## Nothing is placed within so many steps of the start.
@export_range(0, 1000) var clearance := 4


func problem() -> String:
	var always := 0
	var total := 0.0
	var names := {}
	for row in rows:
		if row == null or names.has(row.name):
			return "each row of a table needs a name of its own"
		if row.problem():
			return "%s: %s" % [row.name, row.problem()]
		names[row.name] = true
		always += int(row.guaranteed)
		total += 0.0 if row.guaranteed else row.weight
	if always > count_max:
		return "count_max is %d, fewer than the %d guaranteed rows" % [count_max, always]
	if total == 0.0 and count_max > always:
		return "count_max is %d, but no row of its table has a weight" % count_max
	return LabRanges.problem(self)


## The names of the rows that `LabMap.pity` counts for.
func pitied() -> PackedStringArray:
	var names := PackedStringArray()
	for row in rows:
		if row.pity > 0 and not row.guaranteed:
			names.append(row.name)
	return names


## Counts on in `pity`.
func draw(table_seed: int, pity: Dictionary[String, int]) -> Array[LabThing]:
	var rng := LabSeeds.stream(table_seed, "rows")
	var count := rng.randi_range(count_min, count_max)
	var drawn := rows.filter(func(row: LabRow) -> bool: return row.guaranteed)
	var weights := PackedFloat32Array()
	for row in rows:
		weights.append(0.0 if row.guaranteed else row.weight)
	while drawn.size() < count:
		drawn.append(_with_pity(rows[rng.rand_weighted(weights)], pity))
	var things: Array[LabThing] = []
	for row: LabRow in drawn:
		things.append(row.make(LabSeeds.derive(table_seed, things.size())))
	return things


## Gives each a free tile, and adds that to `taken`. False if there are too few.
func place(
	things: Array[LabThing],
	grid: LabGrid,
	survey: LabSurvey,
	taken: PackedInt32Array,
	rng: RandomNumberGenerator
) -> bool:
	var free := survey.ground.duplicate()
	for thing in things:
		var index := survey.start
		while survey.distance[index] <= clearance or taken.has(index):
			if free.is_empty():
				return false
			var pick := rng.randi_range(0, free.size() - 1)
			index = free[pick]
			free[pick] = free[-1]
			free.resize(free.size() - 1)
		taken.append(index)
		thing.cell = grid.cell_of(index)
	return true


## Where several rows are due at once, the one that is most overdue comes first.
func _with_pity(rolled: LabRow, pity: Dictionary[String, int]) -> LabRow:
	var chosen := rolled
	var overdue := -1
	for row in rows:
		if row.pity > 0 and not row.guaranteed:
			pity[row.name] = pity.get(row.name, 0) + 1
			if pity[row.name] - row.pity > overdue:
				overdue = pity[row.name] - row.pity
				chosen = row
	if chosen.pity > 0:
		pity[chosen.name] = 0
	return chosen
