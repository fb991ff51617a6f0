"""Expected values follow from the C# language specification. No .NET Godot checks them."""

import random
from contextlib import suppress

import pytest

from balance_lab.errors import BalanceLabError
from tests.reading.game import external, resource, scene
from tests.reading.homes import (
    changed_lines,
    check_random_edits,
    held,
    inspected,
    open_game,
    values_of,
)

SPELL = """using Godot;
namespace Game.Magic;

// A class Fake { int Cost = 99; } in a comment, with é and 🔥 before every number.
[GlobalClass]
public partial class Spell : Resource, IHasCost
{
    public const int Base = 4 * 10 / 3;
    [Export(PropertyHint.Range, "0,20")] public int ManaCost { get; set; } = 5;
    [Export] public float Power { get; set; } = 1.0f;
    [Export] public float Reach = 3, Arc = -.5F;
    [Export] public double Odds = 2;
    [Export] public Rarity Rarity { get; set; } = Rarity.Epic;
    [Export] public int Limit = Base + Rules.Bonus;
    [Export] public int Unset { get; set; }
    [Export] public int[] Steps = { 1, 0x10, 1_000 };
    [Export] public Godot.Collections.Array<float> Weights { get; set; } = new() { 1, 2.5f };
    [Export] public Vector2I Size = new(2, 3);
    [Export] public string Title { get; set; } = "Fôo\\t\\"x\\"";
    [Export] public Spell Next { get; set; }
}
"""
RULES = """namespace Game {
public enum Rarity { Common, Rare = 4, Epic }
public record Card(string Name, int Cost, float Speed = 1f);
public static class Rules {
    public const int Bonus = 2;
    public const float Half = 1 / 2, Third = (float)1 / 4;
    public const decimal Tax = 1;
    public static readonly Dictionary<string, Card> Cards = new() {
        ["jab"] = new Card("Jab", 1, 2),
        ["nova"] = new("Nova", Speed: 0.5f, Cost: 3),
    };
    public static readonly (int Hp, float Rate)[] Waves = [(10, 1), (20, 1.5f)];
    public static readonly Dictionary<int, long> Gold = new Dictionary<int, long> { { 1, 50L } };
}}
"""
FILES = {
    "Spell.cs": SPELL,
    "Rules.cs": RULES,
    "frost.tres": resource("Spell.cs", "ManaCost = 14\nWeights = [3, 4]\n"),
    "fire.tres": resource("Spell.cs", 'Next = ExtResource("n")\n', external("frost.tres", "n")),
}


@pytest.fixture
def game(write_files):
    return open_game(write_files, FILES)


def unit(write_files, members, lines="", **others):
    script = f"using Godot;\npublic partial class Unit : Resource {{\n{members}\n}}\n"
    files = {"Unit.cs": script, "unit.tres": resource("Unit.cs", lines)}
    return open_game(write_files, files | {f"{name}.cs": text for name, text in others.items()})


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_resource_has_its_file_s_values_and_its_script_s_defaults(write_files, saved):
    game = open_game(write_files, FILES | {"Spell.cs": saved(SPELL)})
    expected = {
        "ManaCost": 14, "Power": 1.0, "Reach": 3.0, "Arc": -0.5, "Odds": 2.0, "Rarity": 5,
        "Limit": 15, "Unset": 0, "Steps[0]": 1, "Steps[1]": 16, "Steps[2]": 1000,
        "Weights[0]": 3.0, "Weights[1]": 4.0, "Size.x": 2, "Size.y": 3, "Title": 'Fôo\t"x"',
    }  # fmt: skip
    assert repr(held(game, "frost.tres")) == repr(expected)
    rarity = game.read("fire.tres::Next.Rarity")
    assert (rarity.label, rarity.file, rarity.line) == ("Epic", "res://Spell.cs", 13)
    assert changed_lines(game, {"Spell.cs::Arc": 2.25})[1].endswith("Reach = 3, Arc = 2.25F;")


def test_constants_and_tables(game):
    assert repr([game.value(f"Rules.cs::{name}") for name in ("Half", "Third")]) == "[0.0, 0.25]"
    assert repr(held(game, "Rules.cs::Cards")) == repr(
        {"jab.Name": "Jab", "jab.Cost": 1, "jab.Speed": 2.0}
        | {"nova.Name": "Nova", "nova.Speed": 0.5, "nova.Cost": 3}
    )
    assert held(game, "Rules.cs::Waves[1]") == {"Hp": 20, "Rate": 1.5}
    assert game.edited({"Rules.cs::Bonus": 7}).value("frost.tres::Limit") == 20


