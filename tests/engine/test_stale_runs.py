"""The key of stored runs changes with all that a run could read, and with little else."""

import pytest

import balance_lab
from balance_lab.runners.sources import scan

OWN_SHEET = "address,value\nres://data/a.json::v,{}\n"
OWN_RESULT = '{{"schema_version": 1, "command": "gen-level", "width": {}}}'


def hashes(root):
    sources = scan(root)
    return sources.exact_hash({}), sources.named_files_hash()


@pytest.mark.parametrize(
    ("mention", "name", "content", "is_named"),
    [
        ('"res://raw/live.csv"', "raw/live.csv", OWN_SHEET, True),
        ('"res://levels/%d.json" % n', "levels/1.json", OWN_RESULT, True),
        ('"res://story/" + id + suffix', "story/act 1.md", "{}", True),
        ('here.path_join("rules.py")', "deep/rules.py", "{}", True),
        ("'res://wave_{n}.log'.format(at)", "wave_2.log", "{}", True),
        ('id + ".md"', "story/a.md", "{}", False),
        ('DirAccess.open("res://")', "story/a.html", "{}", False),
    ],
)
def test_a_file_that_is_no_part_of_most_games_counts_in_one_that_names_it(
    write_files, mention, name, content, is_named
):
    root = write_files({"game.gd": "# See docs/bots.md\n", name: content.format(1)})
    before = hashes(root)
    (root / name).write_text(content.format(2))
    assert hashes(root) == before

    (root / "game.gd").write_text(f"var file = {mention}\n")
    before = hashes(root)
    (root / name).write_text(content.format(3))
    assert hashes(root)[0] != before[0]
    assert (hashes(root)[1] != before[1]) == is_named  # a record must hold in another checkout
    (root / name).write_text(content.format(2))
    assert hashes(root) == before


def test_reports_leave_the_runs_of_a_game_with_saves_and_data(write_files):
    script = 'var a = ["user://slot%d.json", "res://data/a.json", "res://data/%s.tres"]'
    root = write_files({"game.gd": script, "data/a.json": "1"})
    before = hashes(root)
    write_files({"out.json": "", "old.json": OWN_RESULT.format(1), "README.md": "Hello"})
    assert hashes(root) == before


def test_an_empty_file_line_ends_and_a_links_target_count(write_files):
    root = write_files({"game/a.txt": "1\n", "outside.txt": "1"}) / "game"
    (root / "link.txt").symlink_to(root.parent / "outside.txt")
    seen = [hashes(root)[0]]
    for change in ({"game/hard.flag": ""}, {"game/a.txt": "1\r\n"}, {"outside.txt": "2"}):
        write_files(change)
        seen.append(hashes(root)[0])
    assert len(set(seen)) == 4


def test_a_variable_counts_if_a_script_could_ask_for_it(write_files, monkeypatch):
    root = write_files({"a.gd": 'const KEY = "HARD"', "b.gd": "OS.get_environment(A.KEY)"})
    before = hashes(root)
    monkeypatch.setenv("UNASKED", "1")
    assert hashes(root) == before
    monkeypatch.setenv("HARD", "1")
    assert hashes(root)[0] != before[0]


@pytest.mark.parametrize(
    ("code", "counts"),
    [
        ("seed(Time.get_date_string_from_system().hash())", True),
        ("var is_sunday = Time.get_datetime_dict_from_system().weekday == 0", True),
        ("var saved_at = Time.get_datetime_string_from_system()", False),
    ],
)
def test_the_day_counts_in_a_game_that_reads_the_calendar(write_files, monkeypatch, code, counts):
    root = write_files({"a.gd": code})
    before = hashes(root)
    monkeypatch.setattr("balance_lab.runners.sources.time.strftime", lambda _: "2000-01-01")
    assert (hashes(root)[0] != before[0]) == counts
    assert hashes(root)[1] == before[1]


def test_what_the_editor_has_imported_with_a_plugin_counts(write_files):
    product = f".godot/imported/a.table-{'0' * 32}.res"
    settings = f'importer="tables"\npath="res://{product}"'
    root = write_files({"a.table": "1", "a.table.import": settings, product: "1"})
    before = scan(root)
    write_files({product: "2"})
    assert scan(root).exact_hash({}) != before.exact_hash({})
    assert scan(root).import_hash() != before.import_hash()


def test_a_long_lived_workspace_sees_such_a_file_change(write_files):
    plan = '[runner]\nbot = "bot.gd"'
    game = {"project.godot": "", "balance_lab.toml": plan, "bot.gd": '"res://a.md"', "a.md": "1"}
    with balance_lab.open_lab(write_files(game)) as lab:

        def engine_after(change):
            write_files(change)
            lab.workspace.refresh()
            engine = lab.workspace.local_runner("engine")
            engine.fingerprint(lab.data)
            return engine

        first = engine_after({"b.md": "1"})
        assert engine_after({"b.md": "2"}) is first
        assert engine_after({"a.md": "2"}) is not first
