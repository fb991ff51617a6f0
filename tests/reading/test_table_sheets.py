"""Sheets with a row for each item, as CSV and as .xlsx: what is exported, and what comes back."""

import csv
import datetime
import io
import json
import random
import zipfile

import openpyxl
import pytest

from balance_lab import open_project
from tests.cli.running import balance_lab
from tests.reading.game import external, resource, scene

FOE = """class_name Foe
extends Resource
enum Kind { BEAST, UNDEAD }
@export var title := "Foe"
@export_range(1, 500) var hp := 10
@export var crit := 0.05
@export var hit := 65.0
@export var flies := false
@export var kind := Kind.BEAST
@export var drops := {"gold": 1}
@export var boss: Resource
"""
WAVES = [{"id": "dawn", "count": 3, "pace": 1.125}, {"id": "dusk", "count": 3, "pace": 0.5}]
GAME = {
    "project.godot": "",
    "foe.gd": FOE,
    "foes/rat.tres": resource("foe.gd", 'title = "=1+1"\nhp = 3\ncrit = 0.10\n'),
    "foes/wolf.tres": resource(
        "foe.gd",
        'title = "007"\nhp = 22\nkind = 1\ndrops = {\n"gold": 4\n}\nboss = ExtResource("r")\n',
        external("foes/rat.tres", "r"),
    ),
    "waves.json": json.dumps(WAVES, indent=1),
    "rules.gd": "const START_GOLD = 50\nconst THIRD = 1.3333333333333333\n"
    "const VAST = 1234567890123456789\n",
}


class Sheet:
    """An exported sheet as lists of cells, edited and saved by other code than the product's."""

    def __init__(self, root, suffix):
        self.root, self.path = root, root.parent / f"sheet{suffix}"
        self.is_csv = suffix == ".csv"
        ran = balance_lab("--project", root, "params", "export", self.path, "--tables")
        assert ran.code == 0, ran.err
        if self.is_csv:
            blocks = self.path.read_text("utf-8-sig").split("\n\n")
            grids = [list(csv.reader(io.StringIO(block))) for block in blocks]
        else:
            grids = [list(map(list, one.values)) for one in openpyxl.load_workbook(self.path)]
        self.grids = {grid[0][0].removesuffix(" (name)"): grid for grid in sorted(grids)}

    def row(self, table, name):
        return next(row for row in self.grids[table] if row[0] == name)

    def get(self, table, name, column):
        return self.row(table, name)[self.grids[table][0].index(column)]

    def put(self, table, name, **cells):
        for column, value in cells.items():
            self.row(table, name)[self.grids[table][0].index(column.replace("__", "."))] = value

    def copy(self, table, old, name, *, with_stamp=False, **cells):
        row = self.row(table, old)
        self.grids[table].append([name, *row[1 : None if with_stamp else -1]])
        self.put(table, name, **cells)

    def save(self, separator=","):
        if self.is_csv:
            with self.path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, delimiter=separator)
                writer.writerows(row for grid in self.grids.values() for row in grid)
            return
        book = openpyxl.Workbook()
        for title, grid in self.grids.items():
            page = book.create_sheet(title)
            for row in grid:
                page.append(row)
            for cell in (cell for row in page for cell in row if cell.data_type == "f"):
                cell.data_type = "s"
        book.save(self.path)

    def run(self, *flags):
        return balance_lab("--json", "--project", self.root, "params", "import", self.path, *flags)

    def imported(self, *flags, separator=","):
        self.save(separator)
        ran = self.run(*flags)
        assert ran.code == 0, ran.err
        return ran.document

    def edits(self, *flags, **options):
        edits = self.imported(*flags, **options)["edits"]
        return {edit["address"].removeprefix("res://"): edit["new"] for edit in edits}

    def refusal(self):
        self.save()
        before = contents(self.root)
        ran = self.run("--write")
        assert (ran.code, contents(self.root)) == (2, before)
        assert "unexpected" not in ran.err
        return ran.err


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_text() for path in files}


def codes(result):
    return [one["code"] for one in result["notices"]]


@pytest.fixture
def root(write_files):
    return write_files({f"game/{name}": text for name, text in GAME.items()}) / "game"


@pytest.fixture(params=[".csv", ".xlsx"])
def sheet(root, request):
    return Sheet(root, request.param)


@pytest.fixture
def text_sheet(root):
    return Sheet(root, ".csv")


