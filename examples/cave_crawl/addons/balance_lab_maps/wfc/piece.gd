class_name LabPiece
extends Resource
## A square of tiles for wave function collapse, with the rules of what may lie beside it.

@export var name := ""
## The glyphs of its tiles. Every piece has the same size, which may be one tile.
@export var rows := PackedStringArray()
@export_range(0.001, 1000000.0, 0.001) var weight := 1.0
## Whether it also comes turned by quarters. The turns share its weight.
@export var turns := false
## The names of the pieces that may lie there. With none, any whose edge has the same tiles.
@export var right := PackedStringArray()
@export var below := PackedStringArray()
