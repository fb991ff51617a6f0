extends RefCounted
## Tells whether anything has happened in the game. What only moves or glows does not count.

const BalanceLabLabels := preload("labels.gd")
const BalanceLabSight := preload("sight.gd")

const DISCRETE := [
	TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME, TYPE_VECTOR2I, TYPE_ARRAY, TYPE_DICTIONARY
]
# What follows the pointer or the clock.
const FLEETING := "(?i)tooltip|hover|mouse|cursor|preview|frame|tick|msec|fps|anim"

static var _fleeting := RegEx.create_from_string(FLEETING)
static var _lasting := {}  # by the path of a script, its variables that are not fleeting


## The same for the same texts, buttons and whole numbers. It means nothing outside one run.
static func fingerprint(sight: BalanceLabSight) -> int:
	var parts := []
	var passed_over: Node
	for node in sight.nodes:
		if passed_over and passed_over.is_ancestor_of(node):
			continue
		if node is Control and is_fleeting(node.name):
			passed_over = node
			continue
		if node is Label or node is RichTextLabel or node is Button:
			parts.append(node.text)
		if node is BaseButton:
			parts += [node.disabled, node.button_pressed]
		elif node is Range:
			parts.append(node.value)
		elif node is Camera2D:
			parts.append(node.position.round())
		if node.get_script():
			parts.append(0)
			for holder: Object in [node] + BalanceLabLabels.items_of(node):
				for variable: String in lasting_variables_of(holder):
					var value: Variant = holder.get(variable)
					if typeof(value) in DISCRETE:
						parts.append(value)
	return hash(parts)


static func is_fleeting(name: String) -> bool:
	return _fleeting.search(name) != null


static func lasting_variables_of(holder: Object) -> Array:
	var path: String = holder.get_script().resource_path
	if not (path and _lasting.has(path)):
		var names := BalanceLabLabels.variables_of(holder)
		_lasting[path] = names.filter(func(name: String) -> bool: return not is_fleeting(name))
	return _lasting[path]