def test_a_workbook_has_a_sheet_for_each_catalog_and_cells_of_the_right_type(root):
    sheet = Sheet(root, ".xlsx")
    book = openpyxl.load_workbook(sheet.path)
    assert sorted(book.sheetnames) == ["Foe", "other values", "waves.json"]
    assert [row[:-1] for row in sheet.grids["Foe"]] == [
        ["Foe (name)", "title", "hp", "crit", "hit", "flies", "kind", "drops.gold", "boss"],
        ["rat", "=1+1", 3, 0.1, 65, False, "BEAST", 1, None],
        ["wolf", "007", 22, 0.05, 65, False, "UNDEAD", 4, "rat"],
    ]
    assert book["Foe"]["B2"].data_type == "s"
    assert sheet.get("other values", "rules.gd::VAST", "value") == "1234567890123456789"
    assert sheet.run().document["diff"] == ""


def test_text_in_csv_is_no_formula_or_number(text_sheet):
    assert [row[1] for row in text_sheet.grids["Foe"][1:]] == ["'=1+1", "'007"]
    text_sheet.put("Foe", "wolf", title="7")
    assert text_sheet.edits() == {}


def test_only_the_touched_cells_change(sheet, root):
    sheet.put("Foe", "rat", hp=4)
    sheet.put("Foe", "wolf", crit="15%", kind="beast", drops__gold=9, title="Wolf, old")
    sheet.put("waves.json", "dusk", count=5)
    assert "+hp = 4" in sheet.imported()["diff"]
    assert contents(root) == GAME
    sheet.imported("--write")
    after = contents(root)
    assert after["foes/rat.tres"] == GAME["foes/rat.tres"].replace("hp = 3", "hp = 4")
    assert json.loads(after["waves.json"]) == [WAVES[0], {**WAVES[1], "count": 5}]
    assert after["rules.gd"] == GAME["rules.gd"]
    paths = ("crit", "kind", "drops.gold", "title")
    held = [open_project(root).value(f"foes/wolf.tres::{path}") for path in paths]
    assert held == [0.15, 0, 9, "Wolf, old"]
    assert sheet.imported()["diff"] == ""


def test_a_cell_that_the_game_changed_is_kept_if_untouched_and_else_refused(sheet, root):
    balance_lab("--project", root, "set", "foes/rat.tres::hp=8")
    sheet.put("Foe", "rat", crit=0.2)
    assert sheet.edits() == {"foes/rat.tres::crit": 0.2}
    assert codes(sheet.imported()) == ["SHEET_OUTDATED"]
    sheet.put("Foe", "rat", hp=5)
    assert "since the export, from 3 to 8, and the sheet has 5" in sheet.refusal()


def test_an_edit_that_moves_other_cells_says_so(text_sheet):
    text_sheet.put("other values", "foe.gd::crit", value=0.07)
    [linked] = text_sheet.imported()["notices"]
    assert linked["code"] == "SHEET_CELLS_LINKED"
    assert linked["message"].endswith("setter: res://foes/wolf.tres::crit")


def test_an_edit_does_not_land_on_the_row_that_took_its_place(sheet, root):
    (root / "waves.json").write_text(json.dumps(WAVES[::-1]))
    sheet.put("waves.json", "dawn", count=9)
    assert "may no longer be the row 'dawn'" in sheet.refusal()


def test_an_item_that_the_game_lost_stops_only_an_edit_of_it(sheet, root):
    (root / "foes/wolf.tres").unlink()
    assert codes(sheet.imported()) == ["SHEET_OUTDATED"]
    sheet.put("Foe", "wolf", hp=5)
    assert "no such file" in sheet.refusal()


def test_new_rows_become_items_once(sheet, root):
    sheet.copy("Foe", "rat", "bat", hp=6, flies=True)
    sheet.copy("Foe", "wolf", "warg", with_stamp=True, hp=40)
    sheet.copy("waves.json", "dusk", "night", count=8)
    assert sheet.imported("--write")["new_rows"] == {
        "res://foes/bat.tres": "res://foes/rat.tres",
        "res://foes/warg.tres": "res://foes/wolf.tres",
        "res://waves.json::[2]": "res://waves.json::[1]",
    }
    paths = ("bat.tres::hp", "bat.tres::flies", "warg.tres::hp", "warg.tres::boss.hp")
    assert [open_project(root).value(f"foes/{path}") for path in paths] == [6, True, 40, 3]
    waves = json.loads((root / "waves.json").read_text())
    assert waves == [*WAVES, {"id": "night", "count": 8, "pace": 0.5}]
    assert sheet.imported()["diff"] == ""
    sheet.put("waves.json", "night", count=9)
    assert "has a row 'night' that was not exported" in sheet.refusal()


