"""Tables on a terminal that is short of room."""

import io

import pytest
from rich.console import Console

from balance_lab.views.blocks import Table
from balance_lab.views.render.terminal_tables import print_table
from balance_lab.views.show import show
from tests.report.pages import sample


def printed(width, shown):
    console = Console(file=io.StringIO(), width=width)
    (print_table if isinstance(shown, Table) else show)(shown, console)
    return console.file.getvalue()


def wide_table(**options):
    figures = ("median minute", "power")
    row = ("casual, with a mouse", "60.2 (59.8 to 60.8)", "100/116/119", "INCONCLUSIVE")
    return Table(("who plays", *figures, "verdict"), [row], figures, **options)


@pytest.mark.parametrize("width", range(55, 75))
def test_names_fold_before_figures_do(width):
    text = printed(width, wide_table())
    for whole in ("60.2 (59.8 to 60.8)", "100/116/119", "INCONCLUSIVE", "casual,", "mouse"):
        assert whole in text
    assert ("casual, with a mouse" in text) == (width >= 68)


@pytest.mark.parametrize("width", range(20, 55, 5))
def test_a_table_that_cannot_fit_loses_nothing(width):
    def characters(width):
        text = printed(width, wide_table())
        return sorted("".join(text.replace("─", "").split()))

    assert characters(width) == characters(100)


def test_a_table_is_split_or_dropped_or_turned_to_cards_as_it_asks():
    split = printed(50, wide_table(overflow="split"))
    assert split.count("casual, with a mouse") == 2 and "INCONCLUSIVE" in split
    dropped = printed(50, wide_table(priority=[3, 1, 2]))
    assert ("INCONCLUSIVE" in dropped, "60.2" in dropped) == (True, False)
    assert "--json has 1 more column." in dropped
    cards = printed(50, wide_table(overflow="cards")).splitlines()
    assert cards[2].split() == ["power", "100/116/119"]


def test_the_means_of_one_level_keep_their_names_at_80_columns():
    cells = [cell for cell in sample("simulate")["cells"] if cell["session_id"] == "3"]
    words = printed(80, sample("simulate") | {"cells": cells}).split()
    assert {"barricade_left", "ended_interrupted", "interruptions"} <= set(words)


@pytest.mark.parametrize("command", ["ablate", "career", "drift", "matchups", "population"])
def test_no_word_of_a_view_is_split_at_80_columns(command):
    def words(width):
        text = printed(width, sample(command))
        return sorted(text.replace("─", "").split())

    assert words(80) == words(200)
