"""What holds of every command's view."""

import io
import subprocess
import sys

import pytest
from rich.console import Console

from balance_lab.results.schema import SCHEMAS
from balance_lab.views.present import PRESENTERS, present
from balance_lab.views.render.html import draw
from balance_lab.views.show import show
from tests.report.test_caveats import COMMANDS, saved


def test_every_result_that_a_command_prints_has_a_presenter():
    stored = {"error", "manifest", "meta", "snapshot"}
    printed = {path.name.partition(".")[0] for path in SCHEMAS.iterdir()} - stored
    assert {name.replace(" ", "_").replace("-", "_") for name in PRESENTERS} == printed


def test_presenters_know_no_renderer(repository):
    code = (
        "import pkgutil, sys; from balance_lab.views.present import PRESENTERS;"
        "list(map(pkgutil.resolve_name, PRESENTERS.values()));"
        "sys.exit(' '.join({'rich', 'jinja2'} & sys.modules.keys()) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=repository, check=True)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_terminal_without_unicode_is_sent_none(name):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    show(saved(name), Console(file=stream, width=80))
    assert stream.buffer.getvalue().strip()


def test_a_target_has_one_name_in_tables_and_charts():
    drawn = [draw(blocks) for blocks in present(saved("simulate")).sections.values()]
    assert ">mean currency<" in drawn[0]
    assert "mean currency on mouse" in drawn[1]


def test_a_result_that_a_report_leaves_out_can_be_drawn_on_a_page():
    assert "rules.gd:3" in draw(present(saved("inspect")).sections[None])
