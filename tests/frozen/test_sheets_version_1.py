"""Sheets of tables in their first format. Every later release must import them.

In each, the rat's hp was changed from 3 to 4. The workbook has that as a formula, and was saved by
LibreOffice in a German locale.
"""

from pathlib import Path

import pytest

from tests.cli.running import balance_lab

FOLDER = Path(__file__).parent / "sheets_v1"


@pytest.mark.parametrize("name", ["foes.csv", "foes.xlsx"])
def test_a_sheet_gives_its_one_edit(name):
    ran = balance_lab("--json", "--project", FOLDER / "game", "params", "import", FOLDER / name)
    edits = [(one["address"], one["old"], one["new"]) for one in ran.document["edits"]]
    assert (edits, ran.document["notices"]) == ([("res://data.gd::FOES.rat.hp", 3, 4)], [])
