import subprocess
import sys

import pytest

import balance_lab as package
from tests.cli.running import balance_lab
from tests.reading.game import FILES, resource


@pytest.fixture
def root(write_files):
    extra = {
        "look.gd": "extends Control\nconst FADE_TIME := 0.3\n@export var font_size := 12\n",
        "broken.tres": resource("unit.gd", "hp = +1"),
        "stale.tres": resource("unit.gd", "health = 70\n# note\nhp = 3"),
        "Boss.cs": "class {",
        "addons/tool/tool.gd": "const COST := 1\n",
        "other.tres": FILES["level.tres"],
    }
    return write_files({f"game/{name}": text for name, text in (FILES | extra).items()}) / "game"


def document(root, *arguments):
    ran = balance_lab("--json", "--project", root, *arguments)
    assert ran.code == 0, ran.err
    return ran.document


def by_address(result):
    return {value["address"].removeprefix("res://"): value for value in result["values"]}


def test_a_survey_finds_the_numbers_and_leaves_out_the_noise(root):
    result = document(root, "inspect")
    values = by_address(result)
    assert values["rat.tres::hp"]["origin"] == "script_default"
    assert values["soldier.tscn::Timer:wait_time"]["value"] == 0.4
    assert values["rules.gd::BOSS"]["value"] == 480
    assert values["trap.tscn::code::BASE"]["line"] == 7
    assert not [address for address in values if address.startswith(("look.gd", "addons"))]
    tables = result["catalogs"]
    assert list(tables["res://unit.gd"]) == ["bat.tres", "rat.tres", "stale.tres", "wolf.tres"]
    assert list(tables["res://rules.gd::TOWERS"]) == ["gatling", "laser"]
    assert {"res://items.csv", "res://waves.json::waves"} < set(tables)
    assert "res://rules.gd::damage/raw" in [formula["address"] for formula in result["formulas"]]
    assert {
        "resource": "res://wolf.tres",
        "users": ["res://level.tres", "res://other.tres"],
    } in result["shared"]
    problems = [(one["file"], one["line"], one["message"][:20]) for one in result["problems"]]
    assert problems == [
        ("res://Boss.cs", 1, "expected C# that can"),
        ("res://broken.tres", 7, "expected a value, fo"),
        ("res://stale.tres", 8, "Godot takes this tex"),
        ("res://stale.tres", 7, "Godot ignores health"),
    ]


def test_every_address_that_is_printed_is_accepted(root):
    project = package.open_project(root)
    named = document(root, "inspect", "level.tres", "squad.tscn", "rules.gd", "waves.json")
    assert "level.tres::curve@0.25" in by_address(named)
    assert by_address(named)["rules.gd::damage/raw#1"]["value"] == 2
    for value in named["values"] + document(root, "inspect")["values"]:
        assert project.value(value["address"]) == value["value"]


def test_narrowing_and_the_terminal_views(root):
    assert list(by_address(document(root, "inspect", "addons"))) == ["addons/tool/tool.gd::COST"]
    assert list(document(root, "inspect", "Timer")["catalogs"]) == ["Timer"]
    assert list(by_address(document(root, "inspect", f"{root}/wolf.tres::hp"))) == ["wolf.tres::hp"]
    survey = balance_lab("inspect", "--project", root).out
    assert "gatling" in survey
    assert "expected C# that can be parsed" in survey
    listed = balance_lab("inspect", "rat.tres::kind", "--project", root).out
    assert listed.split() == [
        "res://rat.tres::kind",
        "0",
        "(MELEE)",
        "unit.gd:9",
        "script",
        "default",
    ]
    assert balance_lab("inspect", "broken.tres", "--project", root).code == 2


