"""The page in a real browser, at the widths of a desktop and of a small phone."""

import json
import re
import shutil

import pytest

from balance_lab.views.blocks import Section
from tests.matrix.scripted import matrix_of, wins
from tests.report.pages import NAMES, Page, run, sample, save
from tests.tuning.toy import BAND, HP, WALL

WIDTHS = (1280, 320)
ODD = "<script>alert(1)</script>\"'><img src=x>&amp;{{7*7}}"
LEVELS = [ODD, "=cmd()", "第三关", "שלב 4", "مرحلة", "स्तर", "a\u202eb", "W" * 90]

UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"
# Whatever reaches past the page's edge, other than in a table that scrolls.
SPILLED = """[...document.querySelectorAll('body *')].filter(one => {
  const box = one.getBoundingClientRect();
  return (box.right > WIDTH + 1 || box.left < -1) && !one.closest('.scroll table');
}).map(one => one.outerHTML.slice(0, 90)).slice(0, 3)"""
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('svg text')].map(one =>
  parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a))"""


def look(browser, page, width):
    """Opens it, checks what must hold of every page, and gives its text."""
    browser.open(page.path, width)
    browser.evaluate(UNFOLD)
    assert browser.evaluate(SPILLED.replace("WIDTH", str(width))) == []
    assert browser.evaluate("document.documentElement.scrollWidth") <= width
    assert browser.evaluate("document.querySelectorAll('script, img, [src]').length") == 0
    dead = "[...document.links].filter(one => !document.querySelector(one.hash)).length"
    assert browser.evaluate(dead) == 0
    asked = {one["request"]["url"] for one in browser.happened("Network.requestWillBeSent")}
    assert asked - {"data:,"} == {page.path.as_uri()}
    assert browser.happened("Log.entryAdded") == []  # a bad SVG attribute would be logged
    return browser.evaluate("document.body.innerText")


def test_maps_are_drawn_and_fit(browser, godot, repository, tmp_path):
    game = shutil.copytree(repository / "examples/cave_crawl", tmp_path / "game")
    run(
        "simulate",
        "--project",
        game,
        "--level",
        "cave",
        "--style",
        "pro",
        "--runs",
        10,
        out=tmp_path / "out",
    )
    page = Page(tmp_path / "out")
    for width in WIDTHS:
        assert "Maps of level cave: none of 10 broken" in look(browser, page, width)


def test_every_other_section_is_drawn_and_fits(browser, toy, tmp_path):
    toy(BAND + HP + WALL)
    run("gate")
    goals = ("--objective", "min:time", "--objective", "max:currency")
    run("tune", "--level", 1, *goals, out="out/front")
    page = Page(save(tmp_path / "out", **{name: sample(name) for name in NAMES}))
    for width in WIDTHS:
        text = look(browser, page, width)
        titles = browser.evaluate("[...document.querySelectorAll('h2')].map(one => one.innerText)")
        assert titles == [
            *(section.value for section in Section if section != Section.MAPS),
            "Sources",
        ]
        assert not re.search(r"\b(None|nan|inf)\b|Markup|\{'", text)
        assert browser.evaluate(SMALLEST_TEXT) >= 9


@pytest.mark.parametrize("width", WIDTHS)
def test_levels_in_any_script_stay_text(browser, game, width):
    matrix = matrix_of().replace("[1]", json.dumps(LEVELS))
    game(wins(0.1, loss_cause=ODD), matrix=matrix)
    run("simulate")
    page = Page()
    text = look(browser, page, width)
    assert "<script" not in page.html
    for level in LEVELS:
        assert f"Level {level}".replace("\u202e", "\\u202e") in text
    assert ODD in browser.evaluate("document.title")


def renamed(value, names):
    if isinstance(value, dict):
        return {renamed(key, names): renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [renamed(item, names) for item in value]
    return f"{ODD}{value}" if isinstance(value, str) and value in names else value


def test_names_stay_text_in_every_section(browser, tmp_path):
    fields = "style|input_model|label|name|pick|item|item_id|address|encounter|path|list|catalog"
    fields += "|decision"
    documents = {}
    for name in NAMES:
        document = sample(name)
        names = set(re.findall(f'"(?:{fields})": "([^"]*)"', json.dumps(document)))
        documents[name] = renamed(document, names - set(document))
    page = Page(save(tmp_path, **documents))
    assert set(page.statuses.values()) == {"shown"}
    look(browser, page, 320)
    plain = "[...document.querySelectorAll('section')].filter(one => !one.innerText.includes(ODD))"
    assert browser.evaluate(plain.replace("ODD", json.dumps(ODD)) + ".map(s => s.id)") == []


def test_a_result_is_drawn_where_its_figures_say(browser, game):
    game(wins(0.4))
    (cell,) = run("simulate")["cells"]
    look(browser, Page(), 1280)

    def across(selector):
        return browser.evaluate(f"""(() => {{
          const shape = document.querySelector('#matrix {selector}'), box = shape.getBBox();
          const width = shape.ownerSVGElement.getBoundingClientRect().width;
          return [box.x / width, (box.x + box.width) / width];
        }})()""")

    interval = [cell["win_rate_ci_low"], cell["win_rate_ci_high"]]
    assert across(".band") == pytest.approx([0.7, 0.95], abs=0.002)
    assert across(".interval") == pytest.approx(interval, abs=0.002)
    assert sum(across(".dot")) / 2 == pytest.approx(cell["win_rate"], abs=0.002)


def test_a_curve_is_drawn_where_its_axis_says(browser, game):
    game(wins(lambda setup: {"1": 1, "2": 0}[setup.level]), matrix=matrix_of(2))
    run("simulate")
    look(browser, Page(), 320)

    def middles(selector):
        return browser.evaluate(f"""[...document.querySelectorAll('#curve .plot {selector}')].map(
          one => {{ const box = one.getBoundingClientRect();
          return [one.textContent, [box.x + box.width / 2, box.y + box.height / 2]] }})""")

    ticks = dict(middles("text"))
    first, second = (place for _, place in middles(".mark"))
    assert first == pytest.approx([ticks["1"][0], ticks["100%"][1]], abs=2)
    assert second == pytest.approx([ticks["2"][0], ticks["0%"][1]], abs=2)
