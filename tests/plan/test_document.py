import json
import random
import re
import tomllib

import pytest
from jsonschema import Draft202012Validator

from balance_lab import BalanceLabError
from balance_lab.plan.lines import key_lines
from balance_lab.plan.load import load_plan
from balance_lab.plan.validation import SCHEMAS

AWKWARD = '''# [not.a.table]
a = """
[fake]
b = "\\"""""
'x.y' . z = 'it#s' # c = 1
list = [
  1, # ]
  { k = "}", deep = [[2]] },
]
when = 1979-05-27 07:32:00
[[t]]
[[t.u]]
[[t]]
[[t.u]]
[[t.u]]
"\\u00e9" = \'\'\'a\'\'\'\'
[t.v]
w = ""'''
TARGET = '[[target]]\nmetric = "win_rate"\n'


def paths(value, path=()):
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from paths(child, (*path, key))


def mutations(text, count):
    rng = random.Random(1)
    for _ in range(count):
        at = rng.randrange(len(text))
        piece = rng.choice(["", "", *"\"'[]{}=,.#\n\\ -0", "inf", "nan", "true", "[]", "{}"])
        yield text[:at] + piece + text[at + rng.randrange(4) :]


def test_lines_of_keys_in_awkward_toml():
    lines = key_lines(AWKWARD)
    assert lines["x.y", "z"] == 5
    assert lines["list", 1, "deep", 0, 0] == 8
    assert lines["t", 1, "u", 1, "é"] == 16
    assert lines["t", 1, "v", "w"] == 18


def test_the_scanner_finds_the_keys_that_tomllib_does():
    valid = 0
    for text in mutations(AWKWARD, 1500):
        try:
            parsed = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            continue
        valid += 1
        assert set(key_lines(text)) == set(paths(parsed)), text
    assert valid > 200


@pytest.mark.parametrize("path", sorted(SCHEMAS.glob("*.json")), ids=lambda path: path.stem)
def test_each_section_has_a_valid_schema(path):
    Draft202012Validator.check_schema(json.loads(path.read_bytes()))


@pytest.mark.parametrize(
    ("plan", "line", "words"),
    [
        ("\n[matrx]", 2, "Did you mean 'matrix'?"),
        ("[Matrix]", 1, "Did you mean 'matrix'?"),
        ("[matrix]\n\nrun = 5", 3, "Did you mean 'runs'?"),
        ('[catalog.a]\nform = "x"', 2, "Did you mean 'from'?"),
        ('bot = "b.gd"', 1, "belongs under [runner]"),
        ('[runner]\ninclude = ["a"]', 2, "belongs at the top"),
        ("[catalog.a]\nid = false", 1, "needs the key 'from'"),
        ('[matrix]\nruns = "5"', 2, 'must be a whole number, not "5"'),
        ("[matrix]\nruns = 5.0", 2, "must be a whole number"),
        ("[matrix]\nruns = 0", 2, "at least 1, not 0"),
        ("[matrix]\nruns = 1\nruns = 2\n", 3, "defined twice"),
        ("[matrix]\nruns = \n", 2, "not valid TOML"),
        ('[matrix]\nlevels = "boss"', 2, 'write a list: ["boss"]'),
        ('[matrix]\nstyles = ["por"]', 2, "Did you mean 'pro'?"),
        ("schema_version = 0", 1, "must be 1"),
        ("schema_version = 2\nlater = 1", 1, "needs a newer balance_lab"),
        ('project = "nowhere"', 1, "no project.godot in 'nowhere'"),
        ('include = ["none/*.toml"]', 1, "matches no file"),
        ("[style.pro]\nlapse_chance = 12", 2, "at most 1"),
        ("[style.pro]\ntap_rate = nan", 2, "not nan"),
        ("[style.kid]\ntap_rate = 2", 1, 'like = "casual"'),
        ("[style.pro]\nfigures = { hands = 1 }", 2, "already has a figure 'hands'"),
        ("[loadout.a]\ninputs = { day = 2020-01-01 }", 2, "date or time"),
        ("[loadout.a]\nlevels = [1]\n[loadout.b]\nlevels = ['1']", 4, "two default loadouts"),
        ("[matrix]\nlevels = [1]\n[loadout.a]\nlevels = [7]", 4, "unknown level '7'"),
        ('[platform]\nships = ["mobil"]', 2, "Did you mean 'mobile'?"),
        ('[platform]\nships = ["mobile"]', 2, "whether it pauses"),
        ('[platform]\nships = ["mobile"]\npauses = true\n[matrix]\ninputs = ["mouse"]', 5, "touch"),
        ('[target]\nmetric = "time"', 1, "two brackets"),
        (TARGET + "band = [55, 90]", 3, "[0.55, 0.9]"),
        (TARGET + "band = [0.9, 0.5]", 3, "low first"),
        (TARGET + "band = [0, 1]\nquantile = 0.5", 1, "has no quantile"),
        (TARGET + "band = [0, 1]\nlevel = 9", 4, "unknown level '9'"),
        (TARGET + 'band = [0, 1]\ninput = "tuch"', 4, "Did you mean 'touch'?"),
        (TARGET + 'band = [0, 1]\nmode = "endless"', 4, "unknown mode"),
        ((TARGET + "band = [0, 1]\n") * 2, 4, "also at balance_lab.toml:1"),
    ],
)
def test_a_bad_plan_is_refused_at_its_line(refusal, plan, line, words):
    message = refusal(plan)
    assert message.startswith(f"balance_lab.toml:{line}: ")
    assert words in message


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ("#" * 1_000_001, "bytes at most"),
        ("a = " + "[" * 40 + "]" * 40, "32 deep"),
        ("a = " + "[" * 5000 + "]" * 5000, "32 deep"),
        ("[runner]".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=["size", "depth", "stack", "encoding"],
)
def test_limits(refusal, plan, words):
    assert words in refusal(plan)


def test_a_plan_saved_on_windows(lab_of):
    text = "\ufeffinclude = ['more\\a.toml']\r\n[runner]\r\nbot = 'bots\\b.gd'\r\n"
    plan = lab_of(text, {"more/a.toml": "[matrix]\r\nruns = 7\r\n"}).plan
    assert (plan.bot, plan.matrix.runs) == ("res://bots/b.gd", 7)


def test_included_targets_keep_their_own_file_and_line(refusal):
    plan = 'include = ["*.toml"]\n' + TARGET + "band = [0, 1]"
    more = "\n\n" + TARGET + 'band = [0, 1]\nstyle = "x"'
    assert refusal(plan, {"b.toml": more}).startswith("b.toml:6: unknown style 'x'")


def test_a_name_in_two_files_gives_both_places(refusal):
    table = "[loadout.big]\n"
    message = refusal('include = ["b.toml"]\n' + table, {"b.toml": table})
    assert message == "b.toml:1: loadout.big is defined twice\nIt is also at balance_lab.toml:2."


def test_damaged_plans_give_only_clean_errors(repository, write_files):
    page = (repository / "docs/plan.md").read_text(encoding="utf-8")
    whole = "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
    root = write_files({"project.godot": "", "balance_lab.toml": whole})
    assert len(load_plan(root).target_rules) == 2  # the manual's examples are a valid plan
    refused = 0
    for text in mutations(whole, 500):
        (root / "balance_lab.toml").write_text(text, encoding="utf-8")
        try:
            load_plan(root)
        except BalanceLabError as error:
            refused += 1
            assert error.line, text
    assert refused > 100
