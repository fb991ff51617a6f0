extends "probe.gd"
## The bot of `disttest`: calls one function of the game many times, and reports what came of it.

const CALLS_A_TICK := 2000


func _init() -> void:
	super(null)


func play(run: RefCounted) -> Dictionary:
	var order: Dictionary = run.inputs
	var holder := _holder(run, order)
	var arguments := []
	for argument: Dictionary in order.arguments:
		if argument.has("file"):
			arguments.append(_find(argument))
		else:
			arguments.append(argument.value if argument.has("value") else run.stream("roll"))
	var results := []
	for number: int in order.draws:
		var result: Variant = await holder.callv(order.function, arguments)
		for step: Variant in order.pick:
			result = null if result == null else result[step]
		if result is Resource and result.resource_path:
			result = result.resource_path
		elif typeof(result) > TYPE_STRING and result is not StringName:
			var kind := type_string(typeof(result))
			return {"won": true, "tags": {"not_plain": kind}}
		elif result is float and not is_finite(result):
			result = str(result)
		results.append(result)
		if number % CALLS_A_TICK == 0:
			await run.ticked
	return {"won": true, "tags": {"results": JSON.stringify(results, "", false, true)}}


func _holder(run: RefCounted, order: Dictionary) -> Object:
	var holder: Object = load(order.file)
	if holder is PackedScene:
		return run.start_scene(holder).get_node(order.node)
	if holder is Script:
		if order.is_static:
			run.seed_generators(holder)
			return holder
		for autoload: Node in run.tree.root.get_children():
			if autoload.get_script() == holder:
				return autoload
		holder = holder.new()
		if holder is Node:
			return run.start_scene(holder)
	run.seed_generators(holder)
	return holder
