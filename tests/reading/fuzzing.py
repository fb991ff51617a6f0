"""Damages one file of a game, and then reads and edits the game as a user would.

For a long run: python -m tests.reading.fuzzing FIRST_SEED COUNT
"""

import faulthandler
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import balance_lab
from balance_lab.editing.params import export_params, import_params
from tests.reading.game import FILES

HANG_SECONDS = 120
SHEET = """address,value,note
wolf.tres::speed,"2,5",
rat.tres::push.x,0.1,as it was
level.tres::units[0].hp,13,12
squad.tscn::A:stats.hp,1.20E+02,
items.csv::axe.rare,FALSE,
waves.json::waves[1].gap,0.125,
"""
GAME = FILES | {"sheet.csv": SHEET}
DAMAGED = [name for name in GAME if not name.endswith(".gd")] + ["sheet.csv"] * 3
# The files that load each one, and so meet what is wrong with it.
USERS = {
    "wolf.tres": "level.tres",
    "rat.tres": "soldier.tscn",
    "soldier.tscn": "squad.tscn",
    "sniper.tscn": "squad.tscn",
    "project.godot": "squad.tscn",
    "sheet.csv": "items.csv",
}
MARKS = [*"[]{}(),:=\"'\\;#&@/.-|e0 \n\r\t\0é²\ufeff\u2028", "\\u", "\\ud800", "::", "..", "Array["]
VALUES = [
    *("null", "true", "0", "-1", "7.9", "nan", "inf", "-inf", "1e999", "1e-999", "1e", "9" * 5000),
    *("1,5", "1.125", "01", "1E+99999999999999999999", '""', '"."', '".."', '"a/b"', '&"x"', "[]"),
    *("{}", "[[1], null]", "{[]: {}}", "{1: 2, 1.0: 3}", "Vector2(nan, inf)", "Vector2i(1e30, 0)"),
    *("Color(1, 1, 1, 1)", "Rect2(0, 0, 1, 1)", "PackedVector2Array(1, 2, 3)", "#ff", "RID()"),
    *('PackedByteArray("AA==")', "PackedInt32Array(inf)", 'PackedStringArray("a")', 'NodePath("")'),
    *('Array[int](["a"])', "Dictionary[int, Node]({1: 2})", 'Object(Node,"a":1)', 'Resource("")'),
    *('ExtResource("s")', 'ExtResource("b")', 'SubResource("own")', 'SubResource("c")'),
    *(f'"res://{name}"' for name in GAME),
]
KEYS = ["script", "instance", "parent", "type", "name", "index", "uid", "path", "id", "_data"]
KEYS += ["unique_id", "parent_id_path", "node_paths", "instance_placeholder", "format", "owner"]
KEYS += ["script/source", "point_count", "min_value", "resource_local_to_scene", "groups", "hp"]
_VALUE = re.compile(r'\w+\([^()]*\)|"[^"\n]*"|-?[0-9][0-9.]*|(?<== ).*')
_KEY = re.compile(r"[\w/]+(?= ?=)")


def damage(text, dice):
    lines = text.splitlines(keepends=True) or [""]
    at, line = dice.randrange(len(text) + 1), dice.randrange(len(lines))
    way = dice.choice(["mark", "mark", "value", "value", "value", "key", "field", "line", "end"])
    if way in ("value", "key") and (found := [*(_KEY if way == "key" else _VALUE).finditer(text)]):
        start, end = dice.choice(found).span()
        return text[:start] + dice.choice(KEYS if way == "key" else VALUES) + text[end:]
    if way == "field":
        field = f"{dice.choice(KEYS)}={dice.choice(VALUES)}"
        is_heading = lines[line].startswith("[")
        lines[line] = lines[line].replace("]", f" {field}]", 1) if is_heading else f"{field}\n"
    elif way == "line":
        other = dice.choice(dice.choice([text, GAME[dice.choice(DAMAGED)]]).splitlines() or [""])
        lines[line] = dice.choice(["", f"{other}\n", f"{other}\n{lines[line]}"])
    elif way == "end":
        return text[:at]
    else:
        return text[:at] + dice.choice(["", *MARKS]) + text[at + dice.choice((0, 1, 1, 9)) :]
    return "".join(lines)


def try_seed(root, seed):
    """The steps that ended with no error. Any error but a BalanceLabError is raised."""
    dice = random.Random(seed)
    name = dice.choice(DAMAGED)
    text = GAME[name]
    for _ in range(dice.choice((1, 1, 2, 3))):
        text = damage(text, dice)
    (root / name).write_bytes(text.encode())
    target = dice.choice([name, USERS.get(name, name)])
    passed = []

    def attempt(step, *arguments, **options):
        with suppress(balance_lab.BalanceLabError):
            result = step(balance_lab.open_lab(root), *arguments, **options)
            passed.append(step.__name__)
            return result
        return None

    if dice.random() < 0.1:
        attempt(balance_lab.inspect)
    if name == "sheet.csv" or dice.random() < 0.2:
        attempt(import_params, root / "sheet.csv")
    if dice.random() < 0.2 and attempt(export_params, root / "all.csv", target):
        again = attempt(import_params, root / "all.csv")
        assert again and not again["edits"], "an exported sheet must import as no change"
    listed = attempt(balance_lab.inspect, target)
    if listed and listed["values"]:
        value = dice.choice(listed["values"])
        new = {bool: True, str: 'a,"b"\n'}.get(type(value["value"]), 4)
        attempt(balance_lab.set_values, {value["address"]: new})
    return passed


def fuzz(root, seeds):
    """How often each step ended with no error."""
    passed = Counter()
    for seed in seeds:
        for name, text in GAME.items():
            if not (root / name).exists() or (root / name).read_bytes() != text.encode():
                (root / name).write_bytes(text.encode())
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
        try:
            passed.update(try_seed(root, seed))
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
        finally:
            faulthandler.cancel_dump_traceback_later()
    return passed


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        print(fuzz(Path(folder), range(first, first + count)))
