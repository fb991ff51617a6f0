extends RefCounted
## The bot of `gen-map`: has the add-on make a map, and reports it as JSON.

const ADDON := "res://addons/balance_lab_maps/"
const SPARE_GLYPHS := "abcdfghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRTUVWYZ0123456789"

var _problem := ""


func play(run: RefCounted) -> Dictionary:
	var order: Dictionary = run.inputs
	var generator := _generator(order)
	var map: RefCounted = null if _problem else generator.generate(order.seed)
	var made := {"error": map.error if map else _problem, "rejections": map.rejections if map else {}}
	if not made.error:
		made.merge(_described(map))
		made.metrics = run.map(map).metrics
		if order.save_as:
			var is_scene: bool = order.save_as == "tscn"
			made.text = _text(_scene(map) if is_scene else _saved_seed(map, order), order.save_as)
	return {"won": true, "tags": {"made": JSON.stringify(made, "", false, true)}}


func _generator(order: Dictionary) -> Resource:
	var script: Script = load("%skinds/%s.gd" % [ADDON, order.kind])
	var generator: Resource = load(order.settings) if order.settings else script.new()
	if not is_instance_of(generator, script):
		_problem = "these are not the settings of a %s" % script.get_global_name()
		return null
	generator = generator.duplicate() if order.fields else generator
	var types := {}
	for property in generator.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and property.usage & PROPERTY_USAGE_EDITOR:
			types[property.name] = property.type
	for field: String in order.fields:
		if not types.has(field):
			_problem = "%s has no setting '%s'. It has %s" % [order.kind, field, ", ".join(types.keys())]
			break
		var value: Variant = order.fields[field]
		value = float(value) if value is int and types[field] == TYPE_FLOAT else value
		if types[field] >= TYPE_OBJECT:
			_problem = "%s is no number or switch, so it must be in a file of settings" % field
		elif typeof(value) != types[field]:
			_problem = "%s must be of type %s, not %s" % [field, type_string(types[field]), value]
		else:
			generator.set(field, value)
	return generator


func _described(map: RefCounted) -> Dictionary:
	var palette := []
	var glyphs := PackedStringArray()
	for tile: Resource in map.palette:
		var glyph: String = tile.glyph if tile.glyph else "." if tile.walkable else "#"
		var spare := 0
		while glyph.length() != 1 or glyph in glyphs or glyph in "e$XS ":  # those are the marks
			glyph = SPARE_GLYPHS[spare] if spare < SPARE_GLYPHS.length() else char(0x100 + spare)
			spare += 1
		glyphs.append(glyph)
		var colour: String = "#" + tile.colour.to_html(false)
		palette.append({"name": tile.name, "glyph": glyph, "walkable": tile.walkable, "colour": colour})
	var tiles := []
	for y: int in map.size.y:
		var row := Array(map.tiles.slice(y * map.size.x, (y + 1) * map.size.x))
		tiles.append("".join(row.map(func(tile: int) -> String: return glyphs[tile])))
	var place := func(cell: Vector2i) -> Array: return [cell.x, cell.y]
	var area := func(rect: Rect2i) -> Array: return place.call(rect.position) + place.call(rect.size)
	var thing := func(one: RefCounted) -> Dictionary:
		return {"name": one.row.name, "cell": place.call(one.cell), "stats": one.stats}
	return {
		"generator_version": map.version,
		"attempt": map.attempt,
		"walkable": map.rows(),
		"tiles": tiles,
		"palette": palette,
		"start": place.call(map.start),
		"exits": map.exits.map(place),
		"areas": map.areas.map(area),
		"items": map.items.map(thing),
		"enemies": map.enemies.map(thing),
	}


func _scene(map: RefCounted) -> PackedScene:
	var layer := TileMapLayer.new()
	layer.name = "Map"
	map.paint(layer)
	_mark(layer, "Start", map.start)
	for cell: Vector2i in map.exits:
		_mark(layer, "Exit", cell)
	for group: String in ["items", "enemies"]:
		for thing: RefCounted in map.get(group):
			var marker := _mark(layer, thing.row.name if thing.row.name else group, thing.cell)
			marker.add_to_group(group, true)
			marker.set_meta("row", thing.row.name)
			marker.set_meta("stats", thing.stats)
	var scene := PackedScene.new()
	scene.pack(layer)
	layer.free()
	return scene


func _mark(layer: TileMapLayer, title: String, cell: Vector2i) -> Marker2D:
	var marker := Marker2D.new()
	marker.name = title
	marker.position = layer.map_to_local(cell)
	layer.add_child(marker, true)
	marker.owner = layer
	return marker


func _saved_seed(map: RefCounted, order: Dictionary) -> Resource:
	var saved: Resource = load(ADDON + "saved_map.gd").new()
	saved.generator = map.generator
	saved.map_seed = order.seed
	saved.version = map.version
	saved.checksum = saved.checksum_of(map)
	return saved


## Without the nodes' random ids, so that one seed gives one text.
func _text(resource: Resource, suffix: String) -> String:
	var path := "user://map." + suffix
	ResourceSaver.save(resource, path)
	var ids := RegEx.create_from_string("(?m)^(\\[node .*) unique_id=\\d+")
	return ids.sub(FileAccess.get_file_as_string(path), "$1", true)
