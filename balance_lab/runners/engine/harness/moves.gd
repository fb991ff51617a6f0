extends RefCounted
## `run.moves` and `run.make`: all that a player could do now, read off the screen.

## A move is offered only while there is none of an earlier rank.
enum Rank { USUAL, SCROLLING, MARKED_OFF, TRIED }

const BalanceLabHands := preload("hands.gd")
const BalanceLabLabels := preload("labels.gd")
const BalanceLabSight := preload("sight.gd")
const BalanceLabSituation := preload("situation.gd")

const CONTROLS := ["avoid", "allow", "drag", "drag_only", "aim", "hold", "tap", "scroll", "waits"]
const FIELD := "field"
const ANYTHING := "*"
const GRID := Vector2i(8, 5)
# A control that fills this share of the screen is a board, where it matters where one clicks.
const BOARD := 0.15
# In heights of the screen: how far from a path an untrained player builds.
const BESIDE_PATH := 0.12
const MAX_MOVES := 200
const MAX_NUMBERS := 8
# Seconds: for the game to answer a move, of a move that is only waiting, and of a key's tap.
const SETTLE := 0.15
const WAIT := 1.0
const TAP := 0.1
# How often a move is made in the very same situation before it is held back. Twice, since luck may
# undo it once. A place is tried once.
const MAX_TRIES := 2
const MAX_FUTILE_PLACES := 4
const MAX_WAITS := 10
const MAX_IN_A_ROW := 12
# Variables by which a card or a tile says that it cannot be used, and their values then.
const OFF := {
	"disabled": true,
	"locked": true,
	"enabled": false,
	"available": false,
	"playable": false,
	"clickable": false,
}
# What is no part of play, by the words of its name or text.
const LEAVING := (
	"^((save|back|return|go|quit|exit|open|toggle|to|and|the|main|full) )*"
	+ "(quit|exit|menu|title|home|desktop|pause|options|settings|restart|retry|replay|reset|credits"
	+ "|save|load|mute|music|sound|audio|fullscreen|help|language|level select|play again|try again"
	+ "|fast forward|\\d+ ?x|x ?\\d+|debug.*|cheat.*)( (game|level|run|menu|screen|button|btn))*$"
)
# An untrained player does these last, and those last of all.
const PASSING := ["*end*turn*", "*skip*", "pass*", "*leave*", "*back*", "*close*", "*cancel*"]
const YIELDING := ["*sell*", "*flee*", "*surrender*", "*give*up*", "*undo*", "*discard*"]

## The fingerprint of the game when the moves were last listed.
var situation := 0

var _run: RefCounted
var _hands: BalanceLabHands
var _sight: BalanceLabSight
var _tries := {}  # by situation, move and place
var _shapes := {}  # the numbers that each name first came with
var _last := {}  # the move that was last made
var _in_a_row := 0
var _held := []
var _leaving := RegEx.create_from_string(LEAVING)
var _digits := RegEx.create_from_string("\\d+(?:\\.\\d+)?")


func _init(run: RefCounted, hands: BalanceLabHands) -> void:
	_run = run
	_hands = hands


func list(controls: Dictionary) -> Array:
	for key: Variant in controls:
		if key not in CONTROLS:
			_run.refused.emit("run.moves knows no '%s', but only %s" % [key, ", ".join(CONTROLS)])
	if _last.is_empty():  # until a new screen is laid out, its buttons cover one another
		return [_move("wait", "wait", "wait", 0.0)]
	_sight = BalanceLabSight.new(_run.tree.root)
	var before := situation
	situation = BalanceLabSituation.fingerprint(_sight)
	if situation == before and _last.get("landed") and _last.gesture != "wait":
		_tries[[situation, _last.id, ""]] = MAX_TRIES if _last.targets.is_empty() else 0
	var ranks := [[], [], [], []]
	for move: Dictionary in _pointing(controls) + _pressing(controls):
		ranks[_rank_of(move)].append(move)
	var wait := _move("wait", "wait", "wait", 0.0)
	var waited: int = _tries.get([situation, wait.id, ""], 0)
	# What seems futile may only have been too early, so a wait comes before it is tried again.
	var is_due: bool = not ranks[Rank.USUAL] and not ranks[Rank.SCROLLING] and waited < MAX_TRIES
	if is_due or (controls.get("waits", false) and waited < MAX_WAITS):
		ranks[Rank.USUAL].append(wait)
	for rank: int in Rank.values():
		if ranks[rank]:
			if rank == Rank.TRIED:
				_tries.clear()
			return ranks[rank].slice(0, MAX_MOVES)
	return [wait]


