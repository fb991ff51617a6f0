"""Each panel in real Chromium, used as a designer would. No page may log an error."""

import html
import os
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from balance_lab.jobs.table import COMMANDS
from tests.cli.running import balance_lab
from tests.jobs.asking import PATIENCE, edit
from tests.workbench.serving import Server

expect.set_options(timeout=PATIENCE * 1000)
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def browser():
    """Without Chromium a test is skipped, except in CI."""
    found = shutil.which("chromium") or shutil.which("google-chrome")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=[ONLY_LOOPBACK])


@pytest.fixture
def tab(browser):
    faults = []

    def log(message):
        is_refusal = "400 (Bad Request)" in message.text  # the page shows what the server said
        if message.type in ("error", "warning") and not is_refusal:
            faults.append(message.text)

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:")):
            faults.append(request.url)

    with closing(browser.new_page(viewport={"width": 1280, "height": 720})) as opened:
        opened.set_default_timeout(PATIENCE * 1000)
        opened.on("console", log)
        opened.on("request", note)
        opened.on("pageerror", lambda error: faults.append(error.stack))
        yield opened
        overflow = opened.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert (faults, overflow) == ([], 0)


@pytest.fixture
def page(tab, bench):
    tab.goto(bench.url)
    return tab


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, name):
    return page.get_by_label(name, exact=True).filter(visible=True)


def cell(page, row, column):
    return page.locator(f'.ag-row[row-id="{row}"] [col-id="{column}"]')


def type_over(page, row, column, text):
    cell(page, row, column).dblclick()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def level(page, name):
    return page.locator(f'[data-level="{name}"]')


def settle(page):
    expect(page.locator(".verdicts")).to_have_attribute("data-status", "done")


def shown(page):
    return page.locator("main > section:visible .drawn-result:visible")


def percent(share):
    return f"{100 * share:.1f}%"


@pytest.mark.parametrize("runner", ["kernel", pytest.param("engine", marks=pytest.mark.godot)])
def test_a_level_is_broken_seen_fixed_and_applied(page, game, runner, request):
    if runner == "engine":
        request.getfixturevalue("godot")
    file = game / "levels/2.tres"
    press(page, "Choose cells")
    page.get_by_label("Runner").select_option(runner)
    field(page, "Seed").fill("7")
    press(page, "Use these")
    expect(page.locator(".notes")).to_contain_text(f"seed 7, {runner} runner")
    expect(page.locator(".answer")).to_have_text("2 of 2 levels OK.")

    type_over(page, "2", 0, "0.3")
    expect(level(page, 2).locator("summary")).to_contain_text("too hard")
    settle(page)
    options = ["--project", game, "--seed", 7, "--runner", runner, "--level", 2, "--json"]
    what_if = [*options, "--set", "levels/2.tres::odds=0.3"]
    (played,) = balance_lab("simulate", *what_if).document["cells"]
    paired = balance_lab("compare", *what_if).document["cells"][0]["measures"][0]
    row, ends = level(page, 2).locator(".cell"), played["targets"][0]
    expect(row.locator(".value")).to_have_text(percent(played["win_rate"]))
    expect(row).to_contain_text(f"{100 * ends['ci_low']:.1f}-{percent(ends['ci_high'])}")
    step = [f"{100 * paired[key]:+.1f}" for key in ("difference", "diff_ci_low", "diff_ci_high")]
    before = percent(paired["before"]["value"])
    expect(row.locator("small")).to_have_text("on disk {}: {} ({} to {})".format(before, *step))
    assert paired["after"]["value"] == played["win_rate"]

    row.click()
    expect(page.locator("dialog")).to_contain_text(f"{300 - played['wins']} losses by cause")
    expect(page.locator("dialog")).to_contain_text("currency")
    press(page, "The worst run")
    expect(page.locator("dialog")).to_contain_text("Lost at 1:00")
    field(page, "Metric to pick a run by").select_option("currency")
    press(page, "Highest")
    expect(page.locator("dialog")).to_contain_text("the highest currency of 300 finished runs")
    page.keyboard.press("Escape")

    page.reload()
    expect(cell(page, "2", 0)).to_have_text("0.7 0.3")
    press(page, "Review and apply")
    expect(page.locator(".diff .added")).to_have_text("+odds = 0.3")
    assert "odds = 0.7\n" in file.read_text()
    press(page, "Apply")
    expect(cell(page, "2", 0)).to_have_text("0.3")
    assert "odds = 0.3\n" in file.read_text()

    press(page, "Fix this level")
    press(page, "Use as pending edits")
    (fix,) = balance_lab("tune", *options).document["edits"]
    expect(cell(page, "2", 0)).to_have_text(f"0.3 {fix['new']}")
    press(page, "Review and apply")
    press(page, "Apply")
    expect(page.locator(".pending")).to_have_text("No pending edits")
    expect(page.locator(".answer")).to_have_text("2 of 2 levels OK.")
    assert f"odds = {fix['new']}\n" in file.read_text()
    assert 0.6 < fix["new"] < 0.8


