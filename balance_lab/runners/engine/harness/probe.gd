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
	var holder: Object = _find(question.owner) if question.has("owner") else null
	var call_once := func(call: Array): return _call(script, holder, call[0], call[1])
	var values: Array = question.calls.map(call_once)
	# If it does not repeat, it draws from a generator that could not be reached.
	return values if hash(values) == hash(question.calls.map(call_once)) else []


func _call(script: GDScript, holder: Object, call_seed: int, arguments: Array) -> Variant:
	var probe: Object = script.new()
	var generator := RandomNumberGenerator.new()
	generator.seed = call_seed
	for property in probe.get_property_list():
		if not property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			continue
		var is_typed_so: bool = property.class_name == &"RandomNumberGenerator"
		if is_typed_so or probe.get(property.name) is RandomNumberGenerator:
			probe.set(property.name, generator)
		elif holder:
			probe.set(property.name, holder.get(property.name))
	seed(call_seed)
	script.set("_lab_rng", generator)
	for index in arguments.size():
		script.set("_lab_%d" % index, arguments[index])
	_errors.clear()
	var value: Variant = probe.call("_lab_probe")
	return value if _errors.failure.is_empty() and typeof(value) < TYPE_STRING else null
