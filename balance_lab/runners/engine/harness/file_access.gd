extends RefCounted
## FileAccess's ways to a file's content, each of which first tells reads.gd.
##
## stand_ins.py points the game's calls here, in the private copy.

static var reads: RefCounted


static func open(path: String, flags: FileAccess.ModeFlags) -> FileAccess:
	return FileAccess.open(_noted(path), flags)


static func get_file_as_string(path: String) -> String:
	return FileAccess.get_file_as_string(_noted(path))


static func get_file_as_bytes(path: String) -> PackedByteArray:
	return FileAccess.get_file_as_bytes(_noted(path))


static func get_md5(path: String) -> String:
	return FileAccess.get_md5(_noted(path))


static func get_sha256(path: String) -> String:
	return FileAccess.get_sha256(_noted(path))


static func get_size(path: String) -> int:
	return FileAccess.get_size(_noted(path))


static func _noted(path: String) -> String:
	if reads:
		reads.note(path)
	return path
