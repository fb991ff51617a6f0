class_name Card
extends ColorRect
## A card in the hand. Only this script keeps a player from one that they cannot pay for.

var id: String
var cost: int
var damage: int
var playable := true:
	set(value):
		playable = value
		modulate.a = 1.0 if playable else 0.4


func _ready() -> void:
	cost = Game.CARDS[id].cost
	damage = Game.CARDS[id].damage
	$Label.text = "%s\ncost %d\nhits %d" % [id, cost, damage]


func _get_drag_data(_at: Vector2) -> Variant:
	if not playable:
		return null
	set_drag_preview($Label.duplicate())
	return self
