import itertools

import pytest

import balance_lab
from tests.reading.fuzzing import fuzz
from tests.reading.game import FILES, external, scene


def test_a_damaged_file_gives_values_or_a_clean_error(tmp_path):
    passed = fuzz(tmp_path, range(100))
    assert 30 < passed["inspect"] < 95
    assert min(passed["set_values"], passed["import_params"]) > 10


def with_node(write_files, heading):
    body = f'[node name="Top" instance=ExtResource("b")]\n[node {heading}]\n'
    text = scene(body, external("soldier.tscn", "b"))
    return balance_lab.open_lab(write_files(FILES | {"odd.tscn": text}))


@pytest.mark.parametrize("name", ["a/b", "/a", "res://a", "."])
def test_a_node_whose_name_is_a_path_is_refused(write_files, name):
    lab = with_node(write_files, f'name="{name}" type="Timer" parent="Timer"')
    with pytest.raises(balance_lab.BalanceLabError, match=r"odd\.tscn:6: no path can lead"):
        balance_lab.inspect(lab, "odd.tscn")


def test_a_node_with_an_odd_parent_leaves_the_others_readable(write_files):
    parents = ["", "/", "/root/a", "..", "../a", "Timer/..", "a//b"]
    for parent, kind in itertools.product(parents, ['type="Timer"', ""]):
        lab = with_node(write_files, f'name="Odd" {kind} parent="{parent}"')
        values = balance_lab.inspect(lab, "odd.tscn")["values"]
        assert {one["address"]: one["value"] for one in values}["res://odd.tscn::.:hp"] == 30