func make(move: Dictionary, target: Dictionary) -> void:
	var node: Variant = move.get("node")
	var place: Variant = target.get("place")
	var landed := true
	if move.gesture == "wait":
		await _run.wait(WAIT if _last else SETTLE)
		_let_go()
	else:
		await _hands.react(node if move.gesture == "click" else null)
		landed = await _act(move, node, place)
		await _run.wait(SETTLE)
	_in_a_row = _in_a_row + 1 if _last.get("id") == move.id else 1
	_last = move.merged({"landed": landed})
	if landed:
		for key: Array in [[situation, move.id, ""], [situation, move.id, target.get("id", "-")]]:
			_tries[key] = _tries.get(key, 0) + 1


## False if it missed, so that it is worth another try.
func _act(move: Dictionary, node: Variant, place: Variant) -> bool:
	if typeof(node) == TYPE_OBJECT:
		# Something else may have come up under the pointer while the player was reacting.
		if not (BalanceLabHands.is_there(node) and BalanceLabSight.new(_run.tree.root).is_open(node)):
			return false
	match move.gesture:
		"click":
			return await _hands.tap(node)
		"aim":
			return await _hands.tap(place) or place is not Vector2
		"drag":
			return await _hands.carry(node, place) or not BalanceLabHands.is_there(node)
		"hold":
			_let_go()
			_held = [move.event]
			_hands.send(move.event, true)
		_:
			await _hands.hold(move.event, TAP)
	return true


func _let_go() -> void:
	for event: InputEvent in _held:
		_hands.send(event, false)
	_held = []


func _rank_of(move: Dictionary) -> Rank:
	if move.gesture in ["hold", "tap"]:
		return Rank.USUAL
	var untried: Array = move.targets.filter(
		func(target: Dictionary) -> bool: return not _tries.has([situation, move.id, target.id])
	)
	var tries: int = _tries.get([situation, move.id, ""], 0)
	if move.targets:
		tries = move.targets.size() - untried.size()
	var most := mini(MAX_FUTILE_PLACES, move.targets.size()) if move.targets else MAX_TRIES
	# A clock on the screen makes each situation new, and one futile move could go on for ever.
	if tries >= most or (_in_a_row >= MAX_IN_A_ROW and _last.id == move.id and not move.targets):
		return Rank.TRIED
	move.targets = untried
	if move.gesture == "scroll":
		return Rank.SCROLLING
	return Rank.MARKED_OFF if move.has("node") and _is_marked_off(move.node) else Rank.USUAL


static func _is_marked_off(node: Node) -> bool:
	for variable: String in BalanceLabLabels.variables_of(node):
		if is_same(OFF.get(variable.trim_prefix("is_"), 0.5), node.get(variable)):
			return true
	return false


func _pointing(controls: Dictionary) -> Array:
	var moves := []
	var drags: Dictionary = controls.get("drag", {})
	var nodes := _sight.clickables()
	var kinds := nodes.map(BalanceLabLabels.kind_of)
	var captions := nodes.map(BalanceLabLabels.caption_of)
	var places := {}
	_hands.spared = []
	for index in nodes.size():
		var node := nodes[index]
		var kind: String = kinds[index]
		var caption: String = captions[index]
		if _is_avoided(node, [kind, caption], controls):
			_hands.spared.append(node)
			continue
		var name := _digits.sub(caption, "#", true) if caption else kind
		if not caption and kinds.count(kind) > 1:
			name += " %d" % kinds.slice(0, index + 1).count(kind)
		elif node is BaseButton and node.owner and captions.count(caption) > 1 and caption:
			name += " (%s)" % kind
		var own := []
		if kind not in controls.get("drag_only", []):
			own.append(_move("click", name, kind, _hint_for([kind, caption])))
			var area := BalanceLabSight.area_of(node).intersection(_sight.screen)
			if node is not BaseButton and area.get_area() > BOARD * _sight.screen.get_area():
				own[0].merge({"gesture": "aim", "targets": _spots(area, node)}, true)
		if drags.has(kind):
			if not places.has(kind):
				places[kind] = _places(drags[kind])
			own.append(_move("drag", "drag " + name, kind, 1.0))
			own[-1].targets = places[kind].filter(func(one): return not is_same(one.place, node))
		for move: Dictionary in own:
			if move.gesture == "click" or move.targets:
				move.merge({"node": node, "id": [move.name, index]}, true)
				moves.append(_with_numbers(move, node, caption))
	var aims := _places(controls.get("aim", []))
	if aims:
		moves.append(_move("aim", "click the field", FIELD, 1.0).merged({"targets": aims}, true))
	return moves


func _is_avoided(node: Node, names: Array, controls: Dictionary) -> bool:
	if fits(controls.get("allow", []), names):
		return false
	if node is LinkButton or node is OptionButton or node is MenuButton:
		return true
	for name: String in names:
		if _leaving.search(name.to_snake_case().replace("_", " ").replace("  ", " ").strip_edges()):
			return true
	return fits(controls.get("avoid", []), names)


