extends Control
## Pick a level and tick the cards to bring. In a fight, click an enemy to aim and a card to play.

const STATUSES: Array[String] = ["block", "strength", "poison", "vulnerable", "weak"]
const TILE := Vector2(130, 150)

@export var hero: HeroData
@export var levels: Array[LevelData] = []
@export var offered_cards: Array[CardData] = []

var battle: Battle

var _brought: Array[CardData] = []
var _target: Fighter


func _ready() -> void:
	%EndTurn.pressed.connect(_on_end_turn_pressed)
	_show_menu("Tick the cards to bring, then pick a level.")


func _show_menu(message: String) -> void:
	_clear(message)
	%EndTurn.hide()
	for level in levels:
		_add_button(%Top, level.title, _start.bind(level))
	for card in offered_cards:
		var box := CheckBox.new()
		box.text = card.id.capitalize()
		box.tooltip_text = _card_text(card)
		box.button_pressed = card in _brought
		box.toggled.connect(_on_card_ticked.bind(card))
		%Bottom.add_child(box)


func _start(level: LevelData) -> void:
	battle = Battle.new(hero, level, _brought)
	battle.begin_fight()
	_show_battle()


func _show_battle() -> void:
	if battle.over:
		_show_menu("Victory!" if battle.hero.is_alive() else "Defeat.")
		return
	if _target not in battle.foes:
		_target = battle.foes[0]
	var fight := "Fight %d of %d" % [battle.fights_won + 1, battle.level.fights.size()]
	_clear("%s    Energy %d    %s" % [fight, battle.energy, _fighter_text(battle.hero, "    ")])
	%EndTurn.show()
	for foe in battle.foes:
		var parts := [foe.kind.id.capitalize(), _fighter_text(foe, "\n"), foe.intent.describe()]
		var button := _add_button(%Top, "%s\n%s\n\nIntends:\n%s" % parts, _aim_at.bind(foe))
		button.modulate = Color.GOLD if foe == _target else Color.WHITE
	for index in battle.hand.size():
		var card := battle.hand[index]
		var button := _add_button(%Bottom, _card_text(card), _play.bind(index))
		button.disabled = not battle.can_play(card)


func _aim_at(foe: Fighter) -> void:
	_target = foe
	_show_battle()


func _play(index: int) -> void:
	battle.play_card(index, _target)
	_show_battle()


func _on_end_turn_pressed() -> void:
	battle.end_turn()
	_show_battle()


func _on_card_ticked(ticked: bool, card: CardData) -> void:
	if ticked:
		_brought.append(card)
	else:
		_brought.erase(card)


func _clear(status: String) -> void:
	%Status.text = status
	for child in %Top.get_children() + %Bottom.get_children():
		child.get_parent().remove_child(child)
		child.queue_free()


func _add_button(row: Node, text: String, action: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.custom_minimum_size = TILE
	button.pressed.connect(action, CONNECT_DEFERRED)
	row.add_child(button)
	return button


func _card_text(card: CardData) -> String:
	var text := "%s (%d)\n\n%s" % [card.id.capitalize(), card.cost, card.describe()]
	return text + ("\nTo all" if card.hits_all else "") + ("\nOnce a fight" if card.exhausts else "")


func _fighter_text(fighter: Fighter, separator: String) -> String:
	var parts := PackedStringArray(["Health %d / %d" % [fighter.health, fighter.max_health]])
	for status in STATUSES:
		if fighter.get(status) > 0:
			parts.append("%s %d" % [status.capitalize(), fighter.get(status)])
	return separator.join(parts)
