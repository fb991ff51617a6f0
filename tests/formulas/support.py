"""Runs the same GDScript in real Godot, in the interpreter and as compiled code."""

import json
import struct
import subprocess

import numpy as np

from balance_lab import jit
from balance_lab.formulas.runtime.rng import Generator
from balance_lab.formulas.runtime.values import ScriptError

ERROR = "error"
REJECTED = "rejected"

# Floats travel as their bytes, so that no printing or parsing can hide a difference.
ORACLE = """extends SceneTree

class Errors extends Logger:
	var count := 0
	func _log_error(_a, _b, _c, _d, _e, _f, type, _g) -> void:
		count += int(type != ERROR_TYPE_WARNING)

func encode(value):
	if value is float:
		return "f" + PackedFloat64Array([value]).to_byte_array().hex_encode()
	if value is Vector2:
		return encode([value.x, value.y])
	if value is Vector3:
		return encode([value.x, value.y, value.z])
	if value is Array:
		return Array(value, TYPE_NIL, &"", null).map(encode)
	return "i%d" % value if value is int else "s" + value if value is String else value

func decode(value):
	if value is bool:
		return value
	var digits: String = value.substr(1)
	return int(digits) if value[0] == "i" else digits.hex_decode().decode_double(0)

func _init() -> void:
	var errors := Errors.new()
	OS.add_logger(errors)
	var results := []
	for case in JSON.parse_string(FileAccess.get_file_as_string("res://cases.json")):
		var script: GDScript = load(case.file)
		if script == null or not script.can_instantiate():
			results.append("rejected")
			continue
		errors.count = 0
		seed(7)
		var result = script.new().callv(case.function, case.arguments.map(decode))
		results.append("error" if errors.count else encode(result))
	FileAccess.open("res://results.json", FileAccess.WRITE).store_string(JSON.stringify(results))
	OS.remove_logger(errors)
	quit()
"""
SEED = 7


def ask_godot(godot, root, cases):
    """The engine's result for each (file, function, arguments), on a new object."""
    rows = [
        {"file": f"res://{file}", "function": name, "arguments": [_encode(a) for a in arguments]}
        for file, name, arguments in cases
    ]
    (root / "project.godot").write_text("config_version=5\n")
    (root / "cases.json").write_text(json.dumps(rows))
    (root / "oracle.gd").write_text(ORACLE)
    command = [godot, "--headless", "--path", str(root), "--quit-after", "1", "-s", "oracle.gd"]
    subprocess.run(command, capture_output=True, timeout=240, check=True)
    return [_decode(result) for result in json.loads((root / "results.json").read_text())]


def _encode(value):
    if isinstance(value, float):
        return "f" + struct.pack("<d", value).hex()
    return value if isinstance(value, bool) else f"i{value}"


def _decode(value):
    if isinstance(value, list):
        return [_decode(item) for item in value]
    if not isinstance(value, str) or value in (ERROR, REJECTED):
        return value
    if value[0] == "f":
        return struct.unpack("<d", bytes.fromhex(value[1:]))[0]
    return int(value[1:]) if value[0] == "i" else value[1:]


def outcome(function, *arguments):
    try:
        return _as_lists(function(*arguments))
    except ScriptError:
        return ERROR


def _as_lists(value):
    return [_as_lists(item) for item in value] if isinstance(value, list | tuple) else value


def same(ours, theirs, *, widened=False):
    """Equal in type and in every bit. Compiled code gives a float for what may be either."""
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return all(same(a, b, widened=widened) for a, b in zip(ours, theirs, strict=True))
    if widened and type(ours) is float and type(theirs) is int:
        theirs = float(theirs)
    return repr(ours) == repr(theirs)


def compile_for(formula, arguments):
    return formula.compile(dict(zip(formula.arguments, map(type, arguments), strict=False)))


def run_plain(compiled, arguments):
    return outcome(compiled.function, compiled.ints, compiled.floats, Generator(SEED), *arguments)


_native = {}


def run_native(compiled, arguments):
    import numba

    jit.register_marked()
    if compiled.function not in _native:
        _native[compiled.function] = numba.njit(compiled.function)
    stream = np.array([(Generator(SEED).state,)], dtype=[("state", np.int64)])[0]
    tables = np.array(compiled.ints, dtype=np.int64), np.array(compiled.floats, dtype=np.float64)
    return outcome(_native[compiled.function], *tables, stream, *arguments)


def resource(script, lines):
    return (
        f'[gd_resource type="Resource" format=3]\n'
        f'[ext_resource type="Script" path="res://{script}" id="1"]\n'
        f'[resource]\nscript = ExtResource("1")\n{lines}\n'
    )
