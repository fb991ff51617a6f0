"""A what-if that keeps rows must equal the game as it is read after the edit is written."""

import random

import pytest

from balance_lab import BalanceLabError, open_lab
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.project import Project

PLAIN = (
    "extends Resource\n@export var hp := 1\n@export var seen := [0]\n@export var other: Resource\n"
)
SCRIPTS = {
    "plain": PLAIN,
    "setter": PLAIN.removesuffix("\n") + ":\n\tset(v):\n\t\tother = v\n\t\tv.seen[0] += hp\n",
    "copy": PLAIN + '@export var aim: int = preload("res://pot.tres").hp\n',
    "preload": PLAIN + '@export var boss: Resource = preload("res://boss.tres")\n',
}


def resource(script, hp, other=None):
    head = '[gd_resource type="Resource" format=3]\n\n'
    head += f'[ext_resource type="Script" path="res://{script}.gd" id="1"]\n'
    body = f'\n[resource]\nscript = ExtResource("1")\nhp = {hp}\n'
    if other:
        head += f'[ext_resource type="Resource" path="res://{other}.tres" id="2"]\n'
        body += 'other = ExtResource("2")\n'
    return head + body


def game(write_files, kind, others):
    plan = '[catalog.levels]\nfrom = ["rows/*.tres", "boss.tres"]\n'
    files = {"project.godot": "", "balance_lab.toml": plan}
    files |= {f"{name}.gd": SCRIPTS[name] for name in {"plain", kind}}
    files |= {f"{name}.tres": resource("plain", 5) for name in ("pot", "boss")}
    files |= {f"rows/{n}.tres": resource(kind, n, other) for n, other in enumerate(others)}
    return write_files(files)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", SCRIPTS)
def test_every_what_if_is_the_game_as_written(write_files, kind, seed):
    rng = random.Random(seed)
    others = [rng.choice([None, "pot", *[f"rows/{n - 1}"] * (n > 0)]) for n in range(4)]
    root = game(write_files, kind, [*others, "rows/0", "pot"])
    names = ["boss", "pot", *(f"rows/{n}" for n in range(6))]
    with open_lab(root) as lab:
        for name in rng.sample(names, len(names)):
            what_if = lab.what_if({f"{name}.tres::hp": rng.randrange(10, 10**6)})
            texts = {f"res://{name}.tres": what_if.project.text(f"{name}.tres")}
            fresh = extract(Project(root).with_files({}, texts), lab.plan.extraction)
            assert what_if.catalogs == fresh.catalogs, name


@pytest.mark.parametrize(("kind", "is_kept"), [("plain", True), ("setter", False)])
def test_other_rows_are_kept_unless_code_runs(write_files, kind, is_kept):
    with open_lab(game(write_files, kind, [None, "pot"])) as lab:
        games = [lab.what_if({"rows/0.tres::hp": hp}).catalogs["levels"] for hp in (7, 8, 9)]
    assert (games[1]["1"] is games[2]["1"]) == is_kept
    assert [rows["0"].children["hp"].value for rows in games] == [7, 8, 9]


@pytest.mark.parametrize(("kind", "edited"), [("plain", "pot"), ("setter", "spare")])
def test_rows_are_kept_through_an_edit_of_a_shared_or_an_unread_file(write_files, kind, edited):
    root = game(write_files, kind, ["boss", "pot"])
    (root / "spare.tres").write_text(resource("plain", 5), encoding="utf-8")
    with open_lab(root) as lab:
        games = [lab.what_if({f"{edited}.tres::hp": hp}).catalogs["levels"] for hp in (7, 8, 9)]
    assert games[1]["0"] is games[2]["0"]
    if edited == "pot":
        assert [rows["1"].children["other"].children["hp"].value for rows in games] == [7, 8, 9]


def test_any_numbers_of_the_reference_game_read_as_written(repository):
    rng = random.Random(1)
    with open_lab(repository) as lab:
        numbers = [one for one in lab.data.values() if type(one.value) in (int, float)]
        checked = 0
        for _ in range(20):
            chosen = rng.sample(numbers, rng.randint(1, 3))
            try:
                what_if = lab.what_if({one.address: one.value + 1 for one in chosen})
            except BalanceLabError:  # past a limit of the game's
                continue
            texts = {
                f"res://{n}": text.decode() for n, text in what_if.project.patched_files.items()
            }
            fresh = extract(lab.project.with_files({}, texts), lab.plan.extraction)
            assert (what_if.catalogs, what_if.hash) == (fresh.catalogs, fresh.hash), chosen
            checked += 1
    assert checked > 10
