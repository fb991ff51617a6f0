import contextlib
import random
import struct

import godot_parser
import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.formats.csv_text import parse_table
from balance_lab.formats.json_text import parse_json
from balance_lab.formats.numbers import engine_float, spell_float
from balance_lab.formats.parameter_sheet import parse_sheet
from balance_lab.formats.resource_text import parse_resource, parse_settings
from balance_lab.formats.terms import Source
from tests.reading.engine import ask
from tests.reading.game import FILES
from tools.benchmarks.parsing import level

HEAD = '[gd_resource type="Resource" format=3]\n[resource]\n'


def plain(term):
    if term.kind == "dictionary":
        return {key.value: plain(item) for key, item in term.value}
    return [plain(item) for item in term.value] if term.kind == "array" else term.value


def test_values_agree_with_godot_parser_and_spans_hold_their_text():
    text = level(20)
    ours = parse_resource(Source("x", text)).internals.values()
    for section, theirs in zip(ours, godot_parser.parse(text).get_sub_resources(), strict=True):
        written = {entry.name: entry.term for entry in section.properties}
        for name in ("title", "count", "delay", "boss", "weights", "drops"):
            assert plain(written[name]) == theirs[name]
        assert text[written["count"].start : written["count"].end] == str(theirs["count"])


def test_floats_are_read_with_the_engines_own_rounding(godot, write_files):
    rng = random.Random(1)
    doubles = [rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30) for _ in range(400)]
    doubles += [abs(struct.unpack("d", rng.randbytes(7) + b"\x11")[0]) for _ in range(50)]
    texts = [*map(repr, doubles), *map(spell_float, doubles), "0." + "0" * 17 + "12", "1e400"]
    body = f"metadata/x = [{', '.join(texts)}]"
    root = write_files({"project.godot": "", "x.tres": HEAD + body})
    addresses = [f"res://x.tres::metadata/x[{index}]" for index in range(len(texts))]
    engine = list(ask(godot, root, addresses).values())
    assert [engine_float(text) for text in texts] == engine
    assert engine[:450] != doubles  # the engine does round wrongly
    assert engine[450:900] == pytest.approx(doubles, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (parse_resource, HEAD + "a = " + "[" * 100_000, "nested more than 100"),
        (parse_resource, HEAD + "a = " + "{1:" * 100_000, "nested more than 100"),
        (parse_resource, HEAD + "a = " + "Array[int]([" * 100_000, "nested more than 100"),
        (parse_resource, HEAD + "a = " + "Object(A," * 100_000, "nested more than 100"),
        (parse_resource, HEAD + 'a = "' + "x" * 1_000_000, "no closing quote"),
        (parse_json, "[" * 100_000, "nested more than 100"),
        (parse_json, '{"a": 1 "b": 2}', "expected ','"),
        (parse_table, 'id,hp\n"rat,3\n', "quotes are not closed"),
        (parse_table, "id,hp\nrat,3\nbat,1,5\n", "more cells"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_bad_text_is_refused_with_its_cause(parse, text, cause):
    with pytest.raises(BalanceLabError, match=cause):
        parse(Source("x", text))


@pytest.mark.parametrize(
    "text",
    [
        "id,hp,gap\nrat,3,0.5\nbat,4,2\n",
        "\ufeffid;hp;gap\r\nrat;3;0.5\r\n;;\r\nbat;4;2",
        "Enemies,,\n\nid,hp,gap\nrat, 3, 0.5\nbat,4,2,\n",
        '"id"\t"hp"\t"gap"\r"rat"\t"3"\t"0.5"\r"bat"\t"4"\t"2"\r',
        "sep=;\nid;hp;gap\n# small ones\nrat;3;0.5\nbat;4;2\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert plain(parse_table(Source("x", text)).term) == {
        "rat": {"id": "rat", "hp": 3, "gap": 0.5},
        "bat": {"id": "bat", "hp": 4, "gap": 2},
    }


def test_fuzzing_yields_only_clean_errors():
    rng = random.Random(7)
    parsers = {"tres": parse_resource, "tscn": parse_resource, "json": parse_json}
    parsers |= {"csv": parse_table, "tsv": parse_table, "godot": parse_settings}
    samples = [(parsers.get(name.rpartition(".")[2]), text) for name, text in FILES.items()]
    samples = [*samples, (parse_sheet, 'Title\naddress;value\na::b;1,5\na::c;"1.234"\n')]
    samples = [sample for sample in samples if sample[0]]
    pieces = [*'[]{}(),:="\\;#&\n\r\t\0-.e9é\ufeff', "\\u", "\\ud800", "9" * 5000, "Array[", "nan"]
    parsed = 0
    for _ in range(12_000):
        parse, text = rng.choice(samples)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *pieces]) + text[at + rng.choice((0, 1, 1, 9)) :]
        with contextlib.suppress(BalanceLabError):
            parse(Source("x", text))
            parsed += 1
    assert 1000 < parsed < 11_000
