"""A write is whole or absent, wherever it is killed, interrupted or out of room."""

import itertools
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from balance_lab import BalanceLabError, files, locks

OLD = {"a.txt": b"old a", "in/b.txt": b"old b", "gone/deep/c.txt": b"c", "kept.txt": b"kept"}
CHANGE = {"a.txt": b"new a", "in/b.txt": b"new b", "gone/": None, "made/deep/d.txt": b"d"}
NEW = {"a.txt": b"new a", "in/b.txt": b"new b", "made/deep/d.txt": b"d", "kept.txt": b"kept"}
STEPS = ("fsync", "link", "replace", "unlink", "mkdir", "rmdir")


def tree(root):
    """Hidden files and empty folders too."""
    return {
        path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else "empty"
        for path in root.rglob("*")
        if path.is_file() or not any(path.iterdir())
    }


def lay_out(root):
    for name, content in OLD.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def before_each_step(patch, action, steps=STEPS):
    """`action` is given the step's number."""
    numbers, busy = itertools.count(), threading.Lock()

    def watched(real):
        def step(*arguments, **options):
            if busy.acquire(blocking=False):
                try:
                    action(next(numbers))
                finally:
                    busy.release()
            return real(*arguments, **options)

        return step

    for name in steps:
        patch.setattr(os, name, watched(getattr(os, name)))


def kills(root, work):
    """A copy of the folder before each step of the work, which is what a kill there leaves."""
    copies = []

    def copy(number):
        copies.append(shutil.copytree(root, root.with_name(f"{root.name}-{number}")))

    with pytest.MonkeyPatch.context() as patch:
        before_each_step(patch, copy)
        work()
    return copies


@pytest.fixture
def killed(tmp_path):
    root = lay_out(tmp_path / "game")
    return kills(root, lambda: files.write_all(root, CHANGE))


@pytest.fixture
def half_written(killed):
    return next(one for one in killed if (one / "a.txt").read_bytes() == b"new a")


def test_after_a_kill_at_any_step_the_next_reader_finds_all_or_none(killed):
    assert any({b"new a", b"old b"} <= set(tree(one).values()) for one in killed)
    for root in killed:
        files.recover(root / "in")
    found = [tree(root) for root in killed]
    assert found == [OLD] * found.count(OLD) + [NEW] * found.count(NEW)
    assert (found[0], found[-1]) == (OLD, NEW)


def test_recovery_can_be_killed_too(half_written):
    for root in kills(half_written, lambda: files.recover(half_written)):
        files.recover(root)
        assert tree(root) == OLD


def test_an_edit_made_after_the_kill_is_kept(killed, caplog):
    mine = dict.fromkeys(["a.txt", "gone/deep/c.txt", "made/deep/d.txt"], b"mine")
    for root in killed:
        for name, content in mine.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        (root / "in/b.txt").unlink()
        files.recover(root)
        assert tree(root) == {**mine, "in": "empty", "kept.txt": b"kept"}
    assert "a.txt was edited after a write that did not end" in caplog.text


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
@pytest.mark.parametrize("again", [0, 2, 5])
def test_ctrl_c_or_a_full_disk_at_any_step_and_once_more(tmp_path, fault, again):
    for first in range(45):
        root = lay_out(tmp_path / str(first))

        def fail(number, at=(first, first + again)):
            if number in at:
                raise fault

        with pytest.MonkeyPatch.context() as patch:
            before_each_step(patch, fail)
            try:
                files.write_all(root, CHANGE)
                allowed = [NEW]
            except KeyboardInterrupt:
                allowed = [OLD, NEW]
                shown = {name: one for name, one in tree(root).items() if name != locks.LOCK_NAME}
                assert shown in allowed
            except BalanceLabError as error:
                assert "No space left" in error.message
                allowed = [OLD]
        files.recover(root)
        assert {name: one for name, one in tree(root).items() if one != "empty"} in allowed


