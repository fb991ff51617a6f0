import pytest

from balance_lab import BalanceLabError
from balance_lab.formulas.runtime.rng import Generator, randf_range
from balance_lab.gamedata.project import Project
from tests.formulas.support import ERROR, SEED, resource, run_native, run_plain

SCRIPT = """extends Resource
const STEP = 0.5
const COSTS = [10, 25]
const RULES = preload("rules.gd")
@export var curve: Curve
@export var power := 2
var wave: float
var level
var rng := RandomNumberGenerator.new()

func spawn():
	var growth := 1.0 + (0.1 + STEP * level.id) * wave
	var half: int = wave / 2 + 0.9
	var base = 4
	var roll = base * rng.randf_range(0.5, 1.5)
	var pay = 5 * stars() + RULES.bonus(COSTS[1])

func stars():
	return 3 if wave > 1 else 0

static func damage(attack: int, armor := 1) -> int:
	return attack * 3 - armor

func scaled(x: float):
	return curve.sample(x) * power
"""
RULES = "const EXTRA = 2\nstatic func bonus(n):\n\treturn n + EXTRA\n"
GROWTH = "1.0 + ({base} + {step} * level.id) * wave"


@pytest.fixture
def make(game, tmp_path):
    def project(script=SCRIPT, rules=RULES, **others):
        game(script, rules_gd=rules, **others)
        return Project(tmp_path)

    return project


def test_an_expression_takes_the_variables_that_it_reads(make):
    formula = make().formula("a.gd::spawn/growth")
    assert formula.arguments == ("level_id", "wave")
    assert formula(2, 3) == formula(wave=3, level_id=2) == 1.0 + (0.1 + 0.5 * 2) * 3


def test_arguments_and_results_take_their_declared_types(make):
    formula = make().formula("a.gd::spawn/half")
    assert repr(formula(3)) == repr(run_plain(formula.compile({"wave": int}), [3])) == "2"


def test_a_shape_names_numbers_and_constants(make):
    formula = make().formula("a.gd::spawn/growth", "1.0+(({base})+{step}*level.id)*wave")
    assert formula.shape == GROWTH
    assert {name: (one.address, one.value) for name, one in formula.coefficients.items()} == {
        "base": ("res://a.gd::spawn/growth#2", 0.1),
        "step": ("res://a.gd::STEP", 0.5),
    }


@pytest.mark.parametrize(
    "shape", [GROWTH.replace("1.0", "1"), GROWTH.replace("* wave", "+ wave"), "1.0 + {all} * wave"]
)
def test_a_change_of_shape_shows_both(make, shape):
    with pytest.raises(BalanceLabError) as refusal:
        make().formula("a.gd::spawn/growth", shape)
    assert f"the plan: {shape}" in str(refusal.value)
    assert "a.gd:12" in str(refusal.value)
    assert "the game: 1.0 + (0.1 + STEP * level.id) * wave" in str(refusal.value)


def test_an_argument_can_stand_for_a_call(make):
    assert make().formula("a.gd::spawn/pay").arguments == ("wave",)
    formula = make().formula("a.gd::spawn/pay", None, {"stars": "stars()"})
    assert formula.arguments == ("stars",)
    assert formula(2) == run_plain(formula.compile({"stars": int, "spare": float}), [2, 0.5]) == 37


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda p: p.formula("a.gd::spawn/growth", None, {"n": "lvl.id"}), "reads level.id"),
        (lambda p: p.formula("a.gd::spawn/growth")(1), "needs a value for 'wave'"),
        (lambda p: p.formula("a.gd::damage")(1, 2, 3), "too many arguments"),
        (lambda p: p.formula("a.gd::damage").compile({"attack": int, "armour": int}), "'armor'"),
        (lambda p: p.formula("a.gd::stars").compile({}), "a.gd:19.*'wave' can change"),
        (lambda p: p.formula("a.gd::spawn/roll")(), "random"),
        (lambda p: p.formula("a.gd::STEP"), "not a function"),
        (lambda p: p.formula("a.gd::spawn", "{a}"), "one expression"),
        (lambda p: p.formula("a.gd::damage", "attack * {a} -"), "not a GDScript expression"),
    ],
)
def test_misuse_is_explained(make, use, message):
    with pytest.raises(BalanceLabError, match=message):
        use(make())


def test_random_calls_draw_from_the_stream(make):
    formula = make().formula("a.gd::spawn/roll")
    stream, seeded = Generator(SEED), formula.seeded(SEED)
    expected = [4 * randf_range(stream, 0.5, 1.5) for _ in range(2)]
    assert [seeded(), seeded()] == expected
    assert run_plain(formula.compile({}), []) == expected[0]
    assert formula.uses_random
    assert not make().formula("a.gd::spawn/pay").uses_random


@pytest.mark.parametrize("number", ["spawn/pay#1", "COSTS[1]", "stars/return#1", "EXTRA"])
def test_a_number_changes_the_fingerprint_and_not_the_source(make, number):
    project = make()
    edited = project.edited({f"{'rules' if number == 'EXTRA' else 'a'}.gd::{number}": 8})
    old, new = (one.formula("a.gd::spawn/pay") for one in (project, edited))
    before, after = (formula.compile({"wave": float}) for formula in (old, new))
    assert old.fingerprint != new.fingerprint
    assert before.function is after.function
    assert run_plain(before, [2.0]) == old(2.0) != new(2.0) == run_plain(after, [2.0])