@pytest.mark.parametrize(
    ("address", "value", "written"),
    [
        ("frost.tres::ManaCost", 12, "ManaCost = 12"),
        ("frost.tres::Power", 2, "Power = 2.0"),
        ("frost.tres::Steps[1]", 2, "Steps = PackedInt32Array(1, 2, 1000)"),
        ("Spell.cs::Power", 2, "= 2.0f;"),
        ("Spell.cs::Reach", 4, "Reach = 4,"),
        ("Spell.cs::Reach", 4.5, "Reach = 4.5f,"),  # 4.5 is a double, and would not compile
        ("Spell.cs::Odds", 0.1, "Odds = 0.1;"),
        ("Spell.cs::Base#2", 20, "4 * 20 / 3;"),
        ("Spell.cs::Title", 'é"\n', '= "é\\"\\n";'),
        ("Rules.cs::Tax", 0.2, "Tax = 0.2m;"),
        ("Rules.cs::Cards.jab.Speed", 2.5, '("Jab", 1, 2.5f),'),
        ("Rules.cs::Gold[1]", 2**40, "{ 1, 1099511627776L }"),
    ],
)
def test_an_edit_is_one_line_in_the_file_s_own_language(game, address, value, written):
    *removed, added = changed_lines(game, {address: value})
    assert written in added and len(removed) <= 1


@pytest.mark.parametrize(
    ("address", "value", "why"),
    [
        ("frost.tres::ManaCost", 21, "outside its range"),
        ("frost.tres::Rarity", 1, "not a member of its enum"),
        ("frost.tres::Unset", 2**31, "would hold -2147483648"),
        ("Rules.cs::Bonus", 2**31, "does not fit in a C# int"),
        ("Spell.cs::Limit", 1, "it is computed"),
        ("Spell.cs::Cast", 1, "C# methods are not read"),
    ],
)
def test_refusals(game, address, value, why):
    with pytest.raises(BalanceLabError, match=why):
        game.edited({address: value})


def test_random_edits(game):
    names = [name for name, value in held(game, "frost.tres").items() if type(value) is float]
    check_random_edits(game, "frost.tres", [f"frost.tres::{one}" for one in names], seed=1)


STORED = "int _hp = 3; [Export] public int Hp {{ get => _hp; set {{ {} }} }}"


@pytest.mark.parametrize(
    ("members", "lines", "value", "warning"),
    [
        (STORED.format("_hp = value; EmitChanged();"), "", 3, ""),
        (STORED.format("this._hp = value;"), "Hp = 9", 9, ""),
        (STORED.format("_hp = Mathf.Min(value, 5);"), "Hp = 9", 9, "its setter at res://Unit.cs:3"),
        (STORED.format("value *= 2; _hp = value;"), "Hp = 9", 9, "its setter"),
        ("[Export] int _hp = 3; public int Hp => _hp;", "_hp = 9", 9, ""),
        ("int _hp; [Export] int Hp { get => _hp * 2; set => _hp = value; }", "Hp = 9", 9, "its"),
        ("int Top = 2; public int Hp => Top * 2;", "", None, ""),
        ("public int Hp => 7;", "", 7, ""),
        ("int Hp = 1; int Top { get => 1; set => Heal(); } void Heal() { Hp++; }", "", 1, "of Top"),
        ("int Hp = 1; public override void _Ready() { Hp *= 2; }", "", 1, "at start-up"),
        ("int Hp = 1; void _Ready() { int Hp = 0; Hp = 2; }", "", 1, ""),
        ("int Hp = 1; void _Ready() { Hit += () => Hp--; F(new X { Hp = 2 }); }", "", 1, ""),
        ("int Hp = 1; void Hit() { Hp -= 1; }", "", 1, ""),
        ("int Hp = 1; public Unit() { Hp = 6; }", "", 6, ""),
        ("[Export] int Hp = 1; public Unit() { Hp = 6; }", "Hp = 9", 9, ""),
        ("int Hp; public Unit() : this(8) {} public Unit(int hp) => Hp = hp;", "", 8, ""),
        ("int Hp; Unit() : this(8) {} Unit(int hp) { hp++; Hp = hp; }", "", 0, "a constructor"),
        ("int Hp = 1; public Unit() { if (Hard) return; Hp = 6; }", "", 1, "in a constructor"),
        ("int Hp = 1; public Unit() { Hp = Roll(); }", "", None, ""),
        ("int Hp = (int)(0.7f * 10);", "", None, ""),
        ("static int Top = 4; int Hp = Top;", "", None, ""),
        ("static readonly int Top = 4; static Unit() { Top = 5; } int Hp = Top;", "", None, ""),
        ("#if DEBUG\nint Hp = 99;\n#else\nint Hp = 1;\n#endif", "", None, ""),
        ("#region Stats\nint Hp = 1;\n#endregion\nvoid F() { int x = ; }", "", 1, ""),
        ("[Export] int Hp = 1;", 'Hp = "many"', None, ""),
    ],
)
def test_what_code_may_change_is_marked_or_unknown(write_files, members, lines, value, warning):
    found = unit(write_files, members, lines).read("unit.tres::Hp")
    assert found.value == value
    assert warning in found.warning and bool(warning) == bool(found.warning)


