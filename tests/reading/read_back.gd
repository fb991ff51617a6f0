extends SceneTree
## Reads each [file, node, steps] of questions.json as the game would, into answers.json.

var _loaded := {}


func _process(_delta: float) -> bool:
	var answers := []
	for question: Array in JSON.parse_string(FileAccess.get_file_as_string("res://questions.json")):
		answers.append(_encode(_answer(question[0], question[1], question[2])))
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers))
	return true


func _answer(file: String, node: String, steps: Array) -> Variant:
	if file not in _loaded:
		_loaded[file] = _load(file)
	var value: Variant = _loaded[file]
	if value == null:
		return null
	if node:
		value = value.get_node(node)
	if value is Script:
		value = value if steps[0] in value.get_script_constant_map() else value.new()
	for step: Variant in steps:
		value = _step(value, step)
	return value


func _step(value: Variant, step: Variant) -> Variant:
	if step is Array:
		return value.sample(step[0])
	if step is float:
		return value[int(step)]
	if value is Dictionary and step not in value:
		for key: Variant in value:
			if str(key) == step or (key is Resource and key.resource_path == step):
				return value[key]
	return value.get(step) if value is Object else value[step]


func _load(file: String) -> Variant:
	match file.get_extension():
		"json":
			return JSON.parse_string(FileAccess.get_file_as_string(file))
		"csv", "tsv":
			return _table(file)
	var resource := load(file)
	return resource.instantiate() if resource is PackedScene else resource


func _table(path: String) -> Dictionary:
	var separator := "\t" if path.ends_with("tsv") else ","
	var file := FileAccess.open(path, FileAccess.READ)
	var names := file.get_csv_line(separator)
	var rows := {}
	while not file.eof_reached():
		var cells := file.get_csv_line(separator)
		rows[cells[0]] = {}
		for column in cells.size():
			var cell := cells[column]
			var value: Variant = {"true": true, "false": false}.get(cell.to_lower(), cell)
			if cell.is_valid_int():
				value = cell.to_int()
			elif cell.is_valid_float():
				value = cell.to_float()
			rows[cells[0]][names[column]] = value
	return rows


func _encode(value: Variant) -> Array:
	match typeof(value):
		TYPE_FLOAT:
			return ["float", PackedFloat64Array([value]).to_byte_array().hex_encode()]
		TYPE_INT:
			return ["int", str(value)]
		TYPE_BOOL:
			return ["bool", value]
		TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH:
			return ["text", str(value).to_utf8_buffer().hex_encode()]
	return ["other", value != null]
