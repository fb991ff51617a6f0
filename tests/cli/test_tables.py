"""Tables on a terminal that is short of room."""

import importlib
import io

import pytest
from rich.console import Console

from balance_lab.views.cell_detail import show_detail
from balance_lab.views.console import table
from tests.report.pages import sample


def printed(width, show):
    console = Console(file=io.StringIO(), width=width)
    show(console)
    return console.file.getvalue()


def wide_table():
    figures = ("median minute", "power")
    made = table("who plays", *figures, "verdict", right=figures)
    made.add_row("casual, with a mouse", "60.2 (59.8 to 60.8)", "100/116/119", "INCONCLUSIVE")
    return made


@pytest.mark.parametrize("width", range(55, 75))
def test_names_fold_before_figures_do(width):
    text = printed(width, lambda console: console.print(wide_table()))
    for whole in ("60.2 (59.8 to 60.8)", "100/116/119", "INCONCLUSIVE", "casual,", "mouse"):
        assert whole in text
    assert ("casual, with a mouse" in text) == (width >= 68)


@pytest.mark.parametrize("width", range(20, 55, 5))
def test_a_table_that_cannot_fit_loses_nothing(width):
    def characters(width):
        text = printed(width, lambda console: console.print(wide_table()))
        return sorted("".join(text.replace("─", "").split()))

    assert characters(width) == characters(100)


def test_the_means_of_one_level_keep_their_names_at_80_columns():
    cells = [cell for cell in sample("simulate")["cells"] if cell["session_id"] == "3"]
    words = printed(80, lambda console: show_detail(cells, console)).split()
    assert {"barricade_left", "ended_interrupted", "interruptions"} <= set(words)


@pytest.mark.parametrize("command", ["ablate", "career", "drift", "matchups", "population"])
def test_no_word_of_a_view_is_split_at_80_columns(command):
    view = importlib.import_module(f"balance_lab.views.{command}")

    def words(width):
        text = printed(width, lambda console: view.show(sample(command), console))
        return sorted(text.replace("─", "").split())

    assert words(80) == words(200)