def test_the_grid_searches_sorts_edits_many_rows_and_undoes(page, game):
    field(page, "Table").select_option(label="foes")
    page.get_by_role("columnheader", name="attack.damage").click()
    page.get_by_role("columnheader", name="attack.damage").click()
    expect(page.locator('[row-index="0"] .row-id')).to_have_text("werewolf")
    field(page, "Search rows").fill("wolf")
    field(page, "Operation").select_option("*")
    field(page, "Column").select_option("hp")
    field(page, "Amount").fill("2")
    press(page, "Change 2 rows")
    expect(cell(page, "wolf", 0)).to_have_text("30.0 60.0")
    field(page, "Search rows").fill("")
    page.locator('[row-id="rat"] input[type=checkbox]').check()
    field(page, "Operation").select_option("+")
    press(page, "Change 1 ticked row")
    expect(cell(page, "rat", 0)).to_have_text("10.0 12.0")
    page.keyboard.press("Control+z")
    expect(cell(page, "rat", 0)).to_have_text("10.0")
    type_over(page, "rat", 0, "many")
    expect(page.locator(".toast")).to_contain_text("many")

    edit(game / "foes.json", '"hp": 30', '"hp": 35')
    press(page, "Choose")
    expect(page.get_by_role("button", name="Apply", exact=True)).to_be_disabled()
    press(page, "Take the disk's")
    expect(page.locator(".diff .added")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(cell(page, "wolf", 0)).to_have_text("35.0")

    field(page, "Table").select_option(label="price")
    expect(page.locator(".curve .plot")).to_be_visible()


def test_an_edit_needs_no_mouse_and_the_theme_can_be_chosen(page):
    expect(cell(page, "1", 0)).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.matches('.ag-cell[col-id=\"0\"]')"):
            break
    page.keyboard.type("0.2\n", delay=50)
    expect(level(page, 1).locator("summary")).to_contain_text("↓ too hard")
    page.keyboard.press("Alt+7")
    expect(page.locator("#panel-sql")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    press(page, "Dark theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")


def test_a_sweep_is_drawn_as_it_goes_and_kept_as_an_experiment(page, game):
    cell(page, "1", 0).click()
    press(page, "Sweep this value")
    expect(field(page, "Knobs")).to_have_value("res://levels/1.tres::odds")
    field(page, "Knobs").fill("levels/1.tres::odds=0.1:0.9:0.1")
    page.locator("summary:visible", has_text="More options").click()
    field(page, "Runs").fill("2000000")
    page.locator("form").get_by_role("button", name="Sweep").click()
    expect(page.locator(".plot-area")).to_have_attribute("data-points", re.compile("^[1-8]$"))
    press(page, "Cancel")
    expect(page.locator("#panel-tuning")).to_contain_text("Cancelled")
    edit(game / "levels/2.tres", "pay = 20", "pay = 21")
    expect(page.locator("#panel-tuning")).to_contain_text("have changed since this was started")
    field(page, "Runs").fill("300")
    page.locator("form").get_by_role("button", name="Sweep").click()
    expect(page.locator(".caption")).to_contain_text(re.compile(r"range is 0\.5.* to 0\.8.*confid"))
    expect(page.locator(".caption")).to_contain_text("This is no sign-off")
    for label in ("too hard", "too easy", "OK", "recommended", "band", "today"):
        expect(page.locator(".plot-area svg")).to_contain_text(label)

    press(page, "History")
    page.locator(".entry", has_text="sweep").click()
    field(page, "The experiment's name").fill("first_odds")
    press(page, "Save as an experiment")
    expect(shown(page)).to_contain_text("first_odds")
    assert balance_lab("experiment", "first_odds", "--project", game, "--json").document["points"]
    press(page, "Experiments")
    expect(page.locator("select:visible")).to_have_value("first_odds")
    press(page, "Run")
    expect(shown(page)).to_contain_text("the recommended range is")


def test_two_results_of_the_history_are_compared(page):
    settle(page)
    type_over(page, "1", 0, "0.2")
    expect(page.locator(".answer")).to_contain_text("too hard")
    press(page, "History")
    for number in (1, 2):
        field(page, f"Tick result {number}").check()
    press(page, "Compare the two ticked")
    expect(shown(page)).to_contain_text("levels/1.tres::odds: 0.7 → 0.2")


def test_the_long_game_and_any_other_command(page, game):
    press(page, "The long game")
    field(page, "Players").fill("200")
    field(page, "Days").fill("3")
    press(page, "Follow players")
    ran = balance_lab("population", "--players", 200, "--days", 3, "--project", game, "--json")
    (last,) = (one for one in ran.document["daily"] if (one["cohort"], one["day"]) == ("all", 3))
    expect(page.locator(".headlines")).to_contain_text(
        f"Active, day 3 {percent(last['retention']['value'])} 95% interval"
    )
    expect(shown(page).get_by_role("columnheader", name="cohort")).to_be_visible()
    expect(shown(page).get_by_role("img", name="Retention, by day")).to_be_visible()
    for name, verb in (("Matchups", "Play the matchups"), ("Drift", "Follow the types")):
        press(page, name)
        press(page, verb)
        expect(page.locator(".problem:visible")).to_contain_text(f"[{name.lower()}]")
    press(page, "Career")
    field(page, "Runs").fill("30")
    press(page, "Play careers")
    expect(shown(page)).to_contain_text("30 careers")

    press(page, "All commands")
    chosen = page.locator("#panel-commands .bar select")
    expect(chosen).to_be_visible()
    names = chosen.locator("option").all_inner_texts()
    assert set(COMMANDS) - set(names) == {"serve", "set", "query", "project unpack"}
    for name in names:
        chosen.select_option(name)
    chosen.select_option("matchups")
    press(page, "Run")
    expect(page.locator("#panel-commands .problem")).to_contain_text("matchups")
    chosen.select_option("inspect")
    press(page, "Run")
    expect(shown(page)).to_contain_text("foes")


def test_choices_are_drawn_as_pick_rate_against_worth(tab, server, tmp_path):
    armoury = Path(__file__).parents[1] / "learning/games/armoury"
    server.post("scope", scope={})
    server.post("open_game", folder=str(shutil.copytree(armoury, tmp_path / "armoury")))
    tab.goto(server.url)
    settle(tab)
    press(tab, "Choices")
    field(tab, "Runs").fill("200")
    press(tab, "Rank the options")
    expect(tab.get_by_role("img", name=re.compile("weapon.*by picked"))).to_be_visible()
    expect(shown(tab).locator(".plot")).to_contain_text(re.compile("bow, stick|stick, bow"))


def test_sql_reads_the_results_and_a_picked_file_and_exports_are_saved(page, game, tmp_path):
    settle(page)
    press(page, "SQL")
    press(page, "Run")
    played = balance_lab("simulate", "--project", game, "--json")
    rate = round(played.document["cells"][0]["win_rate"], 3)
    expect(page.locator('#panel-sql [row-index="0"] [col-id="2"]')).to_have_text(str(rate))
    (tmp_path / "Play test.csv").write_text("day,quits\n1,4\n2,9\n")
    page.locator("#panel-sql input[type=file]").set_input_files(tmp_path / "Play test.csv")
    expect(page.locator('#panel-sql [row-index="1"] [col-id="1"]')).to_have_text("9")
    expect(page.locator("#panel-sql .plot-area svg")).to_contain_text("quits")
    field(page, "SQL").last.fill("DROP TABLE my_play_test")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#panel-sql .problem")).to_contain_text("may only read")

    press(page, "Export")
    with page.expect_download() as saved:
        page.get_by_role("link", name="simulate.json").click()
    assert saved.value.path().read_text() == played.out
    with page.expect_download() as saved:
        press(page, "Save the report")
    assert "Balance report" in saved.value.path().read_text()


def test_the_plan_shows_an_error_in_place_and_a_saved_band_moves_the_verdicts(page, game):
    text = (game / "balance_lab.toml").read_text()
    press(page, "Plan")
    expect(page.locator("#panel-plan")).to_contain_text("The plan is valid")
    field(page, "The file's text").fill(text.replace("styles", "stiles"))
    expect(page.locator(".has-error")).to_contain_text("stiles")
    expect(page.locator(".cm-content .problem")).to_contain_text("Did you mean 'styles'?")
    field(page, "The file's text").fill(text.replace("[0.6, 0.8]", "[0.9, 1]"))
    press(page, "Save")
    press(page, "Numbers")
    expect(page.locator(".answer")).to_contain_text("0 of 2 levels OK")


def test_the_first_screen_opens_an_example_a_game_and_an_archive(tab, game, tmp_path):
    archive, nowhere = tmp_path / "handed.zip", tmp_path / "nowhere"
    balance_lab("simulate", "--project", game, "--out", game / "results")
    balance_lab("project", "pack", archive, "--project", game)
    nowhere.mkdir()
    with closing(Server(cwd=nowhere)) as server:
        tab.goto(server.url)
        field(tab, "The folder with project.godot or the plan").fill(str(nowhere))
        tab.keyboard.press("Enter")
        expect(tab.locator(".problem")).to_contain_text("there is no project.godot")
        field(tab, "Copies go in").fill(str(tmp_path))
        tab.get_by_role("button", name="dice_duel").click()
        expect(tab.locator(".verdicts")).to_contain_text("Nothing plays this game yet")
        expect(tab.locator(".ag-cell.row-id").first).to_be_visible()

        press(tab, "Open")
        tab.locator("input[type=file]").set_input_files(archive)
        field(tab, "The game's folder").fill(str(game))
        press(tab, "Unpack")
        expect(tab.locator("h1")).to_have_text("game")
        press(tab, "See its results")
        expect(shown(tab)).to_contain_text("2 of 2 levels OK.")
        press(tab, "Play")
        press(tab, "Numbers")
        expect(tab.locator(".answer")).to_have_text("2 of 2 levels OK.")
        tab.goto("about:blank")


def test_a_games_text_stays_text(page, game):
    markup = "<img src=x onerror=alert(1)>"
    edit(game / "project.godot", "Coin Toss", markup)
    edit(game / "foes.json", '"id": "rat", "hp"', f'"id": "{markup}", "{markup}": "{markup}", "hp"')
    edit(game / "balance_lab.toml", '["casual"]', f'["{markup}"]')
    with (game / "balance_lab.toml").open("a") as plan:
        plan.write(f'[style."{markup}"]\nlike = "casual"\n')
    expect(page.locator("h1")).to_have_text(markup)
    expect(level(page, 1).locator(".cell")).to_contain_text(markup)
    field(page, "Table").select_option(label="foes")
    expect(page.locator(".ag-root-wrapper").get_by_text(markup)).to_have_count(3)
    type_over(page, html.escape(markup), 1, f"{markup}!")
    press(page, "Review and apply")
    expect(page.locator(".diff .added")).to_contain_text(f"{markup}!")
    assert page.locator("img").count() == 1  # the logo
    page.keyboard.press("Escape")
    settle(page)
    press(page, "SQL")
    press(page, "Run")
    expect(page.locator("#panel-sql .plot-area svg")).to_contain_text(markup)
    assert page.locator("img").count() == 1


def test_a_model_that_crashes_leaves_the_page_alive(page, game):
    settle(page)
    model = (game / "model.py").read_text()
    (game / "model.py").write_text("import os\nos._exit(9)\n")
    expect(page.locator(".verdicts .problem")).to_contain_text("exit code 9")
    (game / "model.py").write_text("while True:\n    __import__('time').sleep(1)\n")
    expect(page.locator(".verdicts")).to_contain_text("Playing level")
    type_over(page, "1", 0, "0.2")
    expect(page.locator(".pending")).to_have_text("1 pending edit")
    (game / "model.py").write_text(model)
    expect(level(page, 1).locator("summary")).to_contain_text("too hard")
