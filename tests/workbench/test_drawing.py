"""Any result is shown by its presenter, and never without its notices."""

import json
from pathlib import Path

import pytest
from markupsafe import escape

from balance_lab.views.blocks import parts_of, plain_text
from balance_lab.views.present import present
from balance_lab.workbench.drawing import result_html

SAMPLES = sorted((Path(__file__).parents[1] / "report/samples").glob("*.json"))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_result_shows_its_answer_its_notices_and_its_what_if(sample):
    result = json.loads(sample.read_text(encoding="utf-8"))
    result["notices"] = [{"code": "RUNS_ALIKE", "message": "<b>doubt</b>"}]
    result["overrides"] = {"res://a.tres::hp": 7}
    html = result_html(result)
    assert "&lt;b&gt;doubt&lt;/b&gt;" in html
    assert ("a.tres::hp = 7" in html) == (result["command"] != "compare")
    for line in present(result).conclusion:
        assert all(escape(part.text.partition("`")[0]) in html for part in parts_of(line.text))


@pytest.mark.parametrize("name", ["tune", "gen_level", "gen_dungeon", "gen_map"])
def test_only_a_terminal_tells_of_write(name):
    result = json.loads(SAMPLES[0].with_stem(name).read_text(encoding="utf-8"))
    result = {key: one for key, one in result.items() if key != "overrides"} | {"written": False}
    assert "--write" in plain_text(present(result).conclusion[0].text)
    assert "--write" not in result_html(result)