def test_layout_does_not_change_the_fingerprint(make):
    before = make().formula("a.gd::spawn/pay").fingerprint
    changed = "# note\n" + SCRIPT.replace("5 * stars()", "(5*stars( ))").replace("0.1", "0.2")
    assert make(changed.replace("\n", "\r\n")).formula("a.gd::spawn/pay").fingerprint == before


def test_a_resource_gives_its_variables(make):
    level = (
        '[gd_resource type="Resource" format=3]\n[ext_resource type="Script" path="a.gd" id="1"]\n'
        '[sub_resource type="Curve" id="c"]\n'
        "_data = [Vector2(0, 0), 0.0, 0.0, 0, 0, Vector2(1, 1), 0.0, 0.0, 0, 0]\n"
        '[resource]\nscript = ExtResource("1")\ncurve = SubResource("c")\npower = 8\n'
    )
    project = make(level_tres=level)
    formula = project.formula("level.tres::scaled")
    assert formula(0.5) == run_plain(formula.compile({"x": float}), [0.5]) == 4.0
    edited = project.edited({"level.tres::power": 9}).formula("level.tres::scaled")
    assert edited.fingerprint != formula.fingerprint


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("hp -= x", "it changes hp"),
        ("x = $Gun.damage", "running game"),
        ("[x].append(1)", "changes an array"),
        ("x = 'a' if x else 2", "sometimes"),
        ("seed(x)", "seed"),
        ("await hp", "await"),
    ],
)
def test_a_refusal_has_its_line_and_reason(make, line, reason):
    project = make(f"var hp = 1\nfunc f(x):\n\t{line}\n\treturn x\n")
    with pytest.raises(BalanceLabError, match=f"a.gd:3: cannot compile.*{reason}"):
        project.formula("a.gd::f").compile({"x": int})


@pytest.mark.slow
def test_a_kernel_cannot_run_for_ever(make):
    script = "func f(n: int):\n\tfor i in n:\n\t\tg(n)\n\treturn 1\n"
    script += "func g(n):\n\tvar i = 0\n\twhile i < n:\n\t\ti += 1\n\treturn i\n"
    kernel = make(script).formula("a.gd::f").compile({"n": int})
    assert run_native(kernel, [900]) == 1
    assert run_native(kernel, [900_000]) == ERROR


def test_a_games_text_never_reaches_generated_code(make):
    script = "func f(lambda: int):\n\tvar def = 'x\\'); boom(' if lambda else 'b'\n"
    kernel = make(script + "\treturn def.length()\n").formula("a.gd::f").compile({"lambda": int})
    assert run_plain(kernel, [1]) == 10
    assert "boom" not in kernel.source


def test_what_changes_in_play_is_never_frozen_into_a_kernel(make):
    script = "extends Resource\nstatic var rank = 2\n@export var hp = 9\nfunc hit():\n\thp -= 1\n"
    script += "func left():\n\treturn hp * rank\n"
    project = make(script, unit_tres=resource("a.gd", "hp = 4"))
    formula = project.formula("unit.tres::left")
    assert formula() == 8
    for given in ({"hp": int}, {"rank": int}):
        with pytest.raises(BalanceLabError, match="can change while the game runs"):
            formula.compile(given)
    assert run_plain(formula.compile({"hp": int, "rank": int}), [3, 5]) == 15


def test_deep_recursion(make):
    formula = make("func f(n):\n\treturn 0 if n == 0 else n + f(n - 1)\n").formula("a.gd::f")
    assert formula(300) == run_plain(formula.compile({"n": int}), [300]) == 300 * 301 // 2
    assert run_plain(formula.compile({"n": int}), [-1]) == ERROR
    with pytest.raises(BalanceLabError, match="too deeply"):
        formula(-1)


def test_the_fingerprint_sees_through_a_getter(make):
    script = "extends Resource\nvar dps:\n\tget:\n\t\treturn 3\nfunc f():\n\treturn dps\n"
    project = make(script, unit_tres=resource("a.gd", ""))
    edited = project.edited({"a.gd::dps.get/return": 4})
    assert len({one.formula("unit.tres::f").fingerprint for one in (project, edited)}) == 2


def test_a_variable_of_another_object_is_refused_with_a_way_out(make):
    rules = "static var rate := 2\nstatic func bonus(n):\n\treturn n * rate\n"
    rules += "static func boost():\n\trate += 1\n"
    with pytest.raises(BalanceLabError, match="'rate' can change") as refused:
        make(rules=rules).formula("a.gd::spawn/pay").compile({"wave": float})
    assert "Make it an argument" in refused.value.hint


def test_an_unknown_value_names_the_line_where_it_arose_once(make):
    script = 'const A = {}["(a (res://x)"]\nconst B = A + 1\nconst C = B * 2\n'
    with pytest.raises(BalanceLabError) as refused:
        make(script).value("a.gd::C")
    assert refused.value.message.endswith("has no key '(a (res://x)' (res://a.gd:1)")