def test_with_a_plan_each_fallback_is_marked(root):
    plan = '[catalog.units]\nfrom = ["rat.tres", "wolf.tres"]\nfallbacks = { armor = 2 }\n'
    (root / "balance_lab.toml").write_text(plan)
    result = document(root, "inspect", "--set", "wolf.tres::hp=23")
    assert by_address(result)["wolf.tres::hp"]["value"] == 23
    assert result["defaults_used"]
    lines = balance_lab("inspect", "--project", root).out.splitlines()
    [marked] = [line for line in lines if line.endswith("(default!)")]
    assert marked.split()[:2] == ["units.armor", "2"]
    assert lines[lines.index(marked) - 1].startswith("fields that no row has")
    assert ["hp", "22", "wolf.tres:10"] in [line.split() for line in lines]


def test_rows_that_lack_a_field_share_one_line(root):
    (root / "cards.gd").write_text("const ALL = {hit = {damage = 6}, duck = {}, hide = {}}\n")
    plan = '[catalog.cards]\nfrom = "cards.gd::ALL"\nfallbacks = { damage = 0, cots = 1 }\n'
    (root / "balance_lab.toml").write_text(plan)
    assert len(document(root, "inspect")["defaults_used"]) == 5
    lines = balance_lab("inspect", "--project", root).out.splitlines()
    marked = {lines[n - 1][:20]: line for n, line in enumerate(lines) if line.endswith("!)")}
    assert list(marked) == ["fields that some row", "fields that no row h"]
    some, none = marked.values()
    assert some.startswith("  cards.damage") and "in 2 rows (duck, hide)" in some
    assert none.startswith("  cards.cots") and "in 3 rows" in none


def test_a_survey_imports_nothing_heavy(root):
    code = (
        "import sys; from balance_lab.cli.program import run;"
        "sys.exit(run(['inspect', '--project', sys.argv[1]])"
        " or ' '.join({'numpy', 'jsonschema'} & sys.modules.keys()) or 0)"
    )
    ran = subprocess.run([sys.executable, "-c", code, root], capture_output=True, check=False)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.slow
def test_inspect_imports_no_numba_even_with_a_model(repository):
    code = (
        "import sys; from balance_lab.cli.program import run;"
        "sys.exit(run(['inspect']) or 'numba' in sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=repository, capture_output=True, check=False
    )
    assert ran.returncode == 0, ran.stderr
    assert b"hp_scale" in ran.stdout


def test_set_writes_all_or_nothing(root):
    ran = balance_lab("set", "wolf.tres::hp=30", "rat.tres::hp=0", "--project", root)
    assert ran.code == 2
    assert package.open_project(root).value("wolf.tres::hp") == 22
    result = document(root, "set", "wolf.tres::hp=30", "rat.tres::title=a=b")
    assert [(edit["old"], edit["new"]) for edit in result["edits"]] == [(22, 30), ("Unit", "a=b")]
    assert package.open_project(root).value("wolf.tres::hp") == 30
    assert "shared resource" in balance_lab("set", "wolf.tres::hp=31", "--project", root).out


def test_an_exported_sheet_imports_as_no_change_and_each_row_can_be_set(root):
    sheet = root.parent / "sheet.csv"
    count = document(root, "params", "export", sheet)["rows"]
    rows = sheet.read_text(encoding="utf-8-sig").splitlines()
    assert (rows[0], len(rows)) == ("address,value", count + 1)
    assert "res://rat.tres::push.x,0.1" in rows
    assert not [row for row in rows if "BOSS" in row]
    assert document(root, "params", "import", sheet)["edits"] == []
    assert balance_lab("params", "export", root / "items.csv", "--project", root).code == 2


