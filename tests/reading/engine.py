"""Asks real Godot for the value at each address."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

from balance_lab.gamedata.address import Sample, parse_steps

LOADS = object()  # the answer for a whole file that the engine loads

_DECODE = {
    "float": lambda text: struct.unpack("<d", bytes.fromhex(text))[0],
    "int": int,
    "bool": bool,
    "text": lambda text: bytes.fromhex(text).decode(),
    "other": lambda exists: LOADS if exists else None,
}


def run(godot, root, *arguments):
    command = [godot, "--headless", "--path", str(root), *arguments]
    return subprocess.run(command, capture_output=True, timeout=600, check=False)


def ask(godot, root, addresses):
    questions = []
    for address in addresses:
        file, _, path = address.partition("::")
        node, path = path.split(":", 1) if file.endswith(".tscn") and path else ("", path)
        steps = [[step.offset] if isinstance(step, Sample) else step for step in parse_steps(path)]
        questions.append([file, node, steps])
    (root / "questions.json").write_text(json.dumps(questions))
    shutil.copy(Path(__file__).with_name("read_back.gd"), root)
    answers = root / "answers.json"
    answers.unlink(missing_ok=True)
    output = run(godot, root, "--quit-after", "2", "-s", "read_back.gd")
    assert answers.exists(), output.stderr.decode()
    decoded = [_DECODE[kind](value) for kind, value in json.loads(answers.read_bytes())]
    for name in ("questions.json", "answers.json", "read_back.gd"):
        (root / name).unlink()
    return dict(zip(addresses, decoded, strict=True))


def identical(ours, theirs):
    """The same type and the same bits, any NaN being like another."""
    return type(ours) is type(theirs) and repr(ours) == repr(theirs)
