"""One file under the names that Windows and macOS allow it."""

import unicodedata

import pytest

from balance_lab import BalanceLabError, open_lab
from balance_lab.gamedata.folder import Folder
from balance_lab.gamedata.project import Project
from tests.formulas.support import resource

TYPED = "\u00e9lan"
STORED = unicodedata.normalize("NFD", TYPED)


@pytest.fixture
def root(write_files):
    return write_files(
        {
            "balance_lab.toml": f"[catalog.units]\nfrom = 'data\\{TYPED[0]}*.tres'\n",
            "game/project.godot": "",
            "game/unit.gd": "extends Resource\n@export var hp := 1\n@export var pet: Resource\n",
            f"game/data/{STORED}.tres": resource("unit.gd", "hp = 2"),
            "game/rat.tres": resource("unit.gd", "hp = 3"),
            "game/witch.tres": resource("unit.gd", 'pet = Resource("res://RAT.tres")'),
        }
    )


@pytest.mark.parametrize(
    "file", [f"data/{TYPED}.tres", f".\\Data\\{TYPED.upper()}.tres", f"game/data/{STORED}.tres"]
)
def test_a_what_if_reaches_the_file_however_it_is_named(root, monkeypatch, file):
    monkeypatch.chdir(root)
    rows = open_lab(root, overrides=[f"{file}::hp=9"]).data.catalogs["units"]
    assert rows[TYPED].children["hp"].value == 9


def test_a_reference_in_another_case_is_the_same_file_where_case_does_not_count(root, monkeypatch):
    monkeypatch.setattr(Folder, "on_disk", lambda self, path: self.root / path[6:].lower())
    edited = Project(root / "game").edited({"rat.tres::hp": 7})
    assert edited.value("witch.tres::pet.hp") == 7


@pytest.mark.parametrize("path", [r"data\items.csv", r"data\towers\new.csv", r"data\units.csv"])
def test_a_backslash_that_toml_takes_for_an_escape_is_named(root, path):
    (root / "balance_lab.toml").write_text(f'[catalog.units]\nfrom = "{path}"\n')
    with pytest.raises(BalanceLabError, match="forward slashes"):
        open_lab(root)


def test_an_accent_typed_apart_from_its_letter(root):
    (root / "game/d.json").write_text(f'{{"{TYPED}": {{"hp": 4}}}}', "utf-8")
    plan = f'[catalog.levels]\nfrom = "d.json"\n[loadout.first]\nlevels = ["{STORED}"]\n'
    (root / "balance_lab.toml").write_text(plan, "utf-8")
    lab = open_lab(root)
    assert {cell.loadout_id for cell in lab.plan.cells(lab.data)} == {"first"}
    assert lab.project.value(f"d.json::{STORED}.hp") == 4
