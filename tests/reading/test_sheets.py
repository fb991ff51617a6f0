"""`params import` of sheets that a spreadsheet program has saved, or a person has typed."""

import pytest

from tests.cli.running import balance_lab
from tests.reading.game import resource

CONSTANTS = {
    "CRIT": "1.125", "SLOW": "0.5", "PACE": "1.5", "ODDS": "0.65", "RANGE": "1200.0",
    "THIRD": "1.3333333333333333", "NEAR": "0.1000000000004", "TINY": "1.234e-07",
    "GOLD": "1200", "LIVES": "2", "VAST": "1234567890123456789", "HARD": "true", "DRAG": "0.25",
    "HUGE": "230189517945905498",
}  # fmt: skip


@pytest.fixture
def imported(write_files):
    def run(*lines):
        script = "".join(f"const {name} = {value}\n" for name, value in CONSTANTS.items())
        sheet = "\n".join([lines[0], *(f"d.gd::{line}" for line in lines[1:])])
        root = write_files({"project.godot": "", "d.gd": script, "sheet.csv": sheet})
        return balance_lab("--json", "params", "import", root / "sheet.csv", "--project", root)

    return run


def edits(ran):
    assert ran.code == 0, ran.err
    return {edit["address"].partition("::")[2]: edit["new"] for edit in ran.document["edits"]}


@pytest.mark.parametrize(
    "row",
    [
        *(f"{name};{text}" for name, text in CONSTANTS.items() if name != "DRAG"),
        *("CRIT;1,125", "CRIT;1,1250", "CRIT;'1.125", "RANGE;1.200", "RANGE;1.200,00"),
        *("GOLD;1.200", "GOLD;1\u202f200", "GOLD;1'200", "THIRD;1,333333333", "NEAR;0,1"),
        *("TINY;1,23E-07", "VAST;1,23457E+18", "VAST;1,23456789012346E+018"),
        *("VAST;1234567890123450000", "HUGE;2,30189517945906E+17", "HARD;WAHR", "HARD;ИСТИНА"),
    ],
)
def test_an_untouched_cell_is_no_edit(imported, row):
    assert edits(imported("address;value", row, "DRAG;0,6")) == {"DRAG": 0.6}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("address;value", "SLOW;0.5", "GOLD;1.200", "RANGE;1.200"), {}),
        (("address;value", "SLOW;0.5", "ODDS;0,6", "CRIT;1,250"), {"ODDS": 0.6, "CRIT": 1.25}),
        (("address;value", "SLOW;0.6", "CRIT;1.250"), {"SLOW": 0.6, "CRIT": 1.25}),
        (("address,value", "CRIT,1.13", "PACE,15"), {"CRIT": 1.13, "PACE": 15}),
        (("address,value", "ODDS,0.65", "SLOW,5", "PACE,15"), {"SLOW": 5, "PACE": 15}),
        (("address,value", "THIRD,1.33", "TINY,1.2e-07"), {"THIRD": 1.33, "TINY": 1.2e-07}),
        (("address,value", "VAST,1234567890123456788"), {"VAST": 1234567890123456788}),
        (("address,value,note", 'ODDS,"0,7",3', "LIVES,3,one more"), {"ODDS": 0.7, "LIVES": 3}),
        (("address,value,was", "LIVES,3,2", "GOLD,1,500"), {"LIVES": 3, "GOLD": 1}),
        (("address,value,most", "LIVES,2,9", "GOLD,40,50"), {"GOLD": 40}),
    ],
)
def test_an_edit_is_still_an_edit(imported, lines, expected):
    assert edits(imported(*lines)) == expected


@pytest.mark.parametrize(
    ("lines", "cause", "fix"),
    [
        (("address,value,note", "SLOW,0,65"), "0,65 has a comma and no quotes", '"0,65"'),
        (("address,value,note", "GOLD,1,500"), "two cells: 1 and 500", "before the value"),
        (("address,value,note", "RANGE,1,500.5"), "two cells: 1 and 500.5", "in quotes"),
        (("address,value,note", "SLOW,0,6,slower"), "two cells: 0 and 6", "in quotes"),
        (("address,value,,note", "SLOW,0,6"), "two cells", "in quotes"),
        (("address,value,was", "ODDS,0,65", "SLOW,0.5,0.5"), "two cells", "in quotes"),
        (("address,value", "SLOW,0.6,slower"), "more cells than the header", "a header"),
        (("address;value", "CRIT;1125"), "1.125 without its decimal point", "balance_lab set"),
        (("address;value", "CRIT;1.125,00"), "without its decimal point", "decimal mark"),
        (("address;value", "THIRD;13.333.333.333.333.300"), "without its", "decimal mark"),
        (("address;value", "THIRD;1,33333E+16"), "without its", "decimal mark"),
        (("address;value", "PACE;15", "SLOW;5"), "1.5 without its", "decimal mark"),
        (("address;value", "PACE;01.05"), "not a plain number", "no dates"),
        (("address;value", "CRIT;1.250", "SLOW;0,6"), "may mean 1.250 or 1250", "separator"),
        (("address;value", "RANGE;2.500", "SLOW;0.5"), "may mean 2.500 or 2500", "separator"),
        (("address,value", 'LIVES,"2,000"', "SLOW,0.6"), "may mean 2000 or 2.000", "separator"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_line_cause_and_fix(imported, lines, cause, fix):
    ran = imported(*lines)
    assert ran.code == 2
    message, hint = ran.err.partition("  line 2: ")[2].splitlines()[:2]
    assert cause in message
    assert fix in hint


@pytest.mark.parametrize("header", ["address,value,value", "x;Address;address;value"])
def test_two_columns_of_one_name_are_refused(imported, header):
    ran = imported(header, "SLOW,0.7,0.65")
    assert ran.code == 2
    assert "sheet.csv:1: columns 2 and 3 have the same name" in ran.err
    assert "rename or delete" in ran.err


def test_a_row_in_a_broken_file_names_that_files_line(write_files):
    # The message quotes the file's name, which is not the same as giving its place.
    files = {"a.tres": resource("a.gd", "hp = res://a.tres"), "a.gd": "extends Resource\n"}
    root = write_files({"project.godot": "", "s.csv": "address,value\na.tres::hp,1", **files})
    ran = balance_lab("params", "import", root / "s.csv", "--project", root)
    assert "line 2: res://a.tres:7: expected a value" in ran.err
