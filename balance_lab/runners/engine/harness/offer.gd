extends RefCounted
## The arguments of one `run.choose`, checked, and turned into names and numbers.

const MAX_OPTIONS := 1000
const MAX_NUMBERS := 64
const NUMERIC := [TYPE_BOOL, TYPE_INT, TYPE_FLOAT]
const TEXT := [TYPE_STRING, TYPE_STRING_NAME]
const NAMING := ["id", "name"]

var decision: String
var state: Dictionary
var names: PackedStringArray
## For each option, those that are not 0.
var numbers: Array[Dictionary]

var _fault := ""
var _shapes := {}  # the keys that each state, and each named Dictionary, first came with
var _variables := {}  # by script


## What is wrong with them, or nothing.
func read(name: Variant, options: Variant, given_state: Variant) -> String:
	if typeof(name) not in TEXT or not name:
		return "needs the decision's name first, such as \"card\""
	if typeof(options) < TYPE_ARRAY or given_state is not Dictionary:
		return "needs an Array of options, and then a Dictionary of the state"
	if options.is_empty():
		return "was given no options for '%s'. Choose only where there is something to do" % name
	if options.size() > MAX_OPTIONS:
		var sizes := [options.size(), name, MAX_OPTIONS]
		return "was given %d options for '%s', and takes %d: split it into two choices" % sizes
	decision = name
	state = {}
	names = []
	numbers = []
	_read_entries(given_state, "", state)
	for option: Variant in options:
		numbers.append({})
		names.append(_read_option(option, numbers[-1]))
	return _fault


## Gives its name.
func _read_option(option: Variant, own: Dictionary, may_be_table := true) -> String:
	match typeof(option):
		TYPE_STRING, TYPE_STRING_NAME:
			if option.is_empty():
				_refuse("was given an empty name among the options of '%s'" % decision)
			return option
		TYPE_BOOL, TYPE_INT, TYPE_FLOAT:
			_keep(own, "value", option, "an option")
			var name := String.num(option, 6).trim_suffix(".0")
			return "0" if name == "-0" else name
		TYPE_OBJECT:
			if is_instance_valid(option):
				return _read_object(option, own)
			_refuse("was given null, or an Object that has been freed, for '%s'" % decision)
		TYPE_DICTIONARY when may_be_table:
			if option.has("name"):
				var name := _read_option(option.name, own, false)
				_read_entries(option, name, own)
				return name
			_refuse("needs a 'name' in each Dictionary among the options of '%s'" % decision)
		_:
			var kinds := "a String, a number, a Dictionary with a 'name', or an Object"
			var facts := [var_to_str(option).left(40), decision, kinds]
			_refuse("cannot take %s as an option of '%s': give %s" % facts)
	return ""


## Of the option with this name, or of the state. An option may also carry things for the bot.
func _read_entries(entries: Dictionary, option: String, own: Dictionary) -> void:
	var whose := "the option '%s'" % option if option else "the state"
	var keys := []
	for key: Variant in entries:
		var name := str(key)
		var value: Variant = entries[key]
		if option and name == "name":
			continue
		if typeof(value) in NUMERIC:
			_keep(own, name, value, whose, not option)
		elif typeof(value) in TEXT and name != "hint":
			own["%s=%s" % [name, value]] = 1.0
		elif option and name != "hint":
			continue
		else:
			_refuse("needs '%s' in %s to be a number, not %s" % [name, whose, str(value).left(40)])
		keys.append(name)
	keys.sort()
	var first: Array = _shapes.get_or_add([decision, option], keys)
	if keys != first:
		var facts := [whose, decision, first, keys]
		_refuse("saw %s of '%s' change shape, from %s to %s. Give 0 for what is absent" % facts)
	if own.size() > MAX_NUMBERS:
		_refuse("takes %d numbers in %s, and was given %d" % [MAX_NUMBERS, whose, own.size()])


func _read_object(object: Object, own: Dictionary) -> String:
	var script: Script = object.get_script()
	var variables: Array = _variables_of(object) if not _variables.has(script) else _variables[script]
	_variables[script] = variables
	var name := _name_of(object, variables)
	for variable: String in variables:
		var value: Variant = object.get(variable)
		# A game may well use INF for "no limit".
		if typeof(value) in NUMERIC and variable not in NAMING and not is_inf(value):
			_keep(own, variable, value, "the option '%s'" % name)
	if own.size() > MAX_NUMBERS:
		var facts := [MAX_NUMBERS, name, own.size()]
		_refuse("takes %d numbers in an option, and '%s' has %d: give a Dictionary" % facts)
	return name


func _variables_of(object: Object) -> Array:
	var variables := []
	for property in object.get_property_list():
		var is_plain: bool = property.type <= TYPE_STRING or property.type == TYPE_STRING_NAME
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and is_plain and property.name[0] != "_":
			variables.append(property.name)
	return variables


func _name_of(object: Object, variables: Array) -> String:
	var candidates := []
	for variable: String in NAMING.filter(variables.has):
		if typeof(object.get(variable)) in TEXT or object.get(variable) is int:
			candidates.append(str(object.get(variable)))
	if object is Resource:
		candidates += [_stem(object.resource_path), object.resource_name]
	elif object is Node:
		# A name that Godot made up counts the nodes of every run before this one.
		var own_name := "" if object.name.begins_with("@") else str(object.name)
		# Copies of a scene that were placed in the editor, such as pads, may differ in nothing else.
		candidates += [own_name if object.owner else "", _stem(object.scene_file_path), own_name]
	if object.get_script():
		candidates.append(_stem(object.get_script().resource_path))
	for candidate: String in candidates:
		if candidate:
			return candidate
	return object.get_class()


func _stem(path: String) -> String:
	return "" if "::" in path else path.get_file().get_basename()


func _keep(own: Dictionary, name: String, value: float, whose: String, keeps_zero := false) -> void:
	if not is_finite(value):
		_refuse("was given %s as '%s' in %s of '%s'" % [value, name, whose, decision])
	elif value or keeps_zero:
		own[name] = value


func _refuse(message: String) -> void:
	if not _fault:
		_fault = message