@pytest.mark.parametrize(
    "text",
    [
        "address,value\nwolf.tres::speed,2.5\nrules.gd::BASE,1200\nrat.tres::flying,true\n",
        "\ufeffMy game;\r\n;\r\nAddress;Value\r\nwolf.tres::speed;2,5\r\n;\r\n"
        "rules.gd::BASE;1.200\r\nrat.tres::flying;WAHR\r\n",
        'note,value,address\nx,"2,5",wolf.tres::speed\n,1 200,rules.gd::BASE\n'
        ",TRUE,rat.tres::flying",
        "wolf.tres::speed\t2.50\nrules.gd::BASE\t1,200\nrat.tres::flying\tTrue\n",
        "sep=;\naddress;value\n# fast\nwolf.tres::speed;2,5\n"
        "rules.gd::BASE;1,20E+03\nrat.tres::flying;true",
    ],
)
def test_a_sheet_means_the_same_however_it_was_saved(root, text):
    sheet = root.parent / "sheet.csv"
    sheet.write_bytes(text.encode())
    result = document(root, "params", "import", sheet)
    assert [edit["new"] for edit in result["edits"]] == [2.5, 1200, True]
    assert package.open_project(root).value("rules.gd::BASE") == 40
    assert document(root, "params", "import", sheet, "--write")["written"]
    assert package.open_project(root).value("rules.gd::BOSS") == 14400


def test_what_a_spreadsheet_rounded_is_no_edit(root):
    (root / "long.gd").write_text("const THIRD = 0.333333333333\nconst BIG = 123456789012345\n")
    sheet = root.parent / "sheet.csv"
    sheet.write_text("address,value\nlong.gd::THIRD,0.333333333\nlong.gd::BIG,1.23457E+14\n")
    assert document(root, "params", "import", sheet)["edits"] == []


def test_every_bad_row_is_reported_and_nothing_is_written(root):
    rows = {
        "wolf.tres::hp;30": None,
        "wolf.tres::hpp;3": "Did you mean 'hp'?",
        "wolf.tres::speed;1,234": "may mean 1234 or 1.234",
        "rat.tres::speed;01. Mai": "no dates",
        "rat.tres::hp;900": "at most 500",
        "bat.tres::hp;": "has no value",
        "rules.gd::BOSS;1": "computed",
        "wolf.tres::hp;31": "line 2 gives",
        "bat.tres::speed;1;5": "more cells",
    }
    sheet = root.parent / "sheet.csv"
    sheet.write_text("\n".join(["address;value", *rows]))
    ran = balance_lab("params", "import", sheet, "--write", "--project", root)
    assert ran.code == 2
    reports = ran.err.split("\n  line ")[1:]
    for report, (line, cause) in zip(reports, list(enumerate(rows.values(), 2))[1:], strict=True):
        assert report.startswith(f"{line}: ")
        assert cause in report
    assert package.open_project(root).value("wolf.tres::hp") == 22


def test_the_python_interface(root):
    project = package.open_project(root)
    assert project.formula("rules.gd::damage")(12, 3) == 21
    assert project.formula("wolf.tres::health_at")(2) == 44
    formula = project.formula("rules.gd::damage")
    assert formula.arguments == ("attack", "armor")
    for thing, names in ((project, ["formula", "value"]), (formula, ["arguments", "seeded"])):
        assert [name for name in dir(thing) if name[0] != "_"] == names


def test_a_survey_blames_the_file_at_the_end_of_a_chain_and_an_unread_one_once(root):
    needs = '[ext_resource type="Resource" path="res://{}" id="1"]\n'
    link = f'[gd_resource type="Resource" format=3]\n{needs}[resource]\n'
    (root / "a.tres").write_text(link.format("b.tres") + 'metadata/next = ExtResource("1")\n')
    (root / "b.tres").write_text(link.format("broken.tres") + 'metadata/next = ExtResource("1")\n')
    boss = '[node name="Boss" type="Node"]\nscript = ExtResource("1")\n'
    (root / "c.tscn").write_text("[gd_scene format=3]\n" + needs.format("Boss.cs") + boss)
    problems = {one["file"]: one["message"] for one in document(root, "inspect")["problems"]}
    cause = f"{problems['res://broken.tres']} (line 7)"
    assert problems["res://a.tres"] == f"it needs res://b.tres, which does not load: {cause}"
    assert "res://Boss.cs" in problems and "res://c.tscn" not in problems
