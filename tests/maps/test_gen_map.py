import json
import shutil
from xml.etree import ElementTree

import pytest

from balance_lab import gate, generate_map, open_lab, report
from balance_lab.bundled import maps_addon_files
from tests.cli.running import balance_lab
from tests.maps.checking import grid_of, measures
from tests.maps.test_generators import KINDS

SAME = ("attempt", "walkable", "start", "exits", "areas", "items", "enemies")


@pytest.fixture
def bare(write_files):
    """Its autoload is missing, so it could not be played."""
    return write_files({"project.godot": 'config_version=5\n[autoload]\nGone="*res://gone.gd"\n'})


def test_the_tool_makes_the_games_maps_in_any_project(ask, bare):
    theirs = ask(*(("maps", kind, {}, ["mossy stair"]) for kind in KINDS))
    with open_lab(bare) as lab:
        for kind, (expected,) in zip(KINDS, theirs, strict=True):
            made = generate_map(lab, kind, "mossy stair")
            assert [made[key] for key in SAME] == [expected[key] for key in SAME]
    assert [file.name for file in bare.iterdir()] == ["project.godot"]


def test_it_draws_and_measures_the_map(godot, bare, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    asked = ("gen-map", "cave", "7", "--field", "width=30", "--field", "height=16")
    made = balance_lab("--json", *asked, "--project", bare, "--out", out).document
    ends = tuple(made["start"]), tuple(made["exits"][0])
    assert made["metrics"] == pytest.approx(measures(grid_of(made["walkable"]), *ends, False))
    shown = balance_lab(*asked, "--project", bare).out
    assert sum(row in shown for row in made["tiles"]) >= 14 and "# rock" in shown
    assert ElementTree.parse(out / "map.svg").getroot().get("viewBox") == "0 0 30 16"
    report(out)
    assert '<figure class="tiles">' in (out / "report.html").read_text()


def test_godot_loads_what_it_writes(ask, crawl, tmp_path):
    asked = ("--json", "gen-map", "cave", 'a "b"', "--settings", "floors/cave.tres", "--write")
    made = balance_lab(*asked, "--project", crawl).document
    assert balance_lab(*asked, "--seed-only", "--project", crawl).document["written"]
    assert "never replaced" in balance_lab(*asked, "--project", crawl).out
    saved = shutil.move(crawl / "maps", ask.game / "maps")
    text = (saved / "cave_a_b_.tres").read_text()
    assert "res://floors/cave.tres" in text and len(text) < 500
    (saved / "changed.tres").write_text(text.replace("cave.tres", "cellar.tres"))
    (saved / "later.tres").write_text(text.replace("version = 1", "version = 2"))
    names = ("cave_a_b_.tscn", "cave_a_b_.tres", "changed.tres", "later.tres")
    scene, again, changed, later = ask(*(("saved", f"res://maps/{name}") for name in names))
    assert (scene["walkable"], scene["start"]) == (made["walkable"], made["start"])
    assert scene["marks"][2:] == [one["name"] for one in made["items"] + made["enemies"]]
    assert [again[key] for key in SAME] == [made[key] for key in SAME]
    assert "settings have changed" in changed["error"] and "version is 2" in later["error"]


def test_a_map_that_was_saved_in_the_first_format_is_made_again(ask, repository):
    frozen = repository / "tests/frozen/later_v1/map"
    text = (frozen / "saved.tres").read_text()
    (ask.game / "old.tres").write_text(text)
    (ask.game / "one_exit.tres").write_text(text.replace("exits = 2", "exits = 1"))
    again, changed = ask(("saved", "res://old.tres"), ("saved", "res://one_exit.tres"))
    assert json.loads((frozen / "made.json").read_text()).items() <= again.items()
    assert "settings have changed" in changed["error"]  # though no tile has


def test_a_what_if_reaches_the_settings(godot, crawl):
    with open_lab(crawl, overrides=["floors/cave.tres::width=50"]) as lab:
        assert len(generate_map(lab, "cave", settings="floors/cave.tres")["walkable"][0]) == 50


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("cav", "cave"),
        ("cave --field open_share_min=.85", "open_share_min = 0.85"),
        ("cave --field rooms=3", "cave has no setting 'rooms'"),
        ("cave --field width=30.5", "width must be of type int"),
        ("cave --field width", "NAME=VALUE"),
        ("cave --settings cave.tres", "init --maps"),
        ("cave --seed-only --write", "init --maps"),
        ("cave --seed-only", "Add --write"),
    ],
)
def test_what_cannot_be_made_is_refused(godot, bare, arguments, words):
    ran = balance_lab("gen-map", *arguments.split(), "--project", bare)
    assert ran.code == 2 and words in ran.err


def test_init_adds_the_generators_and_never_replaces_them(bare):
    written = balance_lab("--json", "init", "--maps", "--project", bare).document["written"]
    assert {name: (bare / name).read_bytes() for name in written} == maps_addon_files()
    assert "addons/balance_lab_maps/kinds/wfc.gd" in written
    (bare / written[0]).write_text("# mine")
    assert balance_lab("init", "--maps", "--project", bare).code == 2
    assert (bare / written[0]).read_text() == "# mine"


def test_the_example_is_signed_off(godot, crawl):
    with open_lab(crawl, jobs=1) as lab:
        checks = {one["name"]: one["status"] for one in gate(lab)["checks"]}
    assert [checks[name] for name in ("matrix", "maps", "snapshot", "notices")] == ["passed"] * 4