def test_a_disk_without_hard_links(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    root = lay_out(tmp_path / "game")
    for copy in kills(root, lambda: files.write_all(root, CHANGE)):
        files.recover(copy)
        assert tree(copy) in (OLD, NEW)


def test_every_draft_is_flushed_before_any_is_renamed(tmp_path, monkeypatch):
    root, flushed, at_first_rename = lay_out(tmp_path), set(), []
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    before_each_step(monkeypatch, lambda _: at_first_rename.append(set(flushed)), ["replace"])
    files.write_all(root, CHANGE)
    assert {(root / name).stat().st_ino for name in CHANGE if CHANGE[name]} <= at_first_rename[0]


def test_a_file_that_an_editor_makes_during_the_write_is_not_replaced(tmp_path, monkeypatch):
    before_each_step(monkeypatch, lambda _: (tmp_path / "b").write_bytes(b"mine"), ["replace"])
    with pytest.raises(BalanceLabError, match="already exists"):
        files.create_all(tmp_path, {"in/a": b"a", "b": b"b"}, "")
    assert tree(tmp_path) == {"b": b"mine"}


def test_a_scratch_file_is_moved_and_not_read_whole(tmp_path, monkeypatch):
    (tmp_path / "scratch").write_bytes(b"runs")
    read = Path.read_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda path: read(path) if ".bal" in path.name else 1 / 0)
        files.write_all(tmp_path / "out", {"runs.parquet": tmp_path / "scratch"})
    assert tree(tmp_path) == {"out/runs.parquet": b"runs"}


def test_a_damaged_journal_is_an_error_that_loses_nothing(half_written):
    (half_written / ".balance_lab.undo").write_text("[")
    with pytest.raises(BalanceLabError, match="list of its files is damaged"):
        files.recover(half_written)
    assert b"old a" in tree(half_written).values()


def test_the_journals_names_are_not_for_other_files(tmp_path):
    with pytest.raises(BalanceLabError, match="needs this name"):
        files.create_all(tmp_path, {"a": b"", "in/.balance_lab.undo": b"{}"}, "")
    assert tree(tmp_path) == {}


def test_a_folder_that_takes_no_lock_is_read_unless_it_is_mixed(half_written, monkeypatch):
    def read_only(*arguments):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(locks, "_acquire", read_only)
    with files.holding(half_written / "in"):
        pass
    with pytest.raises(BalanceLabError, match="cannot be undone: Permission denied"):
        files.recover(half_written)


def test_a_lock_whose_file_the_last_holder_removed_is_taken_anew(tmp_path, monkeypatch):
    real, removals = locks.lock_file, [Path.unlink]

    def lock_late(file, **options):
        lock = real(file, **options)
        while removals and sys.platform != "win32":  # there an open file cannot be removed
            removals.pop()(file)
        return lock

    monkeypatch.setattr(locks, "lock_file", lock_late)
    with locks.lock_folder(tmp_path), pytest.raises(BlockingIOError):
        real(tmp_path / locks.LOCK_NAME, alone=True)


def test_processes_and_threads_take_turns_whatever_their_caches(tmp_path, repository):
    code = """if True:
        import sys
        from concurrent.futures import ThreadPoolExecutor
        from pathlib import Path
        from balance_lab.files import holding, write_all
        root = Path(sys.argv[1])
        def count(_):
            with holding(root):
                write_all(root, {"n": (root / "n").read_bytes() + b"."})
        list(ThreadPoolExecutor(2).map(count, range(40)))
    """
    (tmp_path / "n").touch()
    started = [
        subprocess.Popen(
            [sys.executable, "-c", code, tmp_path],
            cwd=repository,
            env={**os.environ, "BALANCE_LAB_CACHE": str(tmp_path / cache)},
        )
        for cache in "abc"
    ]
    assert [process.wait() for process in started] == [0, 0, 0]
    assert tree(tmp_path) == {"n": b"." * 120}
