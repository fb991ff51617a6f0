import json
import math

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import leaves
from tests.reading.engine import identical

CAUSES = {
    "layout_bom": "byte order mark",
    "layout_merge_conflict": "merge conflict",
    "refs_cycle_between_files": "cycle",
    "refs_missing_file": "deleted.tres, which is missing",
}


@pytest.fixture
def golden(repository):
    root = repository / "golden/conformance/resources"
    expected = json.loads((root / "expected.json").read_bytes())
    return Project(root), expected.pop("refused"), expected


def test_every_value_is_the_engines(golden):
    project, _, expected = golden
    for file, values in expected.items():
        for path, wanted in values.items():
            found = project.read(f"{file}::{path}")
            assert found.address == f"{file}::{path}"
            if isinstance(found.value, float) and not math.isfinite(found.value):
                assert repr(found.value) == wanted
            else:
                assert identical(found.value, wanted), found


def test_a_tree_lists_what_the_engine_lists(golden):
    project, _, expected = golden
    built_in = ("_data", "_limits", "position", "wait_time")
    for file, values in expected.items():
        listed = {value.address.partition("::")[2] for value in leaves(project.tree(file))}
        extra = listed - set(values)
        assert all(any(name in path for name in built_in) for path in extra), (file, extra)
        assert all("@" in path for path in set(values) - listed)


def test_what_the_engine_refuses_is_refused_with_its_cause(golden):
    project, refused, _ = golden
    assert len(refused) == len(CAUSES)
    for name, cause in CAUSES.items():
        assert f"res://cases/{name}.tres" in refused
        with pytest.raises(BalanceLabError, match=cause):
            project.tree(f"cases/{name}.tres")


@pytest.mark.parametrize(
    ("address", "origin", "file", "line"),
    [
        ("defaults_some_omitted.tres::speed", "file", "cases/defaults_some_omitted.tres", 8),
        ("defaults_some_omitted.tres::hp", "script_default", "scripts/unit.gd", 6),
        ("inherit_init_override.tres::hp", "script_default", "scripts/brute.gd", 7),
        ("defaults_annotations.tres::bonuses[1]", "script_default", "scripts/annotated.gd", 19),
        ("dictionaries.tres::drops.gold", "file", "cases/dictionaries.tres", 9),
        ("refs_nested_external.tres::waves[0].enemy.hp", "file", "data/wolf.tres", 8),
        ("scene_inherited.tscn::.:hp", "inherited", "data/soldier.tscn", 8),
        (
            "scene_embedded_script.tscn::.:damage",
            "script_default",
            "cases/scene_embedded_script.tscn",
            7,
        ),
    ],
)
def test_a_value_knows_where_it_is_written(golden, address, origin, file, line):
    found = golden[0].read(f"cases/{address}")
    assert (found.origin, found.file, found.line) == (origin, f"res://{file}", line)
