import json

import numpy as np
import pytest

from balance_lab.formulas.runtime import rng
from balance_lab.runners import seeds


def draw(generator, row):
    name, arguments = row["func"], row["args"]
    if name == "shuffle":
        items = list(arguments[0])
        rng.shuffle(generator, items)
        return items
    if row["source"] == "global" and name.startswith("randf"):
        name = f"global_{name}"
    return getattr(rng, name)(generator, *arguments)


def test_every_stream_matches_the_engine(repository):
    rows = json.loads((repository / "golden/conformance/formulas/rng.json").read_text())
    assert len(rows) > 100
    for row in rows:
        generator = rng.Generator(row["seed"])
        assert [draw(generator, row) for _ in row["values"]] == row["values"], row
        assert rng.randi(generator) == row["next_randi"], row


def test_mix_is_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [seeds.mix(1234567, key) % 2**64 for key in range(3)] == published
    assert seeds.mix_many(1234567, np.arange(3)).view(np.uint64).tolist() == published


@pytest.mark.parametrize(
    ("name", "published"),
    [("", 0xCBF29CE484222325), ("a", 0xAF63DC4C8601EC8C), ("foobar", 0x85944171F73967E8)],
)
def test_name_key_is_fnv1a(name, published):
    assert seeds.name_key(name) % 2**64 == published


def test_a_runs_seed_depends_on_its_number_and_not_on_the_range():
    whole = seeds.run_seeds(42, "signoff", "3", 0, 100)
    assert seeds.run_seeds(42, "signoff", "3", 60, 70).tolist() == whole[60:70].tolist()


def test_no_two_seeds_phases_or_levels_share_a_run():
    drawn = [
        seeds.run_seeds(seed, phase, level, 0, 2000)
        for seed in (0, 1, 42, -1, 2**63)
        for phase in ("search", "confirm", "signoff")
        for level in ("1", "2", "12")
    ]
    assert len(np.unique(drawn)) == np.size(drawn)
