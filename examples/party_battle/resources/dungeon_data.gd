class_name DungeonData
extends Resource
## Rooms and corridors on a grid of tiles, as `balance_lab gen-dungeon` saves them.

@export var generator_version := 0
@export var generator_seed := ""
@export var attempt := 0
@export var size := Vector2i.ZERO
@export var rooms: Array[Rect2i] = []
@export var corridors: Array[Rect2i] = []
## The rooms on the shortest way, from the start to the exit.
@export var route: Array[int] = []
## By room. An empty room has a null.
@export var encounters: Array[EncounterData] = []
## The titles of the loot, and the room that each lies in.
@export var items: Array[String] = []
@export var item_rooms: Array[int] = []
