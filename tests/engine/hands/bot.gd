extends Node
## Each level is a function that builds a screen, uses it, and counts what the engine made of that.

var counts := {}


class Token:
	extends ColorRect

	var drops := 0

	func _get_drag_data(_at: Vector2) -> Variant:
		return self

	func _can_drop_data(_at: Vector2, data: Variant) -> bool:
		return data != self

	func _drop_data(_at: Vector2, _data: Variant) -> void:
		drops += 1


func play(run) -> Dictionary:
	await call(run.level, run)
	return {"won": true, "metrics": counts}


func count(what: String) -> void:
	counts[what] = counts.get(what, 0) + 1


func place(control: Control, area: Rect2, parent: Node = self) -> Control:
	control.position = area.position
	control.size = area.size
	parent.add_child(control)
	return control


func button(title: String, area: Rect2, parent: Node = self) -> BaseButton:
	var made := TextureButton.new()
	made.name = title
	made.pressed.connect(count.bind(title))
	counts[title] = 0
	return place(made, area, parent)


func rules(run) -> void:
	var all := []
	for title: String in ["open", "disabled", "hidden", "covered", "half", "glass", "outside"]:
		all.append(button(title, Rect2(500 if title == "outside" else 0, 50 * all.size(), 100, 40)))
	all[1].disabled = true
	all[2].hide()
	place(ColorRect.new(), all[3].get_rect())
	place(ColorRect.new(), Rect2(all[4].position, Vector2(60, 40)))
	place(ColorRect.new(), all[5].get_rect()).mouse_filter = Control.MOUSE_FILTER_IGNORE
	for one: BaseButton in all:
		counts["listed " + one.name] = int(one in run.buttons())
		counts["landed " + one.name] = int(await run.click(one))


## Random heaps of controls. `wrong` counts where `run.buttons` and the engine disagree.
func heaps(run) -> void:
	var draws: RandomNumberGenerator = run.stream("heap")
	var all := []
	for index in 10:
		var layer := CanvasLayer.new()
		layer.layer = draws.randi_range(1, 3) * 10 + index % 10
		add_child(layer)
		var corner := Vector2(draws.randi_range(0, 3), draws.randi_range(0, 3)) * 50
		all.append(button("b%d" % index, Rect2(corner, Vector2(100, 100)), layer))
		all[-1].disabled = draws.randf() < 0.2
		all[-1].mouse_filter = draws.randi_range(0, 2)
	counts.merge({"wrong": 0, "listed": run.buttons().size()})
	for one: BaseButton in all:
		var is_listed: bool = one in run.buttons()
		var before: int = counts[str(one.name)]
		await run.click(one)
		counts.wrong += int(is_listed != (counts[str(one.name)] > before))


func sizes(run) -> void:
	var all := [button("small", Rect2(90, 90, 20, 20)), button("large", Rect2(250, 250, 50, 50))]
	for _click in 150:
		for one: BaseButton in all:
			await run.click(one)


func drags(run) -> void:
	var card := place(Token.new(), Rect2(0, 300, 60, 60))
	var slot := place(Token.new(), Rect2(300, 0, 60, 60))
	await run.drag(card, slot)
	await run.drag(card, Vector2(200, 200))
	counts.drops = slot.drops
	var unit := Area2D.new()
	unit.position = Vector2(100, 100)
	unit.add_child(CollisionShape2D.new())
	unit.get_child(0).shape = CircleShape2D.new()
	unit.input_event.connect(func(_view, it, _shape): count("grabs" if it.is_pressed() else "-"))
	add_child(unit)
	await run.drag(unit, Vector2(250, 150))
	counts.x = unit.get_global_mouse_position().x


func keys(run) -> void:
	await run.press("jump", 0.5)
	await run.key(KEY_A, 0.25)
	await run.wait(0.5)


func by_name(run) -> void:
	get_tree().create_timer(3.0).timeout.connect(button.bind("Play", Rect2(0, 0, 90, 90)))
	await run.click(run.inputs.name)


func offers(run) -> void:
	for title: String in ["Attack", "QuitButton", "Main Menu", "Option1", "Deck", "Exit"]:
		button(title, Rect2(0, 12 * get_child_count(), 12, 12))
	for _move in 40:
		var moves: Array = run.moves({"avoid": ["De*"], "allow": ["Exit"]})
		await run.make(moves[run.stream("pick").randi() % moves.size()])


func calls(run) -> void:
	var game: RefCounted = run.game
	add_child(preload("rules.gd").new())
	var rules: Node = game.find("rules.gd")
	game.heard("rules.gd", "ended")
	for won: bool in [true, false, false]:
		rules.finish(7, won)
	counts.heard = game.heard("rules.gd", "ended", false)
	counts.called = game.called("rules.gd", "finish", null, true)
	counts.kept = rules.wins
	counts.luck = rules.luck()
	run.doubt("this is a guess")


func bad_action(run) -> void:
	await run.press("fly")


func _physics_process(_delta: float) -> void:
	if Input.is_action_pressed("jump"):
		count("jump")
	if Input.is_key_pressed(KEY_A):
		count("a")
