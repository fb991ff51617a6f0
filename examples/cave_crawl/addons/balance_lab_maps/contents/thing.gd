class_name LabThing
extends RefCounted
## An item or an enemy on a map.

var row: LabRow
var cell: Vector2i
## A value from each of the row's `ranges`.
var stats: Dictionary[String, Variant] = {}
