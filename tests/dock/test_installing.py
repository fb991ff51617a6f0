"""`init --dock`, and that neither our hashes nor an exported game see the dock."""

import json
import subprocess
import sys
import zipfile

import pytest

from balance_lab.runners.sources import scan
from balance_lab.scaffold.dock import PROGRAM_NOTE, addon_files
from tests.cli.running import balance_lab
from tests.jobs.asking import PATIENCE

OURS, THEIRS = '"res://addons/balance_lab/plugin.cfg"', '"res://addons/z/plugin.cfg"'
PRESET = """[preset.0]
name="all"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter="*.cfg, *.gd"
exclude_filter=""

[preset.0.options]
"""


def add(folder):
    return balance_lab("init", "--dock", "--project", folder, "--json")


def test_it_goes_into_the_godot_project_and_changes_no_file(write_files):
    root = write_files({"balance_lab.toml": "", "game/project.godot": "config_version=5\n"})
    written = add(root).document["written"]
    assert written == sorted(f"game/{name}" for name in (*addon_files(), PROGRAM_NOTE))
    assert (root / "game/project.godot").read_text() == "config_version=5\n"
    assert (root / "game" / PROGRAM_NOTE).read_text() == sys.executable


def test_a_teammate_who_has_it_from_git_only_gets_the_note(game):
    (game / PROGRAM_NOTE).unlink()
    script = game / "addons/balance_lab/dock.gd"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert add(game).document["written"] == [PROGRAM_NOTE]
    assert "already" in balance_lab("init", "--dock", "--project", game).out


@pytest.mark.parametrize(("name", "words"), [("dock.gd", "differs"), ("bot.gd", "other files")])
def test_what_is_in_its_folder_is_never_replaced_or_hidden(write_files, name, words):
    root = write_files({"project.godot": "", f"addons/balance_lab/{name}": "# Mine."})
    before = sorted(root.rglob("*"))
    ran = add(root)
    assert (ran.code, words in ran.err, sorted(root.rglob("*"))) == (2, True, before)
    assert f"addons/balance_lab/{name}" in scan(root).files


def settings(plugins, last, ending):
    section = f"\n[editor_plugins]\n\nenabled=PackedStringArray({', '.join(plugins)})\n"
    text = f"config_version=5\n{section * bool(plugins)}" + "\n[game]\n\nlives=3\n" * (not last)
    return text.replace("\n", ending).encode()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("plugins", [[OURS], [OURS, THEIRS], [THEIRS, OURS]])
def test_no_hash_moves_when_it_is_added_and_switched_on(write_files, plugins, last, ending):
    def hashes(plugins):
        content = settings(plugins, last, ending)
        found = scan(write_files({"project.godot": content}))
        patched = found.source_hash({"project.godot": content})
        return found.source_hash({}), patched, found.exact_hash({}), found.import_hash()

    before = hashes([one for one in plugins if one != OURS])
    add(write_files({}))
    assert hashes(plugins) == before
    assert hashes(['"res://addons/other/plugin.cfg"'])[0] != before[0]


def test_no_reading_sees_it(game, repository):
    words = ("inspect", ".", "--json", "--project")
    without = balance_lab(*words, repository / "tests/workbench/game").document
    assert json.dumps(balance_lab(*words, game).document) == json.dumps(without)


def test_an_exported_game_is_without_it(godot, game, tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    (game / "export_presets.cfg").write_text(PRESET)
    (game / "project.godot").write_bytes(settings([OURS], True, "\n"))
    command = [godot, "--headless", "--path", game, "--export-pack", "all", tmp_path / "game.zip"]
    subprocess.run(command, capture_output=True, timeout=PATIENCE, check=False)
    names = zipfile.ZipFile(tmp_path / "game.zip").namelist()
    assert any(name.startswith("rules.gd") for name in names)
    assert not [name for name in names if "balance_lab" in name]
