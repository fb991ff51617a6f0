import csv
import io
import json
import random

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.new_rows import NewRow, add_rows
from balance_lab.gamedata.project import Project
from tests.reading.engine import ask

UNIT = "extends Resource\n@export var hp := 1\n@export var rows: Array\n@export var gun: Resource\n"
HEAD = '[gd_resource type="Resource" format=3]\n\n'
HEAD += '[ext_resource type="Script" path="res://u.gd" id="1"]\n'
SCRIPT = 'script = ExtResource("1")\n'
LIST = (
    f'{HEAD}\n[sub_resource type="Resource" id="a"]\n{SCRIPT}hp = 3\n\n'
    f'[resource]\n{SCRIPT}rows = [SubResource("a")]\n'
)
GUN = '[ext_resource type="Resource" path="res://gun.tres" id="2"]\n'
GAME = {
    "project.godot": "config_version=5\n",
    "u.gd": UNIT,
    "list.tres": LIST,
    "gun.tres": f"{HEAD}\n[resource]\n{SCRIPT}hp = 2\n",
    "rat.tres": f'{HEAD}{GUN}\n[resource]\n{SCRIPT}gun = ExtResource("2")\n',
}
LAYOUTS = [
    ("t.json::a", '{"a": {"hp": 1}}', '{"a": {"hp": 1}, "b": {"hp": 9}}'),
    (
        "t.json::a",
        '{\r\n  "a": {\r\n    "hp": 1\r\n  }\r\n}',
        '{\r\n  "a": {\r\n    "hp": 1\r\n  },\r\n  "b": {\r\n    "hp": 9\r\n  }\r\n}',
    ),
    (
        "t.gd::T.a",
        "const T = {\n\ta = {hp = 1},\n\tz = {hp = 2}, # last\n}\n",
        "const T = {\n\ta = {hp = 1},\n\tz = {hp = 2}, # last\n\tb = {hp = 9},\n}\n",
    ),
    (
        "t.gd::In.T.a",
        'class In:\n\tconst T = {\n\t\t&"a": {"hp": 1} # one\n\t}\n',
        'class In:\n\tconst T = {\n\t\t&"a": {"hp": 1}, # one\n\t\t&"b": {"hp": 9}\n\t}\n',
    ),
    ("t.csv::a", 'n;hp\r\n"a";"1"\r\n# end\r\n', 'n;hp\r\n"a";"1"\r\n"b";"9"\r\n# end\r\n'),
    ("t.tsv::a", "n\thp\na\t1", "n\thp\na\t1\nb\t9"),
]


@pytest.mark.parametrize(("template", "before", "after"), LAYOUTS)
def test_a_row_is_added_in_its_tables_layout(write_files, template, before, after):
    name = template.partition("::")[0]
    root = write_files({name: before})
    project, addresses = add_rows(Project(root), [NewRow(template, "b", {"hp": 9})])
    assert (
        addresses == [f"res://{template[:-1]}b"] and (root / name).read_bytes() == before.encode()
    )
    project.write()
    assert (root / name).read_bytes() == after.encode()


def test_godot_reads_the_new_rows_and_the_old_ones(write_files, godot):
    root = write_files(GAME | {"t.gd": LAYOUTS[2][1]})
    rows = [
        NewRow("list.tres::rows[0]", "1", {"hp": 7}),
        NewRow("list.tres::rows[0]", "2", {"hp": 8}),
        NewRow("t.gd::T.z", "b", {"hp": 9}),
        NewRow("rat.tres", "cat", {"hp": 5}),
    ]
    add_rows(Project(root), rows)[0].write()
    expected = {f"res://list.tres::rows[{at}].hp": hp for at, hp in enumerate((3, 7, 8))}
    expected |= {"res://t.gd::T.b.hp": 9, "res://t.gd::T.z.hp": 2, "res://rat.tres::hp": 1}
    expected |= {"res://cat.tres::hp": 5, "res://cat.tres::gun.hp": 2}
    assert ask(godot, root, list(expected)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_other_readers_find_the_old_rows_and_then_the_new(write_files, seed):
    rng = random.Random(seed)
    ids = rng.sample(["a", "007", "1.10", 'x "y"', "p,q", "é; #", "[0]", "a.b"], 5)
    rows = [{"id": one, "hp": rng.randrange(99), "note": f"n,{rng.random()}"} for one in ids]
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, rows[0], quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
    writer.writeheader()
    writer.writerows(rows[:2])
    text = json.dumps(rows[:2], indent=rng.choice([None, 0, 2, "\t"]))
    root = write_files({"t.csv": sheet.getvalue(), "t.json": text})
    project = Project(root)
    new = [
        NewRow(template.address, row["id"], {"hp": row["hp"], "note": row["note"]}, "id")
        for row in rows[2:]
        for file in ("t.csv", "t.json")
        for template in [rng.choice(list(project.tree(file).children.values()))]
    ]
    add_rows(project, new)[0].write()
    assert json.loads((root / "t.json").read_text()) == rows
    read = csv.DictReader(io.StringIO((root / "t.csv").read_text()))
    assert list(read) == [row | {"hp": str(row["hp"])} for row in rows]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (NewRow("rat.tres", "cat", {"gun.hp": 5}), "would change res://rat.tres::gun.hp as well"),
        (NewRow("rat.tres", "GUN"), "never replaced"),
        (NewRow("t.gd::T.a", "z"), "already has a row 'z'"),
        (NewRow("t.gd::T.a", "b c"), "names in code"),
        (NewRow("t.gd::U.a", "b"), "not written out row by row"),
        (NewRow("list.tres::rows[0]", "b"), "the new one is 1"),
        (NewRow("t.json::[0]", "07", id_field="id"), "read the id '07' as '7'"),
        (NewRow("t.gd::T.a.hp", "b"), "not a row"),
    ],
)
def test_what_cannot_be_added_is_refused(write_files, row, words):
    files = {"t.gd": LAYOUTS[2][1] + "const U = T\n", "t.json": '[{"id": 1}]'}
    with pytest.raises(BalanceLabError, match=words):
        add_rows(Project(write_files(GAME | files)), [row])


def test_a_file_that_appears_meanwhile_is_not_replaced(write_files):
    root = write_files(GAME)
    project, _ = add_rows(Project(root), [NewRow("rat.tres", "cat")])
    (root / "cat.tres").write_text("mine")
    with pytest.raises(BalanceLabError, match="already exists"):
        project.write()
    assert (root / "cat.tres").read_text() == "mine"
