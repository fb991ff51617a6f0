class_name LabSeeds
extends RefCounted
## Seeds from text, and from other seeds. Every saved map rests on these.

# SplitMix64's constants and FNV-1a's, as signed integers.
const _STEP := -7046029254386353131
const _ROUNDS: Array[int] = [-4658895280553007687, -7723592293110705685]
const _BASIS := -3750763034362895579
const _PRIME := 0x100000001B3


## 42, "42" and the 42.0 that JSON makes of it are one seed.
static func as_text(map_seed: Variant) -> String:
	var is_whole: bool = map_seed is float and map_seed == floorf(map_seed)
	return str(int(map_seed) if is_whole else map_seed)


## The seed of one part or layer of `parent`. It tells nothing of any other part's.
static func derive(parent: int, part: Variant) -> int:
	var key := _BASIS
	for byte in as_text(part).to_utf8_buffer():
		key = (key ^ byte) * _PRIME
	var mixed := parent + (key + 1) * _STEP
	return _fold(_fold(_fold(mixed, 30) * _ROUNDS[0], 27) * _ROUNDS[1], 31)


static func stream(parent: int, part: Variant) -> RandomNumberGenerator:
	var rng := RandomNumberGenerator.new()
	rng.seed = derive(parent, part)
	return rng


## Hills and hollows that are about `span` tiles across.
static func noise(parent: int, part: String, span: float, octaves: int) -> FastNoiseLite:
	var field := FastNoiseLite.new()
	field.noise_type = FastNoiseLite.TYPE_SIMPLEX_SMOOTH
	field.seed = derive(parent, part) & 0x3FFFFFFF
	field.frequency = 1.0 / span
	field.fractal_octaves = octaves
	return field


# A debug build refuses to shift a negative number, so the sign bit is moved apart.
static func _fold(value: int, bits: int) -> int:
	return value ^ ((value & 0x7FFFFFFFFFFFFFFF) >> bits | int(value < 0) << (63 - bits))
