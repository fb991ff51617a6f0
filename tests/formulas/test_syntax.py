import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from balance_lab import BalanceLabError
from balance_lab.cache import cache_dir
from balance_lab.formats.gdscript import declared_class_name, parse_expression, parse_script
from balance_lab.formats.gdscript.lowering import lower
from balance_lab.formats.gdscript.printing import show
from balance_lab.formats.gdscript.renumbering import renumbered
from balance_lab.formulas.analysis.shape import match_shape
from tests.formulas.random_code import Writer

BEHAVIOUR = (Path(__file__).parent / "behaviour.txt").read_text(encoding="utf-8")


def test_printed_text_parses_to_the_same_tree():
    writer = Writer(seed=5)
    for text in [writer.number(3) for _ in range(150)] + ["-(2) ** x", "(-x) ** 2", "-(-2)"]:
        tree = parse_expression(text)
        assert match_shape(tree, parse_expression(show(tree))) == [], text


def test_a_script_with_other_numbers_has_the_tree_that_parsing_gives():
    rng, writer, spared = random.Random(3), Writer(seed=3), 0
    spellings = ["0", "7", "12345", "0.5", "3.0000000000000004", "2e-07", "-4", "0x1F", "1_0", "x"]
    for _ in range(60):
        old = (
            "const \u00e9 = {1: 2.5}  # 3\r\nenum E {A = 4}\r\nfunc f(x = 5):\r\n\tmatch x -6:\r\n"
        )
        old += f"\t\t7, 8: return '9' if x else {writer.number(2)}\r\n"
        tree, new = lower(old), old
        for node in sorted(rng.sample(tree.numbers(), 2), key=lambda node: -node.start):
            new = new[: node.start] + rng.choice(spellings) + new[node.end :]
        if made := renumbered(tree, old, new):
            spared += 1
            assert repr(made) == repr(lower(new)), new
        for other in (old.replace("# 3", "# 33"), old.replace("'9'", "'8'"), old + "var y"):
            assert renumbered(tree, old, other) is None
    assert spared > 10


def test_spans_cover_their_expressions():
    text = "var \u00e9 = (a + 1) * f(b.c[2], -3.5)  # 9\n"
    value = parse_script(text, "a.gd").children[1].children[1]
    assert text[value.start : value.end] == "(a + 1) * f(b.c[2], -3.5)"
    assert [text[one.start : one.end] for one in value.numbers()] == ["1", "2", "-3.5"]


@pytest.mark.parametrize(
    "line",
    [
        "f(func(): if a: b())",
        "f(func():\n\t\tif a: b()\n\t\tc()\n\t, 2)",
        'x = "two\nlines"',
        "x = a ** -b if c is not int else ~-d",
        "var t: Dictionary[ String , int ] = {'a' = 1}",
        "x = 1 + \\\n\t\t2",
    ],
)
def test_what_godot_allows_parses(line):
    assert len(lower(f"func g():\n\t{line}\n\treturn 1").children[1].children[2].children) == 2


def test_class_name_is_found_outside_comments_and_strings():
    text = '# class_name A\n"""\nclass_name B\n"""\n@tool class_name C extends Node\n'
    assert declared_class_name(text) == "C"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var a = 1\nvar b = = 2\n", "a.gd:2: cannot read this GDScript: unexpected '='"),
        ("var a = 99999999999999999999\n", "a.gd:1: .* 64-bit"),
        ("var a = " + "[" * 500_000, "nested more than"),
        ("var a = 1" + " + 1" * 2000, "nested more than"),
        ("var a = " + "-" * 5000 + "b", "nested more than"),
        ("#" * 1_000_001, "longer than"),
    ],
    ids=range(6),
)
def test_bad_scripts_are_refused(text, message):
    with pytest.raises(BalanceLabError, match=message):
        parse_script(text, "a.gd")


@pytest.mark.slow
def test_damaged_scripts_give_values_or_clean_errors(game):
    dice = random.Random(2)
    pieces = [*"()[]{}:,.=\"'\\\t\n#@$%-0", " if ", " not ", "func ", "null", "[]", " as int", "\0"]
    head, _, body = BEHAVIOUR.partition("\n\nclass Base")
    functions = body.split("\n\n\n")
    outcomes = set()
    for _ in range(250):
        function = dice.choice(functions[4:])
        text = f"{head}\n{function}\n"
        at = dice.randrange(len(head) if dice.random() < 0.8 else 0, len(text))
        project = game(text[:at] + dice.choice(pieces) + text[at + dice.randrange(3) :])
        name, _, parameters = function[5:].partition("(")
        try:
            formula = project.formula(f"a.gd::{name}").seeded(1)
            formula(*[1] * (parameters[0] != ")"))
            formula.compile({"i": int})
            outcomes.add("compiled")
        except BalanceLabError:
            outcomes.add("refused")
    assert outcomes == {"compiled", "refused"}


def test_a_warm_read_imports_neither_lark_nor_numba(game, tmp_path, repository, monkeypatch):
    game("const A = 2 * 3\n")
    lower("")
    grammar = cache_dir("gdscript") / "grammar"  # which takes seconds to build
    monkeypatch.setenv("BALANCE_LAB_CACHE", str(tmp_path / ".cache"))
    shutil.copy(grammar, cache_dir("gdscript"))
    code = (
        "import sys, balance_lab; print(balance_lab.open_project(sys.argv[1]).value('a.gd::A'),"
        "'lark' in sys.modules, 'numba' in sys.modules)"
    )

    def run():
        command = [sys.executable, "-c", code, str(tmp_path)]
        return subprocess.check_output(command, cwd=repository, text=True).split()

    assert [run(), run()] == [["6", "True", "False"], ["6", "False", "False"]]