def test_a_property_and_its_field_are_one_value(write_files):
    game = unit(write_files, STORED.format("_hp = value;") + " int _xp = 4; public int Xp => _xp;")
    listed = [address for address in values_of(inspected(game)) if address.startswith("Unit.cs")]
    assert sorted(listed) == ["Unit.cs::Hp", "Unit.cs::_xp"]
    assert changed_lines(game, {"Unit.cs::Hp": 8})[1].startswith("+int _hp = 8;")


def test_bases_partial_classes_and_namespaces(write_files):
    files = {
        "a/Actor.cs": "namespace A; public partial class Actor : Godot.Node2D {\n"
        "[Export] public int Hp = 1; [Export] public int Armor = 2;\n"
        "public override void _Ready() { SetUp(); } }",
        "b/Actor.cs": "namespace B; public partial class Actor { [Export] public int Hp = 50; }",
        "Orc.cs": "namespace A; public partial class Orc : Actor { public Orc() { Hp = 30; } }",
        "Orc.Rage.cs": "namespace A; partial class Orc : IAngry {\n"
        "[Export] float Rage = 1.5f; override void SetUp() { Armor += 1; } }",
        "orc.tscn": scene(
            '[node name="Orc" type="Node2D"]\nscript = ExtResource("s")\nRage = 2.0\n',
            external("Orc.cs", "s"),
        ),
    }
    game = open_game(write_files, files)
    assert held(game, "orc.tscn::.:") == {"Hp": 30, "Armor": 2, "Rage": 2.0}
    assert "Orc.Rage.cs:2 may change it" in game.read("orc.tscn::.:Armor").warning
    assert changed_lines(game, {"orc.tscn::.:Hp": 31}) == ["+Hp = 31"]


def test_two_files_may_each_hold_a_part_of_the_other_s_class(write_files):
    text = "partial class {0} {{ const int X = Y; }} partial class {1} {{ const int Y = 3; }}"
    game = open_game(write_files, {"A.cs": text.format("A", "B"), "B.cs": text.format("B", "A")})
    assert game.value("A.cs::X") == 3


def test_a_base_class_from_a_library_leaves_the_file_s_values_readable(write_files):
    files = {
        "Unit.cs": "partial class Unit : Kit.Stats {}",
        "u.tres": resource("Unit.cs", "Hp = 4"),
    }
    assert open_game(write_files, files).value("u.tres::Hp") == 4


def test_gdscript_does_not_compute_from_a_doubtful_value(write_files):
    unit(write_files, STORED.format("_hp = value * 2;") + " int Top = 4;", "Hp = 9")
    script = 'const U = preload("res://unit.tres")\nvar a = U.Hp + 1\nvar b = U.Top + 1\n'
    game = open_game(write_files, {"rules.gd": script})
    assert [game.read(f"rules.gd::{name}").value for name in "ab"] == [None, 5]


def test_a_csharp_method_that_gdscript_calls_may_change_anything(write_files):
    unit(write_files, "[Export] int Hp = 4; public void Grow() { Hp++; }")
    script = "extends Resource\n@export var unit: Resource:\n"
    script += "\tset(new):\n\t\tunit = new\n\t\tnew.Grow()\n"
    holder = resource("holder.gd", 'unit = ExtResource("u")', external("unit.tres", "u"))
    game = open_game(write_files, {"holder.gd": script, "holder.tres": holder})
    assert game.read("holder.tres::unit.Hp").value is None


def test_a_default_that_a_subclass_may_keep_is_not_marked_as_overridden(write_files):
    members = "[Export] public int Hp = 1;"
    assert "overrides it" in unit(write_files, members, "Hp = 2").read("Unit.cs::Hp").warning
    game = unit(write_files, members, "Hp = 2", Boss="partial class Boss : Unit {}")
    assert not game.read("Unit.cs::Hp").warning


def test_a_survey_has_the_table_and_names_a_script_that_does_not_parse(write_files):
    broken = {
        "Bad.cs": "class Bad {\nint Hp = ;\n}",
        "Deep.cs": f"class D {{int X={'-(' * 900}1{')' * 900};}}",
    }
    result = inspected(open_game(write_files, FILES | broken))
    assert list(result["catalogs"]["Spell"]) == ["fire.tres", "frost.tres"]
    assert values_of(result)["Rules.cs::Cards.nova.Cost"] == 3
    problems = [(one["file"], one["line"]) for one in result["problems"]]
    assert problems == [("res://Bad.cs", 2), ("res://Deep.cs", None)]


def test_a_damaged_script_gives_values_or_a_message(write_files):
    draw = random.Random(7)
    whole = SPELL.replace(
        "Next { get; set; }", "Next; Spell() : this(1) {} Spell(int a) { Arc = a; }"
    )
    for _ in range(150):
        name, text = draw.choice([("Spell.cs", whole), ("Rules.cs", RULES)])
        start = draw.randrange(len(text))
        damage = draw.choice(["", "", "(", "}", ",", "=>", "new", "[]", "/*", "?", "this"])
        text = text[:start] + damage + text[start + draw.randrange(12) :]
        game = open_game(write_files, FILES | {name: text})
        for address in (name, "frost.tres"):
            with suppress(BalanceLabError):
                game.tree(address)
