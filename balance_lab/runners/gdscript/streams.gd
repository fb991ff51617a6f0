extends RefCounted
## A run's random generators, one for each purpose. A model's streams draw the same numbers.

# SplitMix64's constants and FNV-1a's, as signed integers.
const GOLDEN := -7046029254386353131
const FIRST := -4658895280553007687
const SECOND := -7723592293110705685
const FNV_BASIS := -3750763034362895579
const FNV_PRIME := 0x100000001B3

static var _keys := {}

var _run_seed: int
var _streams := {}


func _init(run_seed: int) -> void:
	_run_seed = run_seed


## The same generator each time that a run asks for this purpose.
func stream(purpose: String) -> RandomNumberGenerator:
	if not _streams.has(purpose):
		var generator := RandomNumberGenerator.new()
		generator.seed = stream_seed(purpose)
		_streams[purpose] = generator
	return _streams[purpose]


## For a generator that the game makes itself.
func stream_seed(purpose: String) -> int:
	if not _keys.has(purpose):
		_keys[purpose] = name_key(purpose)
	return mix(_run_seed, _keys[purpose])


static func mix(start: int, key: int) -> int:
	var value := start + (key + 1) * GOLDEN
	value = (value ^ _shift_in_zeros(value, 30)) * FIRST
	value = (value ^ _shift_in_zeros(value, 27)) * SECOND
	return value ^ _shift_in_zeros(value, 31)


static func name_key(text: String) -> int:
	var key := FNV_BASIS
	for byte in text.to_utf8_buffer():
		key = (key ^ byte) * FNV_PRIME
	return key


# GDScript's debug builds refuse to shift a negative number, so the sign bit is moved apart.
static func _shift_in_zeros(value: int, bits: int) -> int:
	var rest := (value & 0x7FFFFFFFFFFFFFFF) >> bits
	return rest | (1 << (63 - bits)) if value < 0 else rest
