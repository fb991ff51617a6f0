"""The engine is the oracle: the same GDScript must give the same bits here."""

import random
import re
from pathlib import Path

import pytest

from balance_lab import BalanceLabError
from tests.formulas.random_code import HYPERBOLIC, Writer
from tests.formulas.support import (
    ERROR,
    REJECTED,
    SEED,
    ask_godot,
    compile_for,
    outcome,
    run_native,
    run_plain,
    same,
)

BEHAVIOUR = (Path(__file__).parent / "behaviour.txt").read_text(encoding="utf-8")
ALSO_IN_NUMBA = ("k_nested_tables", "k_wrapping", "k_assigned_later")


def test_random_code(godot, game, tmp_path):
    writer = Writer(seed=1)
    scripts = {f"s{n}_gd": writer.script() for n in range(400)}
    project = game("", **scripts)
    cases = [(name.replace("_", "."), "f", writer.arguments()) for name in scripts for _ in "abc"]
    values = compiled = 0
    for n, (case, expected) in enumerate(
        zip(cases, ask_godot(godot, tmp_path, cases), strict=True)
    ):
        file, _, arguments = case
        if expected == REJECTED:
            continue
        formula, context = project.formula(f"{file}::f"), ((tmp_path / file).read_text(), arguments)
        if expected == ERROR:
            with pytest.raises(BalanceLabError):
                formula.seeded(SEED)(*arguments)
        else:
            values += 1
            assert same(outcome(formula.seeded(SEED), *arguments), expected), context
        try:
            kernel = compile_for(formula, arguments)
        except BalanceLabError as error:
            # A mixed `lerp` is an error in Godot too, but only once its branch is taken.
            assert expected == ERROR or re.search("sometimes.*bool|lerp", error.message), context
            continue
        compiled += 1
        assert same(run_plain(kernel, arguments), expected, widened=True), context
        if n % 400 == 0:
            assert same(run_native(kernel, arguments), expected, widened=True), context
    assert min(values, compiled) > 0.8 * len(cases)


def test_language_features(godot, game, tmp_path):
    project = game(BEHAVIOUR)
    cases = [("a.gd", name, []) for name in re.findall(r"^func (\w+)\(\)", BEHAVIOUR, re.M)]
    for name in re.findall(r"^func (k_\w+)", BEHAVIOUR, re.M):
        cases += [("a.gd", name, [i]) for i in (-1, 0, 1, 4)]
    answers = ask_godot(godot, tmp_path, cases)
    assert REJECTED not in answers
    for (_, name, arguments), expected in zip(cases, answers, strict=True):
        formula = project.formula(f"a.gd::{name}")
        ours = outcome(formula.seeded(SEED), *arguments)
        assert same(ours, expected), (name, arguments, ours, expected)
        runs = [run_plain, run_native] if name in ALSO_IN_NUMBA else [run_plain]
        for run in runs if arguments else ():
            ours = run(compile_for(formula, arguments), arguments)
            assert same(ours, expected, widened=True), (name, arguments, ours, expected)


def test_hyperbolic_functions(godot, game, tmp_path):
    project = game("".join(f"func f_{name}(x):\n\treturn {name}(x)\n" for name in HYPERBOLIC))
    points = (-800.0, -1.0, 0.0, 0.3, 1.0, 2.5, 800.0)
    cases = [("a.gd", f"f_{name}", [x]) for name in HYPERBOLIC for x in points]
    ours = [project.formula(f"a.gd::{name}")(*arguments) for _, name, arguments in cases]
    assert ours == pytest.approx(ask_godot(godot, tmp_path, cases), rel=1e-15)


def test_curves(godot, game, tmp_path):
    dice = random.Random(3)
    files = {}
    for n in range(12):
        low, high = (0, 1) if n % 2 else (-5, 40)
        places = sorted(round(dice.uniform(low, high), 3) for _ in range(1 + n % 5))
        points = [
            f"Vector2({x}, {dice.random():.3f}), {dice.uniform(-2, 2):.2f}, 0.7, 0, 0"
            for x in places
        ]
        files[f"c{n}_tres"] = (
            '[gd_resource type="Curve" format=3]\n[resource]\n'
            f"_limits = [0.0, 1.0, {low}.0, {high}.0]\n"
            f"bake_resolution = {7 + 31 * (n % 4)}\n_data = [{', '.join(points)}]\n"
            f"point_count = {len(points)}\n"
        )
    preloads = ", ".join(f'preload("c{n}.tres")' for n in range(12))
    body = "return [CURVES[n].sample(x), CURVES[n].sample_baked(x)]"
    project = game(f"const CURVES = [{preloads}]\nfunc f(n: int, x: float):\n\t{body}\n", **files)
    cases = [
        ("a.gd", "f", [n, dice.uniform(-0.2, 1.2) * (1 if n % 2 else 40)])
        for n in range(12)
        for _ in range(25)
    ]
    formula = project.formula("a.gd::f")
    kernel = formula.compile({"n": int, "x": float})
    for (_, _, arguments), expected in zip(cases, ask_godot(godot, tmp_path, cases), strict=True):
        assert formula(*arguments) == expected, arguments
        assert run_native(kernel, arguments) == expected, arguments
