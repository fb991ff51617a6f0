import difflib
import random
import shutil
import subprocess

import pytest

from balance_lab.formats.line_diff import unified_diff


def versions(rng, size, line):
    old = [line(at) for at in range(size)]
    new = [f"changed {one}" if rng.random() < 0.1 else one for one in old]
    for _ in range(rng.choice([0, 1, 4])):
        at = rng.randint(0, len(new))
        new[at:at] = [f"new {rng.random()}\n" for _ in range(rng.choice([1, 3, size // 2]))]
    return old, new


@pytest.mark.parametrize("seed", range(20))
def test_it_is_the_standard_librarys_diff_where_lines_are_distinct(seed):
    rng = random.Random(seed)
    old, new = versions(rng, rng.choice([0, 1, 30]), "line {}\n".format)
    expected = "".join(difflib.unified_diff(old, new, "a/t", "b/t"))
    assert unified_diff("res://t", "".join(old), "".join(new)) == expected


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(12))
def test_git_applies_the_diff_of_a_long_file_with_lines_alike(tmp_path, seed):
    rng = random.Random(seed)
    sides = versions(rng, 1500, lambda _: f"{rng.randrange(40)}\n")
    old, new = ("".join(side)[: rng.choice([None, -1])] for side in rng.sample(sides, 2))
    (tmp_path / "t").write_bytes(old.encode())
    diff = unified_diff("t", old, new).encode()
    command = ["git", "-c", "core.autocrlf=false", "apply"]
    subprocess.run(command, input=diff, cwd=tmp_path, check=True)
    assert (tmp_path / "t").read_bytes() == new.encode()
