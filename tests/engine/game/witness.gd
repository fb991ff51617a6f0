extends Node
## A child of an autoload, which needs an earlier autoload to be ready.

static var jingle: Resource = load("res://gone.ogg")

var saw_readied := -1


func _ready() -> void:
	saw_readied = Session.readied