def test_a_new_item_copies_its_likeness_and_keeps_its_own_cells(write_files):
    cards = {"jab": ("jab", 1), "zap": ("bolt", 2), "hex": ("skull", 3)}
    table = {name: {"art": art, "cost": cost} for name, (art, cost) in cards.items()}
    root = write_files({"g/project.godot": "", "g/cards.json": json.dumps(table)}) / "g"
    sheet = Sheet(root, ".csv")
    sheet.copy("cards.json", "jab", "poke", cost=7)
    [old] = sheet.imported("--write")["new_rows"].values()
    assert old == "res://cards.json::jab"
    assert json.loads((root / "cards.json").read_text())["poke"] == {"art": "jab", "cost": 7}


def test_a_new_timer_is_no_copy_of_its_whole_scene(root):
    timer = '[node name="Wait" type="Timer" parent="."]\nwait_time = 2.0\n'
    (root / "arena.tscn").write_text(scene(f'[node name="A" type="Node"]\n{timer}'))
    sheet = Sheet(root, ".csv")
    sheet.copy("Timer", "arena::Wait", "pause")
    assert "cannot be added from a sheet" in sheet.refusal()


def test_a_plans_names_are_the_sheets(root):
    (root / "balance_lab.toml").write_text(
        '[catalog.foes]\nfrom = "foes/*.tres"\nfields = { life = "hp" }\n'
        '[params]\ngold = "rules.gd::START_GOLD"\n'
    )
    sheet = Sheet(root, ".xlsx")
    assert [row[0] for row in sheet.grids["other values"][1:]] == ["rules.gd::START_GOLD"]
    sheet.put("foes", "rat", life=4)
    sheet.copy("foes", "rat", "bat", life=6)
    assert sheet.edits("--write") == {"foes/rat.tres::hp": 4}
    assert open_project(root).value("foes/bat.tres::hp") == 6


@pytest.mark.parametrize(
    ("targets", "tables"),
    [
        (["waves.json"], {"waves.json": 2}),
        (["foes/rat.tres", "rules.gd::START_GOLD"], {"Foe": 1, "other values": 1}),
        (["beasts"], {"beasts": 2}),
    ],
)
def test_a_target_gives_its_rows(root, targets, tables):
    (root / "balance_lab.toml").write_text('[catalog.beasts]\nfrom = "foes/*.tres"\n')
    ran = balance_lab("--json", "--project", root, "params", "export", root / "s.xlsx", *targets)
    assert ran.document["tables"] == tables


def test_an_item_that_cannot_be_read_is_named(root):
    (root / "foes/bat.tres").write_text(resource("foe.gd", "hp = +1"))
    ran = balance_lab("--project", root, "params", "export", root / "s.xlsx")
    assert "Problems: res://foes/bat.tres" in ran.out


def test_a_new_item_needs_an_id_of_its_own(root):
    (root / "foe.gd").write_text(FOE + "@export var id := 5\n")
    sheet = Sheet(root, ".csv")
    sheet.copy("Foe", "rat", "bat")
    assert "has the id '5' already" in sheet.refusal()


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"hit": "70%"}, "may mean 0.7 or 70"),
        ({"crit": "+20%"}, "may mean a change"),
        ({"hp": 900}, "outside its range"),
        ({"title": "#REF!"}, "a date or an error"),
        ({"hp": ""}, "has no value"),
        ({"kind": "GHOST"}, "it takes a number"),
        ({"boss": "wolf"}, "had no such value"),
    ],
)
def test_a_bad_cell_is_named(sheet, cells, words):
    sheet.put("Foe", "rat", **cells)
    message = sheet.refusal()
    assert f"{'line 2' if sheet.is_csv else 'sheet Foe, row 2'}, {next(iter(cells))}:" in message
    assert words in message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda grid: grid[1].__setitem__(0, "mouse"), "'rat' was renamed to 'mouse'"),
        (lambda grid: grid[2].__setitem__(-2, "wolf"), "it refers to rat"),
        (lambda grid: grid.append(grid[1]), "is also named 'rat'"),
        (lambda grid: grid[1].insert(3, "0"), "not under their heads"),
        (lambda grid: grid[1].append(grid[1].pop()[:-5]), "was changed"),
        (lambda grid: [row.pop() for row in grid], "is gone"),
        (lambda grid: grid.reverse(), "no header above it"),
        (lambda grid: grid[0].__setitem__(3, "HP"), "2 columns have the same name"),
        (lambda grid: grid[0].__setitem__(-1, "balance_lab sheet 2"), "a newer balance_lab"),
        (lambda grid: grid.append(["bat", "Bat", 4]), "has no value"),
        (lambda grid: grid.append(["../bat", *grid[1][1:-1]]), "cannot be a file's name"),
    ],
)
def test_a_damaged_table_is_refused(text_sheet, change, words):
    change(text_sheet.grids["Foe"])
    assert words in text_sheet.refusal()


