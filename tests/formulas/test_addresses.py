import pytest

from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.script_listing import candidate_formulas

SCRIPT = """extends Node
enum Tier { LOW = 2, HIGH }
const TICK := 1.0 / 60.0
const TOWERS = {"gatling": {"cost": 50, "a.b": [0x1F, -4]}, Tier.HIGH: 'big'}
var speed: float = 3  # 4
var built := 0
var dps: float:
	get:
		return speed * 1.5

class Shot:
	const RANGE = Vector2(8, 9.5)
	func fly(t): return t * 12

func _init():
	built = 6

func spawn(wave: int, luck := 0.25):
	var growth := 1.0 + (0.1 + 0.02 * level.id) * wave
	var hp: int = 20 * growth
	if wave > 10:
		hp = hp * 2 -5
	self.stats["armor"] += 3
	take_damage(hp, maxi(wave, 7))
	match kind:
		"rat", "mouse":
			hp = 11
		Tier.LOW:
			match wave:
				1: hp = 12
				_: bonus = 13
		"a/b":
			hp = 14
	return hp + 100
"""
NUMBERS = {
    "Tier.LOW": 2,
    "TICK#2": 60.0,
    "TOWERS.gatling.cost": 50,
    'TOWERS.gatling["a.b"][0]': 31,
    'TOWERS.gatling["a.b"][1]': -4,
    "speed": 3.0,
    "built": 6,
    "dps.get/return#1": 1.5,
    "Shot.RANGE.y": 9.5,
    "Shot.fly/return#1": 12,
    "spawn/luck": 0.25,
    "spawn/growth#2": 0.1,
    "spawn#3": 0.1,
    "spawn/hp~1#1": 20,
    "spawn/hp~2#2": 5,
    "spawn/if#1": 10,
    "spawn/stats.armor": 3,
    "spawn/take_damage:2#1": 7,
    "spawn/maxi:2": 7,
    "spawn/[rat]/hp": 11,
    'spawn/["rat"]/hp#1': 11,
    "spawn/[Tier.LOW]/[1]/hp": 12,
    "spawn/bonus": 13,
    'spawn/["a/b"]/hp': 14,
    "spawn/return#1": 100,
}


@pytest.mark.parametrize("text", [SCRIPT, "\ufeff" + SCRIPT.replace("\n", "\r\n")])
@pytest.mark.parametrize("path", NUMBERS)
def test_a_number_reads_and_only_it_is_written(game, tmp_path, text, path):
    project, old = game(text), NUMBERS[path]
    assert repr(project.value(f"a.gd::{path}")) == repr(old)
    edited = project.edited({f"a.gd::{path}": old * -3})
    assert edited.value(f"a.gd::{path}") == old * -3
    others = {other: value for other, value in NUMBERS.items() if value != old}
    assert {other: edited.value(f"a.gd::{other}") for other in others} == others
    edited.edited({f"a.gd::{path}": old}).write()
    assert (tmp_path / "a.gd").read_bytes().replace(b"31", b"0x1F") == text.encode()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("spawn/hp", r"names 5 expressions(.|\n)*spawn/hp~1 \(line 20\), spawn/hp~2 \(line 22\)"),
        ("spawn/growht", "Did you mean 'growth'"),
        ("spawn/growth#4", "#1 is 1.0, #2 is 0.1, #3 is 0.02"),
        ("spawn/growth#0", "has no #0"),
        ("spawn/growth", "computed from level.id, wave"),
        ("spawn", "it is a function"),
        ("TOWER", "Did you mean 'TOWERS'"),
    ],
)
def test_a_wrong_address_says_what_is_there(game, path, message):
    with pytest.raises(BalanceLabError, match=message):
        game(SCRIPT).value(f"a.gd::{path}")


@pytest.mark.parametrize("path", ["TICK", "Tier.HIGH", "dps", "spawn/growth"])
def test_a_computed_value_is_not_written(game, path):
    with pytest.raises(BalanceLabError):
        game(SCRIPT).edited({f"a.gd::{path}": 7})


def test_text_stays_text(game):
    text = 'it\'s "x"\n\\ \u00e9'
    assert game(SCRIPT).edited({"a.gd::TOWERS[3]": text}).value("a.gd::TOWERS[3]") == text


def test_candidates_have_addresses_that_read(game, tmp_path):
    project = game(
        SCRIPT + "func noise():\n\ti += 1\n\tlabel.text = 'HP %d' % 5\n\tx = y[2]\n\tscale.x = 3\n"
    )
    candidates = candidate_formulas(Project(tmp_path).lookup.loader.script("res://a.gd"))
    paths = [candidate.address.partition("::")[2] for candidate in candidates]
    assert {"spawn/growth", "spawn/[rat]/hp", "Shot.fly/return", "dps.get/return"} <= set(paths)
    assert not [path for path in paths if path.startswith("noise")]
    for candidate in candidates:
        for n, number in enumerate(candidate.numbers, 1):
            assert project.value(f"{candidate.address}#{n}") == number
