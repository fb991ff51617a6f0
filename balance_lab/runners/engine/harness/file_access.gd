extends RefCounted
## FileAccess's ways to a file's content, each of which first tells reads.gd.
##
## stand_ins.py points the game's calls here, in the private copy.

static var reads: RefCounted


static func open(path: String, flags: FileAccess.ModeFlags) -> FileAccess:
	return FileAccess.open(_noted(path), flags)


static func open_compressed(
	path: String, flags: FileAccess.ModeFlags, mode := FileAccess.COMPRESSION_FASTLZ
) -> FileAccess:
	return FileAccess.open_compressed(_noted(path), flags, mode)


static func open_encrypted(
	path: String, flags: FileAccess.ModeFlags, key: PackedByteArray, iv := PackedByteArray()
) -> FileAccess:
	return FileAccess.open_encrypted(_noted(path), flags, key, iv)


static func open_encrypted_with_pass(
	path: String, flags: FileAccess.ModeFlags, password: String
) -> FileAccess:
	return FileAccess.open_encrypted_with_pass(_noted(path), flags, password)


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
