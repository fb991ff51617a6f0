extends SceneTree
## Plays the first level through the scene's buttons, and prints how it ended.


func _initialize() -> void:
	var main: Control = load("res://scenes/main.tscn").instantiate()
	root.add_child(main)
	await process_frame
	main.get_node("%Bottom").get_child(0).button_pressed = true
	var button: Button = main.get_node("%Top").get_child(0)
	while true:
		button.pressed.emit()
		await process_frame
		if main.battle.over:
			break
		var hand := main.get_node("%Bottom").get_children()
		var playable := hand.filter(func(card: Button) -> bool: return not card.disabled)
		button = playable[0] if playable else main.get_node("%EndTurn")
	print("ENDED %d cards: %s" % [main.battle.deck.size(), main.get_node("%Status").text])
	quit()
