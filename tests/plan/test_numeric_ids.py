"""Ids that look like numbers stay the text that the game wrote."""

import csv
import json

import pytest

import balance_lab
from balance_lab import BalanceLabError
from tests.cli.running import balance_lab as command
from tests.reading.game import resource

IDS = ["01", "1", "1.1", "1.10", "1e3", "007", "2.0", "TRUE", "12345678901234567890"]
MODEL = """from balance_lab.model import Data, Model, Run, Stream, Table, given, kernel, metric, tag

class Foe(Data):
    hp: int

class Level(Data):
    gold: int
    foe: Foe

class Game(Data):
    levels: Table[Level]
    foes: Table[Foe]

class Fight(Run):
    level: Level = given()
    ally: Foe | None = given(None)
    dice: Stream
    roll: float = metric()
    gold: int = metric()
    hp: int = metric()
    met: Foe | None = tag()

@kernel
def start(game, run):
    pass

@kernel
def step(game, run):
    run.roll = run.dice.randf()
    run.gold = run.level.gold
    run.hp = run.level.foe.hp
    run.met = run.level.foe
    if run.ally is not None:
        run.hp = run.ally.hp
    run.finish(True)

MODEL = Model(Game, Fight, start=start, step=step)
"""
PLAN = """[runner]
model = "fight.py"
[catalog.levels]
from = "levels.csv"
[catalog.foes]
from = "foes.csv"
[matrix]
styles = ["casual"]
inputs = ["mouse"]
"""
GAME = {
    "project.godot": "",
    "fight.py": MODEL,
    "balance_lab.toml": PLAN,
    "levels.csv": "id,gold,foe\n" + "".join(f"{id},{n},{id}\n" for n, id in enumerate(IDS)),
    "foes.csv": "id,hp\n" + "".join(f"{id},{n + 10}\n" for n, id in enumerate(IDS)),
}


def ids_of(write_files, source, files):
    plan = f"[catalog.rows]\nfrom = '{source}'\n"
    root = write_files({"project.godot": "", "balance_lab.toml": plan, **files})
    return list(balance_lab.open_lab(root).data.catalogs["rows"])


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("a.csv", {"a.csv": GAME["foes.csv"]}),
        ("a.csv", {"a.csv": GAME["foes.csv"].replace("id,", "stage,")}),
        ("a.tsv", {"a.tsv": "hp\tid\n" + "".join(f"5\t{id}\n" for id in IDS)}),
        ("a.json", {"a.json": json.dumps({id: {"hp": 1} for id in IDS})}),
        ("a.json", {"a.json": json.dumps([{"id": id} for id in IDS])}),
        ("*.tres", {"a.gd": "extends Resource", **{f"{id}.tres": resource("a.gd") for id in IDS}}),
    ],
)
def test_ids_are_read_as_they_are_written(write_files, source, files):
    assert sorted(ids_of(write_files, source, files)) == sorted(IDS)


def test_an_id_that_the_game_holds_as_a_number_is_that_number(write_files):
    assert ids_of(write_files, "a.json", {"a.json": '[{"id": 3}, {"id": 1.50}]'}) == ["3", "1.5"]


def test_an_id_with_a_decimal_comma_is_text(write_files):
    table = "id;hp\n1,1;3\n1,10;4\n1.200;5\n"
    assert ids_of(write_files, "a.csv", {"a.csv": table}) == ["1,1", "1,10", "1.200"]


def test_each_id_addresses_its_own_row(write_files):
    project = balance_lab.open_project(write_files(GAME))
    assert [project.value(f"levels.csv::{id}.gold") for id in IDS] == list(range(len(IDS)))


def test_ids_reach_the_model_and_the_saved_tables(write_files):
    root = write_files(GAME)
    out = root / "out"
    ran = command("simulate", "--runs", 2, "--out", out, "--save-runs", "--project", root)
    assert ran.code == 0, ran.err
    columns = "session_id, metric_gold, metric_hp, tag_met, min(metric_roll)"
    sql = f"SELECT {columns} FROM simulate_runs GROUP BY ALL"
    rows = {id: rest for id, *rest in balance_lab.query(out, sql)["rows"]}
    assert {id: row[:3] for id, row in rows.items()} == {
        id: [n, n + 10, id] for n, id in enumerate(IDS)
    }
    assert len({row[3] for row in rows.values()}) == len(IDS)  # each has seeds of its own
    with (out / "simulate_cells.csv").open(newline="") as table:
        assert [row["session_id"] for row in csv.DictReader(table)] == IDS
    ran = command("--json", "simulate", "--runs", 2, "--level", "1.10", "--project", root)
    assert [cell["session_id"] for cell in ran.document["cells"]] == ["1.10"]


def test_a_number_names_a_row_only_where_one_id_spells_it(write_files):
    def hp_with(ally):
        plan = f"{PLAN}[loadout.default]\ninputs = {{ ally = {ally} }}\n"
        lab = balance_lab.open_lab(write_files(GAME | {"balance_lab.toml": plan}))
        [cell] = balance_lab.simulate(lab, runs=2, levels=["01"])["cells"]
        return IDS[round(cell["metrics"]["hp"]["mean"]) - 10]

    assert [hp_with(ally) for ally in ('"1.10"', "7", "1")] == ["1.10", "007", "1"]
    with pytest.raises(BalanceLabError, match=r"may be the id '1\.1' or '1\.10'"):
        hp_with("1.10")


def test_a_plan_must_quote_an_id_with_a_point(write_files):
    root = write_files(GAME | {"balance_lab.toml": PLAN + "levels = [1.10]\n"})
    assert 'An id is text, as in "1.10"' in command("simulate", "--project", root).err


def test_the_hash_sees_a_spelling_only_where_it_names_another_row(write_files):
    def hash_with(row):
        root = write_files(GAME | {"levels.csv": f"id,gold,foe\n{row}\n"})
        return balance_lab.open_lab(root).data.hash

    assert hash_with("a,0.5,1.1") == hash_with("a,0.50,1.1") != hash_with("a,0.5,1.10")


def test_a_saved_table_keeps_its_ids_without_its_json(write_files):
    root = write_files({"cells.csv": "session_id,n\n1.1,5\n1.10,6\n", "other.csv": "n\n7\n"})
    sql = "SELECT session_id, cells.n + other.n FROM cells, other ORDER BY 2"
    assert balance_lab.query(root, sql)["rows"] == [["1.1", 12], ["1.10", 13]]


def test_an_edit_does_not_drop_the_zeros_of_an_id(write_files):
    ran = command("set", "levels.csv::01.foe=007", "--project", write_files(GAME))
    assert "007 would be written as 7" in ran.err
