class_name LabSavedMap
extends Resource
## A map that is stored as its seed and version.

@export var generator: LabGenerator
@export var map_seed := ""
@export var version := 0
## Of the tiles, start and exits, so that changed settings give an error and not another map.
@export var checksum := ""


static func checksum_of(map: LabMap) -> String:
	var facts := [map.size, map.tiles.hex_encode(), map.start, map.exits]
	return ("%s %s %s %s" % facts).sha256_text().left(16)


func generate(pity: Dictionary = {}) -> LabMap:
	var pinned: LabGenerator = generator.duplicate()
	pinned.version = version
	var map := pinned.generate(map_seed, pity)
	if not map.error and checksum and checksum_of(map) != checksum:
		map = LabMap.new()
		map.error = "the settings have changed since this map was saved"
	return map