def test_a_table_as_a_designer_leaves_it(sheet):
    sheet.put("Foe", "wolf", crit="0,25" if sheet.is_csv else 0.25)
    head, rat, wolf = sheet.grids["Foe"]
    rat[-1], wolf[-1] = wolf[-1], rat[-1]  # sorted without the hidden column
    rows = [[*head, "notes"], ["Wolf", *wolf[1:], "too weak"], [], ["# small"], rat]
    rows[0][2] = "HP"
    sheet.grids["Foe"] = [["My foes"], [], *rows, ["Total", "", 25]]
    result = sheet.imported(separator=";")
    assert [(edit["address"], edit["new"]) for edit in result["edits"]] == [
        ("res://foes/wolf.tres::crit", 0.25)
    ]
    assert not result["new_rows"]
    [ignored] = result["notices"]
    assert "'notes'" in ignored["message"] and "taken for a total" in ignored["message"]


def test_a_lost_decimal_point_is_no_edit_in_silence(text_sheet):
    text_sheet.put("waves.json", "dawn", pace="1125")
    assert "without its decimal point" in text_sheet.refusal()


def test_what_a_workbook_holds_beside_plain_numbers(root):
    sheet = Sheet(root, ".xlsx")
    book = openpyxl.load_workbook(sheet.path)
    book["Foe"]["D2"], book["Foe"]["D2"].number_format = 0.155, "0%"
    book["Foe"]["D3"].number_format = "0.0%"
    third = next(row for row in book["other values"] if row[0].value == "rules.gd::THIRD")
    third[1].value = 1.33333333333333
    book.save(sheet.path)
    assert [edit["new"] for edit in sheet.run().document["edits"]] == [0.155]
    book["Foe"]["E2"], book["Foe"]["E2"].number_format = 0.7, "0%"
    book["Foe"]["B3"], book["Foe"]["C3"] = "#REF!", datetime.date(2020, 5, 1)
    book.save(sheet.path)
    message = sheet.run().err
    assert "may mean 0.7 or 70" in message
    assert message.count("a date or an error") == 2


def test_other_files_are_neither_read_nor_replaced(root):
    other, archive = root.parent / "budget.xlsx", root.parent / "sheet.ods"
    openpyxl.Workbook().save(other)
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("content.xml", "")
    assert "found no table" in balance_lab("--project", root, "params", "import", other).err
    assert "not replaced" in balance_lab("--project", root, "params", "export", other).err
    assert "Save it as" in balance_lab("--project", root, "params", "import", archive).err


def test_a_sheet_in_the_games_folder_is_no_table_of_the_game(root):
    for flags in ((), ("--tables",)):
        balance_lab("--project", root, "params", "export", root / f"{len(flags)}.csv", *flags)
    result = balance_lab("--json", "--project", root, "inspect").document
    assert (sorted(result["catalogs"]), result["problems"]) == (["Foe", "res://waves.json"], [])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_any_table_comes_back_as_it_went_with_just_the_edits(write_files, suffix):
    dice = random.Random(suffix)

    def text():
        return "".join(dice.choices("ab =+-@'\"#,;1.0\t\x01é竜%", k=dice.randint(0, 5)))

    def row():
        number = dice.choice([dice.random(), dice.uniform(-1, 1) * 10 ** dice.randint(-9, 20)])
        return {
            "cost": number,
            "hp": dice.randint(0, 2000),
            "note": text(),
            "on": dice.random() < 0.5,
        }

    table = {f"{text()}{number}": row() for number in range(120)}
    root = write_files({"g/project.godot": "", "g/items.json": json.dumps(table)}) / "g"
    sheet = Sheet(root, suffix)
    assert sheet.run().document["diff"] == ""
    grid = sheet.grids["items.json"]
    for cells, key in dice.sample(list(zip(grid[1:], table, strict=True)), 30):
        cells[2] = table[key]["hp"] = dice.randint(3000, 9000)
    grid[1:] = dice.sample(grid[1:], len(table))
    result = sheet.imported("--write")
    assert (len(result["edits"]), result["notices"]) == (30, [])
    assert json.loads((root / "items.json").read_text()) == table
