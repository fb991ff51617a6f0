import json
import random
from xml.etree import ElementTree

import jsonschema
import pytest

from balance_lab import BalanceLabError, curve, open_lab
from balance_lab.results.schema import shipped_schema
from tests.cli.running import balance_lab
from tests.report.pages import Page

RULES = """extends Resource
enum Kind { RAT = 1, BOSS = 10 }
const RATE := 3
@export var bonus := 1
static func cost(level: int, kind: Kind = Kind.RAT) -> int:
	return RATE * level * level / 2 * kind
static func half(x):
	return x / 2
static func share(n: int) -> int:
	return 60 / n
static func roll(sides: int) -> int:
	return randi_range(1, sides)
static func tagged(x: float, tag: String) -> float:
	return x * tag.length()
static func title(n: int) -> String:
	return "level"
func plus(n: int) -> int:
	return n + bonus
"""
GAME = {
    "project.godot": "config_version=5\n",
    "balance_lab.toml": '[formula.price]\nat = "rules.gd::cost"\n',
    "rules.gd": RULES,
    "own.tres": '[gd_resource type="Resource" format=3]\n\n'
    '[ext_resource type="Script" path="res://rules.gd" id="1"]\n\n'
    '[resource]\nscript = ExtResource("1")\nbonus = 7\n',
    "ramp.tres": '[gd_resource type="Curve" format=3]\n\n[resource]\n'
    "_data = [Vector2(0, 0), 0.0, 0.0, 0, 0, Vector2(1, 1), 0.0, 0.0, 0, 0]\npoint_count = 2\n",
}


@pytest.fixture
def root(write_files):
    return write_files(GAME)


def lines(root, formula, args=(), **options):
    with open_lab(root, **options) as lab:
        result = curve(lab, formula, args)
    jsonschema.validate(json.loads(json.dumps(result, allow_nan=False)), shipped_schema("curve"))
    return [{point["x"]: point["y"] for point in line["points"]} for line in result["lines"]]


@pytest.mark.parametrize("seed", range(5))
def test_each_line_is_the_formula_in_whole_numbers_today_and_with_the_what_if(root, seed):
    rng = random.Random(seed)
    levels, times = range(rng.randrange(9), rng.randrange(20, 60), 3), rng.randrange(2, 9)
    args = ["kind=RAT,BOSS", f"level={levels[0]}:{levels[-1]}:3"]
    assert lines(root, "price", args, overrides=f"rules.gd::RATE*={times}") == [
        {level: rate * level * level // 2 * kind for level in levels}
        for kind in (1, 10)
        for rate in (3, 3 * times)
    ]


def test_a_range_keeps_the_type_that_it_is_written_in(root):
    assert lines(root, "rules.gd::half", "x=6:7") == [{6: 3, 7: 3}]
    assert lines(root, "rules.gd::half", "x=6:7:0.5") == [{6: 3, 6.5: 3.25, 7: 3.5}]
    assert lines(root, "rules.gd::half", {"x": (7, 2.0)}) == [{2: 1, 7: 3}]


def test_a_formula_takes_its_resources_values_and_a_curve_its_domain(root):
    assert lines(root, "own.tres::plus", "n=1:2") == [{1: 8, 2: 9}]
    (ramp,) = lines(root, "ramp.tres")
    smooth = {
        at / 40: pytest.approx(3 * (at / 40) ** 2 - 2 * (at / 40) ** 3, abs=1e-6)
        for at in range(41)
    }
    assert ramp == smooth


def test_dice_give_a_mean_whose_interval_holds_the_true_one(root):
    points = []
    for seed in range(20):
        with open_lab(root, seed=seed) as lab:
            points.append(curve(lab, "rules.gd::roll", "sides=1,20")["lines"][0]["points"][1])
    # A 95% interval misses five times in twenty with a chance of 0.3%.
    assert sum(point["ci_low"] < 10.5 < point["ci_high"] for point in points) > 15
    half_widths = [point["ci_high"] - point["y"] for point in points]
    assert half_widths == pytest.approx([1.966 * (399 / 12 / 400) ** 0.5] * 20, rel=0.1)


def test_an_error_is_a_gap_that_is_named(root):
    assert lines(root, "rules.gd::share", "n=-1:1") == [{-1: -60, 0: None, 1: 60}]
    shown = balance_lab("curve", "rules.gd::share", "--arg", "n=-1:1", "--project", root)
    assert shown.code == 0 and "No value at n = 0: res://rules.gd:10" in shown.out


def test_the_terminal_draws_a_straight_line_corner_to_corner(root):
    shown = balance_lab("curve", "rules.gd::half", "--arg", "x=0.0:100", "--project", root).out
    rows = [row for row in shown.splitlines() if "*" in row]
    starts = [row.index("*") for row in rows]
    assert rows[0].startswith("50 +") and rows[-1].startswith(" 0 +")
    assert len(rows) == 16 and starts == sorted(set(starts), reverse=True)


def test_the_svg_and_the_report_keep_text_as_text(root):
    out, args = root / "out", ["--arg", "x=0:1", "--arg", "tag=<b>&,ab"]
    assert (
        balance_lab("curve", "rules.gd::tagged", *args, "--project", root, "--out", out).code == 0
    )
    drawn = ElementTree.parse(out / "curve.svg").getroot()
    assert 'tag "<b>&"' in [one.text for one in drawn.findall("{*}text")]
    ends = [one.get("points").split()[-1].split(",") for one in drawn.findall("{*}polyline")]
    assert [float(y) for _, y in ends] == [50, 200]  # 4 and 2, on an axis from 4 at 50 to 0 at 350
    page = Page(out)
    assert page.result["sections"] == ["Formulas"] and "<b>&" not in page.html


@pytest.mark.parametrize(
    ("formula", "args", "words"),
    [
        ("prize", "level=1:3", "Did you mean 'price'"),
        ("rules.gd", (), "a whole file"),
        ("price", (), "needs a value for level"),
        ("price", "levl=1:3", "Did you mean 'level'"),
        ("price", "level=3", "is given a range"),
        ("price", "level=3:1", "must rise"),
        ("price", "level=1:3:0", "must rise"),
        ("price", "level=1:x", "cannot read the range"),
        ("price", "level=1:3:0.5", "is an int"),
        ("price", "level=1:1e9:1", "1,000 values at most"),
        ("price", ["level=1:9", "kind=1:7"], "6 lines at most"),
        ("price", ["level=1:3", "level=2"], "given twice"),
        ("rules.gd::title", "n=1:3", "gives a number at no point"),
        ("rules.gd::RATE", "n=1:3", "not a function"),
    ],
)
def test_faults_are_named(root, formula, args, words):
    with pytest.raises(BalanceLabError, match=words):
        lines(root, formula, args)
