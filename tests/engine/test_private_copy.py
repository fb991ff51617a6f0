"""The user's folder never changes, and the copy follows it."""

import os
import shutil
import subprocess
import zipfile

import pytest

import balance_lab
from balance_lab.editing.params import export_params
from balance_lab.errors import BalanceLabError
from balance_lab.plan.sections import EngineSettings
from balance_lab.results.archive.packing import pack_project
from balance_lab.runners.engine.private_copy import PrivateCopy
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.sources import scan
from tests.engine.playing import batch_of, contents, data_of


@pytest.fixture
def imports(monkeypatch):
    commands = []
    run = subprocess.Popen

    def counting(command, **options):
        if "--import" in command:
            commands.append(command)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "Popen", counting)
    return commands


def test_a_game_that_writes_and_deletes_touches_only_its_copy(runner, game, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    save = tmp_path / "godot/app_userdata/Awkward habits/save.txt"
    save.parent.mkdir(parents=True)
    save.write_text("level 99")
    before = contents(game), contents(tmp_path)
    for _ in range(2):  # the second command finds the copy mended
        outcomes = runner(store_runs=False).play(data_of(game), batch_of("vandal", [1, 2]))
        assert set(outcomes.metrics["found"]) == {0}
        assert set(outcomes.metrics["ogre"]) == {len((game / "ogre.tres").read_bytes())}
        assert outcomes.metrics["plugin_ran"][0] == 0
    assert (contents(game), contents(tmp_path)) == before
    assert not (game / ".godot").exists()


def test_each_process_has_its_own_user_folder(runner, game):
    tags = runner(jobs=2).play(data_of(game), batch_of("whereabouts", range(30))).tags
    assert len(set(tags["process"])) == len(set(tags["user"])) == 2


def test_a_what_if_patches_a_const_table_with_no_new_import(runner, game, imports):
    engine = runner(store_runs=False)

    def hp(patches):
        return engine.play(data_of(game, patches), batch_of("coin", [1])).metrics["hp"][0]

    rules = (game / "rules.gd").read_bytes()
    assert hp({}) == 40
    imports.clear()
    assert hp({"rules.gd": rules.replace(b"40", b"70")}) == 70
    assert hp({}) == 40
    assert hp({"rules.gd": rules.replace(b"40", b"55")}) == 55
    assert (game / "rules.gd").read_bytes() == rules
    engine = runner(store_runs=False)  # the copy was left patched
    assert hp({}) == 40
    assert imports == []


def test_the_copy_follows_edits_and_imports_only_for_a_new_class(runner, game, tmp_path, imports):
    root = shutil.copytree(game, tmp_path / "edited")

    def play():
        return runner().play(data_of(root), batch_of("coin", [1]))

    assert play().metrics["hp"][0] == 40
    rules = root / "rules.gd"
    rules.write_text(rules.read_text().replace("40", "41"))
    assert play().metrics["hp"][0] == 41
    assert len(imports) == 1
    (root / "extra.gd").write_text("class_name Extra\n\nconst HP := 42\n")
    rules.write_text(rules.read_text().replace("41", "Extra.HP"))
    assert play().metrics["hp"][0] == 42
    assert len(imports) == 2


def test_two_commands_at_once_do_not_see_each_others_patches(runner, godot, game, monkeypatch):
    first, second = runner(store_runs=False), EngineRunner("bots/function.gd", 1, godot)
    patched = data_of(game, {"rules.gd": (game / "rules.gd").read_bytes().replace(b"40", b"70")})
    first.play(data_of(game), batch_of("coin", [1]))
    imported = first._copy.folder / ".godot"
    # Spares the test an import.
    monkeypatch.setattr(
        PrivateCopy, "_import", lambda copy: shutil.copytree(imported, copy.folder / ".godot")
    )
    try:
        assert second.play(patched, batch_of("coin", [1])).metrics["hp"][0] == 70
        assert first.tell(data_of(game), batch_of("coin", [1])).outcomes.metrics["hp"][0] == 40
    finally:
        second.close()


def test_the_source_hash_follows_the_game_and_nothing_else(game, tmp_path):
    root = shutil.copytree(game, tmp_path / "hashed")

    def source_hash(patches=None, **settings):
        return EngineRunner("bots/function.gd", settings=EngineSettings(**settings)).fingerprint(
            data_of(root, patches)
        )

    original = source_hash()
    rules = (root / "rules.gd").read_bytes()
    (root / "rules.gd").write_bytes(rules.replace(b"\n", b"\r\n"))
    (root / "rules.gd.uid").write_text("uid://abc\n")
    (root / "README.md").write_text("A game.")
    (root / "result.json").write_text('{\n  "schema_version": 1,\n  "command": "simulate"}')
    (root / "loop").symlink_to(root)
    assert source_hash() == original

    patched = source_hash({"rules.gd": rules.replace(b"40", b"41")})
    (root / "rules.gd").write_bytes(rules.replace(b"40", b"41"))
    assert source_hash() == patched != original
    (root / "bosses.json").write_text("[1]")
    assert len({source_hash(), source_hash(fps=30), patched}) == 3
    assert source_hash(exclude=["res://bosses.*"]) == patched


def test_an_edit_after_the_command_began_is_not_played_under_the_old_hash(runner, game, tmp_path):
    root = shutil.copytree(game, tmp_path / "racing")
    engine = runner()
    engine.fingerprint(data_of(root))
    (root / "rules.gd").write_text("extends Node\n")
    with pytest.raises(BalanceLabError, match="changed after the command began"):
        engine.play(data_of(root), batch_of("coin", [1]))


def test_a_patch_that_keeps_the_size_and_time_of_a_file_is_still_undone(runner, game):
    engine = runner(store_runs=False)
    engine._launch_for(data_of(game))
    copied = engine._copy.folder / "rules.gd"
    before = copied.stat()
    engine._launch_for(data_of(game, {"rules.gd": copied.read_bytes().replace(b"40", b"70")}))
    os.utime(copied, ns=(before.st_atime_ns, before.st_mtime_ns))  # as on a disk with coarse times
    runner()._launch_for(data_of(game))
    assert copied.read_bytes() == (game / "rules.gd").read_bytes()


def test_a_what_if_on_a_file_that_a_plugin_imports_is_refused(godot, write_files, monkeypatch):
    monkeypatch.setattr(PrivateCopy, "_import", lambda copy: None)
    files = {"project.godot": "", "bot.gd": "", "plain.csv": "a", "table.csv": "a"}
    files["plain.csv.import"] = '[remap]\n\nimporter="keep"\n'
    files["table.csv.import"] = '[remap]\n\nimporter="some.plugin"\n'
    root, engine = write_files(files), EngineRunner("bot.gd", 1, godot)
    engine._launch_for(data_of(root, {"plain.csv": b"b"}))
    with pytest.raises(BalanceLabError, match="would not reach the game"):
        engine._launch_for(data_of(root, {"table.csv": b"b"}))
    engine.close()


def test_saved_results_and_the_cache_are_left_out_and_the_game_beside_them_is_not(
    write_files, monkeypatch
):
    meta = '{"schema_version": 1, "command": "meta", "results": {"simulate.json": {}}}'
    ours = ["data/simulate_cells.csv", "out/.gdignore", "out/chart.png", "cache/runs.jsonl"]
    game = ["project.godot", "data/goblin.tres", "data/items.csv", "mod/meta.json", "mod/a.gd"]
    root = write_files(
        dict.fromkeys(ours + game, "x") | {"data/meta.json": meta, "out/meta.json": meta}
    )
    monkeypatch.setenv("BALANCE_LAB_CACHE", str(root / "cache"))
    assert sorted(scan(root).files) == sorted(game)


def test_new_calibration_cells_keep_the_stored_runs(write_files):
    root = write_files({"project.godot": "", "golden/cells.json": "[1]"})
    before = scan(root).exact_hash({})
    (root / "golden/cells.json").write_text("[2]")
    assert scan(root).exact_hash({}) == before


def test_a_checkout_on_windows_or_a_mac_has_the_same_source_hash(write_files):
    linux = {"project.godot": "a\nb\n", "LICENSE": "c\nd\n", "\xe9.png": b"\0\n"}
    other = {"project.godot": "a\r\nb\r\n", "LICENSE": "c\r\nd\r\n", "e\u0301.png": b"\0\n"}
    other |= {"Thumbs.db": "x", ".DS_Store": "x", "main.tscn41.tmp": "x"}
    trees = {"linux": linux, "other": other, "new_art": linux | {"\xe9.png": b"\0\r\n"}}
    root = write_files({f"{at}/{name}": tree[name] for at, tree in trees.items() for name in tree})
    here, there, changed = (scan(root / at).source_hash({}) for at in trees)
    assert here == there != changed


def test_what_our_commands_leave_in_a_game_does_not_change_its_hash(write_files):
    files = {"project.godot": "", "rules.gd": "const HP := 3\n", "balance_lab.toml": ""}
    root = write_files(files)
    before = scan(root).exact_hash({})
    with balance_lab.open_lab(root) as lab:
        export_params(lab, root / "sheet.csv")
        pack_project(lab, root / "handover.zip")
    (root / "junit.xml").write_text("<testsuites/>")
    assert scan(root).exact_hash({}) == before
    with zipfile.ZipFile(root / "mod.zip", "w") as mod:
        mod.writestr("manifest.json", '{"name": "more goblins"}')
    assert scan(root).exact_hash({}) != before
