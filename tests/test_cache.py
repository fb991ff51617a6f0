"""The cache may forget anything. It never gives a wrong value, or removes what is in use."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from balance_lab import cache
from balance_lab.cache import CacheFolder, Store

DAY = 86400
WRITER = """
import sys
from balance_lab.cache import Store
store = Store("kind", "shared")
for number in range(int(sys.argv[2])):
    store.put(f"{sys.argv[1]}{number}", b"%d" % number * 100)
    print(flush=True)
"""
HOLDER = """
from balance_lab.cache import CacheFolder
held = CacheFolder("kind", "theirs")
print(flush=True)
input()
"""


@pytest.fixture(autouse=True)
def kind(tmp_path, monkeypatch):
    monkeypatch.setenv("BALANCE_LAB_CACHE", str(tmp_path))
    return tmp_path / "kind"


@pytest.fixture
def store():
    with closing(Store("kind", "shared")) as opened:
        yield opened


@pytest.fixture
def start(repository):
    def run(*arguments):
        command = [sys.executable, "-c", *arguments]
        return subprocess.Popen(
            command, cwd=repository, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    return run


def fill(store, prefix, count):
    for number in range(count):
        store.put(f"{prefix}{number}", b"%d" % number * 100)


def found(store, prefix, count):
    """How many of the entries are there. Each must have its own value."""
    values = [store.get(f"{prefix}{number}") for number in range(count)]
    assert all(value in (None, b"%d" % number * 100) for number, value in enumerate(values))
    return count - values.count(None)


def age(folder, days):
    os.utime(folder, (time.time() - days * DAY,) * 2)


def names(kind):
    return sorted(one.name for one in kind.iterdir() if one.is_dir())


def test_processes_and_threads_write_at_once_and_lose_nothing(store, start):
    writers = [start(WRITER, prefix, "200") for prefix in "ab"]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda prefix: fill(store, prefix, 200), "cde"))
    for writer in writers:
        writer.communicate()
    assert [found(store, prefix, 200) for prefix in "abcde"] == [200] * 5


def test_a_killed_writer_loses_no_finished_entry(store, start):
    with start(WRITER, "a", "1000000") as writer:
        for _ in range(100):
            writer.stdout.readline()
        writer.kill()
        finished = 100 + writer.stdout.read().count(b"\n")
    assert found(store, "a", finished) == finished
    fill(store, "b", 3)
    assert found(store, "b", 3) == 3


@pytest.mark.parametrize("damage", ["a changed value", "cut short", "noise", "noise everywhere"])
def test_a_damaged_store_gives_no_wrong_value_and_works_again(store, kind, damage):
    fill(store, "a", 100)
    store.close()
    file = kind / "shared" / "store"
    whole = file.read_bytes()
    damaged = {"a changed value": whole.replace(b"7" * 50, b"8" * 50), "cut short": whole[:-5000]}
    for one in kind.rglob("*") if damage == "noise everywhere" else [file]:
        if one.is_file():
            one.write_bytes(damaged.get(damage) or random.Random(1).randbytes(9000))
    assert found(store, "a", 100) < 100
    fill(store, "a", 100)
    assert found(store, "a", 100) == 100
    with pytest.raises(BlockingIOError):
        CacheFolder("kind", "shared", alone=True)


def test_a_read_only_store_is_read(store, monkeypatch):
    fill(store, "a", 3)
    store.close()
    connect = cache._connect  # file modes would not stop an administrator
    monkeypatch.setattr(
        cache,
        "_connect",
        lambda file, **more: connect(f"{file.as_uri()}?mode=ro", uri=True, **more),
    )
    fill(store, "b", 3)
    assert (found(store, "a", 3), found(store, "b", 3)) == (3, 0)


def test_a_cache_that_cannot_be_made_keeps_nothing(store, kind):
    kind.write_text("a file is in the way")
    fill(store, "a", 3)
    assert found(store, "a", 3) == 0


def test_a_suspended_writer_is_waited_for_once(store, kind, monkeypatch):
    monkeypatch.setattr(cache, "_WAIT_SECONDS", 0.01)
    fill(store, "a", 3)
    with closing(sqlite3.connect(kind / "shared" / "store")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert store.get("a0") is None
    assert store.get("a0") is None
    with closing(Store("kind", "shared")) as later:
        assert found(later, "a", 3) == 3


def test_an_entry_goes_after_30_days_unless_it_was_read(store, monkeypatch):
    began = time.time()
    for day, key in [(0, "unread"), (0, "read"), (20, "younger"), (35, "newest")]:
        monkeypatch.setattr(time, "time", lambda day=day: began + day * DAY)
        store.put(key, b"value")
        store.get("read")
    assert [key for key in ("unread", "read", "younger") if store.get(key)] == ["read", "younger"]


def test_folders_go_by_age_and_by_number(kind):
    for name, days in {"a": 29, "b": 2, "c": 1, "old": 31}.items():
        CacheFolder("kind", name).close()
        age(kind / name, days)
    CacheFolder("kind", "new").close()
    assert names(kind) == ["a", "b", "c", "new"]
    CacheFolder("kind", "a", keep=3).close()
    assert names(kind) == ["a", "c", "new"]


def test_a_folder_stays_for_just_as_long_as_someone_holds_it(kind, store, start):
    fill(store, "a", 1)
    with start(HOLDER) as holder, closing(CacheFolder("kind", "mine", alone=True)):
        holder.stdout.readline()
        with pytest.raises(BlockingIOError):
            CacheFolder("kind", "mine")
        for name in names(kind):
            age(kind / name, 99)
        CacheFolder("kind", "new", keep=1).close()
        assert names(kind) == ["mine", "new", "shared", "theirs"]
        holder.kill()
    store.close()
    CacheFolder("kind", "new").close()
    assert names(kind) == ["new"]


def test_a_folder_that_the_cache_did_not_make_is_never_evicted(kind):
    (kind / "enemies").mkdir(parents=True)
    (kind / "enemies" / "slime.gd").write_text("extends Node")
    age(kind / "enemies", 99)
    CacheFolder("kind", "new", keep=1).close()
    assert [one.name for one in (kind / "enemies").iterdir()] == ["slime.gd"]