func _pressing(controls: Dictionary) -> Array:
	var moves := []
	for gesture: String in ["hold", "tap", "scroll"]:
		for input: Variant in controls.get(gesture, []):
			var name: String = OS.get_keycode_string(input) if input is int else str(input)
			var move := _move(gesture, "%s %s" % [gesture, name], name, 1.0)
			move.event = BalanceLabHands.key_event(input) if input is int else _hands.event_of(input)
			if gesture == "scroll" and _last.get("id") != move.id:
				move.hint = 0.0
			if move.event:
				moves.append(move)
	return moves


## An id is an Array, which `run.choose` leaves alone. It would take text for a category.
static func _move(gesture: String, name: String, kind: String, hint: float) -> Dictionary:
	var move := {"name": name, "hint": hint, "gesture": gesture, "kind": kind}
	return move.merged({"id": [name], "targets": []})


static func _hint_for(names: Array) -> float:
	return -1.0 if fits(YIELDING, names) else 0.0 if fits(PASSING, names) else 1.0


static func fits(patterns: Array, names: Array) -> bool:
	for pattern: String in patterns:
		for name: String in names:
			if name.matchn(pattern):
				return true
	return false


## Things of these kinds, and for "field" the spots that no control covers.
func _places(kinds: Array) -> Array:
	var places := []
	for node: Node in _sight.nodes if kinds else []:
		if node is Control:
			if not (node.has_method("_can_drop_data") or (node.get_script() and ANYTHING not in kinds)):
				continue
		elif not ((node is Node2D or node is Node3D) and _is_a_thing(node)):
			continue
		var kind := BalanceLabLabels.kind_of(node)
		var area := BalanceLabSight.area_of(node)
		if (kind in kinds or ANYTHING in kinds) and _sight.screen.has_point(area.get_center()):
			var name := BalanceLabLabels.caption_of(node)
			var place := _place(_digits.sub(name, "#", true) if name else kind, node, area.get_center())
			place.merge({"kind": kind, "id": [kind, places.size()], "hint": 1.0}, true)
			places.append(_with_numbers(place, node, ""))
	places = places.slice(0, MAX_MOVES)
	return places + _spots(_sight.screen, null) if FIELD in kinds else places


## A unit, a pad or a zone, and not a part of one.
func _is_a_thing(node: Node) -> bool:
	if node is CollisionObject2D or node is CollisionObject3D:
		return node.get_script() or node.scene_file_path or node.get_parent() == node.owner
	return node.scene_file_path and node != _run.tree.current_scene


## One in each cell of a grid, each time another, so that every point can be reached.
func _spots(area: Rect2, board: Node) -> Array:
	var draws: RandomNumberGenerator = _run.stream("player.spots")
	var from_window: Transform2D = _run.tree.root.get_screen_transform().affine_inverse()
	var paths := _sight.nodes.filter(func(node: Node) -> bool: return node is Path2D and node.curve)
	var spots := []
	for cell in GRID.x * GRID.y:
		@warning_ignore("integer_division")
		var corner := Vector2(cell % GRID.x, cell / GRID.x)
		var share := (corner + Vector2(draws.randf(), draws.randf())) / Vector2(GRID)
		var point := area.position + area.size * share
		if _sight.reaches(point, board):
			var spot := _place("spot %s%d" % [char(65 + int(corner.x)), corner.y + 1], null, point)
			spot.place = from_window * point
			spot.to_path = _distance_to(paths, point)
			spot.hint = -absf(spot.to_path - BESIDE_PATH) if paths else 0.0
			spots.append(spot)
	return spots


func _place(name: String, node: Node, point: Vector2) -> Dictionary:
	var share := (point - _sight.screen.position) / _sight.screen.size
	var place := {"name": name, "hint": 0.0, "place": node, "x": share.x, "y": share.y}
	return place.merged({"kind": FIELD, "id": [name]})


## In heights of the screen, and 0 where the game has no path.
func _distance_to(paths: Array, point: Vector2) -> float:
	var distances := []
	for path: Path2D in paths:
		if path.curve.point_count > 1:
			var to_window := path.get_viewport().get_screen_transform()
			to_window *= path.get_global_transform_with_canvas()
			var nearest := path.curve.get_closest_point(to_window.affine_inverse() * point)
			distances.append(point.distance_to(to_window * nearest) / _sight.screen.size.y)
	return distances.min() if distances else 0.0


## The numbers in its text, in its script and in the item that it stands for.
func _with_numbers(option: Dictionary, node: Node, caption: String) -> Dictionary:
	var numbers := {}
	for found in _digits.search_all(caption):
		numbers["number %d" % (numbers.size() + 1)] = found.get_string().to_float()
	for holder: Object in BalanceLabLabels.items_of(node).slice(0, 1) + [node]:
		for variable: String in BalanceLabLabels.variables_of(holder):
			var value: Variant = holder.get(variable)
			if (value is int or value is float) and is_finite(value):
				numbers["its " + variable] = value
	for name: String in _shapes.get_or_add(option.name, numbers.keys().slice(0, MAX_NUMBERS)):
		option[name] = numbers.get(name, 0)
	return option
