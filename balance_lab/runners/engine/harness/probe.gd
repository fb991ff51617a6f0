extends RefCounted
## Answers questions about values and formulas. A null among the values stands for no answer.

var _errors: Logger


func _init(errors: Logger) -> void:
	_errors = errors


func answer(questions: Array) -> Array:
	var answers := []
	for question: Dictionary in questions:
		_errors.clear()
		var values: Variant = [_read(question)] if question.kind == "value" else _evaluate(question)
		answers.append({"values": values, "error": _errors.failure.get("message", "")})
	return answers


func _read(question: Dictionary) -> Variant:
	var value: Variant = _find(question)
	if value is StringName or value is NodePath:
		return str(value)
	return value if typeof(value) <= TYPE_STRING else null


func _find(question: Dictionary) -> Variant:
	var value: Variant = load(question.file)
	if value is JSON:
		value = value.data
	elif value is PackedScene:
		value = value.instantiate().get_node(question.node)
	for step: Variant in question.steps:
		value = _step_into(value, step)
	return value


func _step_into(value: Variant, step: Variant) -> Variant:
	if step is float:
		return value.sample(step)
	if value is Script:
		return _member_of(value, step)
	if value is Dictionary and not value.has(step):
		for key: Variant in value:
			if str(key) == str(step):
				return value[key]
	return value[step]


func _member_of(script: Script, member: String) -> Variant:
	var found: Variant = script.get(member)
	return script.new().get(member) if found == null else found


func _evaluate(question: Dictionary) -> Array:
	var script := GDScript.new()
	script.source_code = question.source
	if script.reload() != OK:
		return []
	var values := []
	for call: Array in question.calls:
		var probe: Object = script.new()
		if question.has("owner"):
			var owner: Object = _find(question.owner)
			for property in owner.get_property_list():
				if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
					probe.set(property.name, owner.get(property.name))
		var generator := RandomNumberGenerator.new()
		generator.seed = call[0]
		seed(call[0])
		script.set("_lab_rng", generator)
		for index: int in call[1].size():
			script.set("_lab_%d" % index, call[1][index])
		_errors.clear()
		var value: Variant = probe.call("_lab_probe")
		values.append(value if _errors.failure.is_empty() and typeof(value) < TYPE_STRING else null)
	return values
