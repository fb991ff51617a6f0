class_name HeroData
extends Resource

@export_range(1, 999) var max_health := 50
@export_range(1, 9) var energy_per_turn := 3
@export_range(1, 9) var cards_per_turn := 5
@export_range(0, 99) var heal_after_fight := 0
@export var starting_deck: Array[CardData] = []
