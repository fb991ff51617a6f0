"""Values and edits that look plain and are not."""

import pytest

from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from tests.formulas.support import resource

UNIT = """extends Resource
@export var hp := 10
@export var max_hp := 20:
\tset(value):
\t\tmax_hp = value
\t\thp = value
@export_range(10, 180, 1, "radians_as_degrees") var cone := 1.0
@export var push := Vector2(1, 2)
static var difficulty := 1
func spawn():
\tvar scale := difficulty
\tvar health := 100 * scale
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "unit.gd").write_text(UNIT)
    (tmp_path / "a.tres").write_text(resource("unit.gd", "hp = 3\nmetadata/tier = 1"))
    (tmp_path / "comma.csv").write_text("id;hp;speed\nrat;1.200;1,5\nox;1\xa0200;2\n", "utf-8")
    (tmp_path / "point.csv").write_text("id;hp;speed\nrat;1.200;1.5\n")
    return Project(tmp_path)


def test_an_edit_names_what_its_setter_changes(project):
    [edit] = project.edited({"a.tres::max_hp": 30}).edits
    assert "Its setter also changes hp from 3 to 30." in edit.notes
    assert project.edited({"a.tres::metadata/tier": 2}).edits[0].notes == ()


def test_a_range_in_degrees_limits_radians(project):
    assert project.edited({"a.tres::cone": 3.1}).value("a.tres::cone") == 3.1
    for outside in (0.17, 3.2, 90):
        with pytest.raises(BalanceLabError, match="outside its range"):
            project.edited({"a.tres::cone": outside})


def test_a_number_too_large_for_a_vector_is_refused(project):
    with pytest.raises(BalanceLabError, match="would hold inf"):
        project.edited({"a.tres::push.x": 1e40})


def test_a_local_copy_of_a_static_variable_is_an_argument(project):
    assert project.formula("unit.gd::spawn/health")(scale=3) == 300


def test_grouped_digits_in_a_table_are_not_guessed(project):
    assert project.value("point.csv::rat.hp") == 1.2
    for row in ("rat", "ox"):
        assert project.read(f"comma.csv::{row}.hp").origin == "unknown"


HINTED = """extends Resource
@export_custom(PROPERTY_HINT_RANGE, "0, 10,1,suffix:m") var reach := 1
@export_custom(PROPERTY_HINT_RANGE, "1,10,or_greater") var cost := 1
@export_custom(PROPERTY_HINT_ENUM, "Slow,Fast:5") var pace := 0
@export_custom(PROPERTY_HINT_ENUM, "fire,ice") var element := "fire"
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, "fire,ice") var free := "fire"
@export_enum("sword", "bow") var weapon := "bow"
@export_enum("sword", "bow") var drops: Array[String] = ["bow"]
"""


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        ("reach", 10, 11),
        ("cost", 99, 0),
        ("pace", 5, 1),
        ("element", "ice", "acid"),
        ("free", "acid", 1),
        ("weapon", "sword", "Sword"),
        ("drops[0]", "sword", "axe"),
    ],
)
def test_a_value_that_the_inspector_would_not_offer_is_refused(write_files, name, allowed, refused):
    project = Project(write_files({"unit.gd": HINTED, "a.tres": resource("unit.gd", "")}))
    for address in (f"a.tres::{name}", f"unit.gd::{name}"):
        assert project.edited({address: allowed}).value(address) == allowed
        with pytest.raises(BalanceLabError, match="cannot set"):
            project.edited({address: refused})
