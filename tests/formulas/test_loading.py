"""What initializers, `_init`, setters and getters make of a file: Godot's value, or unknown."""

import pytest

from balance_lab import BalanceLabError
from tests.formulas.support import ask_godot, resource, same

HEAD = "extends Resource\n@export var a := 1\n@export var b := 2\n@export var list: Array = [1]\n"
# The code of a setter for `x`, which the file sets to 7, and what is then not known.
SETTERS = {
    "plain": ("a = value * 2\nb += a", ""),
    "early return": ("if value > 5:\n\treturn\na = 9", ""),
    "editor only": ("if Engine.is_editor_hint():\n\ta = 9\nb = 3", ""),
    "loop": ("for i in value:\n\tlist[0] += i", ""),
    "waits": ("a = 4\nawait changed\nb = 5", ""),
    "by name": ("set('a', value + get('b'))", ""),
    "prints": ("print(a, OS.get_name())\nemit_changed()\na = 3", ""),
    "random": ("a = randi()\nb = 4", "a"),
    "spreads": ("a = randi()\nb = a + 1", "a b"),
    "unsure branch": ("if OS.is_debug_build():\n\ta = 5\nb = 6", "a"),
    "unsure return": ("b = 6\nif OS.is_debug_build():\n\treturn\na = 5", "a"),
    "unsure break": ("for i in 3:\n\ta += 1\n\tif OS.is_debug_build():\n\t\tbreak\nb = 6", "a b"),
    "unsure call": ("if OS.is_debug_build():\n\tbump()", "b"),
    "unsure local": ("var n = 1\nif OS.is_debug_build():\n\tn = 2\na = n", "a"),
    "unsure item": ("if OS.is_debug_build():\n\tlist[0] = 5", "list[0]"),
    "unsure alias": ("if OS.is_debug_build():\n\tvar other = list\n\tother[0] = 5", "list[0]"),
    "unsure argument": ("if OS.is_debug_build():\n\tchange(list)", "list[0]"),
    "unsure result": ("if OS.is_debug_build():\n\tget_list()[0] = 5", "list[0]"),
    "unknown alias": ("var other = list if OS.is_debug_build() else []\nother[0] = 5", "list[0]"),
    "unknown index": ("list[int(not OS.is_debug_build())] = 5", "list[0]"),
    "unknown method": ("list.insert(0, 8)", "list[0]"),
    "lambda": ("var f = func(): a = 8\nf.call()", "a"),
    "callable": ("bump.call()", "b"),
    "callable by name": ("Callable(self, 'bump').call()", "a b list[0]"),
    "signal": ("changed.connect(bump)\nemit_changed()", "b"),
    "inside print": ("print(bump())", ""),
    "inside assert": ("assert(bump() > 0)", "b"),
    "computed name": ("set('a' if OS.is_debug_build() else 'b', 9)", "a b list[0]"),
    "indexed self": ("self['a' if OS.is_debug_build() else 'b'] = 9", "a b list[0]"),
    "endless": ("while a < 30000:\n\ta += 1\nb = 4", "a b"),
}
HELPERS = """
func bump():
	b += 1
	return b
func change(items):
	items[0] = 5
func get_list():
	return list
"""
PATHS = ("a", "b", "list[0]")


def test_setters_give_the_engines_value_or_none(godot, game, tmp_path):
    files = {}
    for n, (code, _) in enumerate(SETTERS.values()):
        body = "".join(f"\t\t{line}\n" for line in code.splitlines())
        files[f"s{n}_gd"] = f"{HEAD}@export var x := 0:\n\tset(value):\n{body}{HELPERS}"
        files[f"r{n}_tres"] = resource(f"s{n}.gd", "x = 7")
    reader = 'func f(n):\n\tvar r = load("res://r%d.tres" % n)\n\treturn [r.a, r.b, r.list[0]]\n'
    project = game(reader, **files)
    answers = ask_godot(godot, tmp_path, [("a.gd", "f", [n]) for n in range(len(SETTERS))])
    faults = []
    for n, (name, (_, unknown)) in enumerate(SETTERS.items()):
        for path, expected in zip(PATHS, answers[n], strict=True):
            try:
                value = project.value(f"r{n}.tres::{path}")
            except BalanceLabError:
                value = None
            if not (same(value, expected) or (value is None and path in unknown.split())):
                faults.append((name, path, value, expected))
    assert faults == []


def test_an_unknown_value_says_why_and_where(game):
    project = game("extends Resource\nvar seed_a = 1\nvar luck = randf()\nvar more = luck + 1\n")
    with pytest.raises(BalanceLabError, match=r"it is random \(res://a.gd:3\)$"):
        project.value("a.gd::more")


def test_loading_one_resource_never_changes_another(game):
    script = "extends Resource\n@export var hp := 5\n@export var other: Resource:\n"
    script += "\tset(value):\n\t\tother = value\n\t\tvalue.hp = 99\n"
    user = resource("a.gd", 'other = ExtResource("2")').replace(
        "[resource]", '[ext_resource type="Resource" path="res://base.tres" id="2"]\n[resource]'
    )
    project = game(script, base_tres=resource("a.gd", "hp = 6"), user_tres=user)
    with pytest.raises(BalanceLabError, match="unknown"):
        project.value("user.tres::other.hp")
    assert project.value("base.tres::hp") == 6


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("const X = Y\nconst Y = X\n", "defined by itself"),
        ("var X = f()\nfunc f():\n\treturn f()\n", "nested too deeply"),
        ("var X = f()\nfunc f():\n\twhile true:\n\t\tpass\n\treturn 1\n", "does not finish"),
        (
            "var X = f()\nfunc f():\n\tvar s = 'a'\n\tfor i in 99:\n\t\ts += s\n\treturn s\n",
            "longer",
        ),
        ("var X = range(1 << 60).size()\n", "longer"),
        ("extends 'a.gd'\nvar X = 1\n", "extends itself"),
        ("const X = 1 / 0\n", "division by zero"),
        (
            "var X = f()\nfunc f(a = [1]):\n\tfor i in 60:\n\t\ta = [a, a]\n\treturn a == a\n",
            "more than",
        ),
    ],
)
@pytest.mark.slow
def test_runaway_code_ends_with_a_reason(game, script, reason):
    with pytest.raises(BalanceLabError, match=reason):
        game(script).value("a.gd::X")
