"""Pointing a script's calls at the stand-ins changes nothing else of it."""

import pytest

from balance_lab.runners.engine.stand_ins import as_shipped


def shipped(script):
    text = as_shipped("any.gd", script.encode()).decode()
    return text.replace("preload('res://.balance_lab/shipped.gd')", "S")


@pytest.mark.parametrize(
    "receiver",
    [
        "eye",
        "$Body/Eye",
        "%Eye",
        '$"Bödy (2)/Eye"',
        'foes[at + 1].get_node(^"a)b").öga',
        "(child as VisibleOnScreenNotifier2D)",
        "get_parent() \\\n\t\t.eye \\\n\t\t",
    ],
)
@pytest.mark.parametrize("line", ["if not {}:", "x = y and !{}", "f(1,{})", "\t{}  # why"])
def test_a_methods_receiver_is_handed_to_its_stand_in(line, receiver):
    call = line.format(f"{receiver}.is_on_screen()")
    assert shipped(call) == line.format(f"S.is_on_screen({receiver}, )")


def test_a_keyword_is_no_part_of_a_receiver_and_a_bare_call_is_on_self():
    assert shipped("if(eye).is_on_screen():") == "if S.is_on_screen((eye), ):"
    assert shipped("return is_on_screen()") == "return S.is_on_screen(self, )"


@pytest.mark.parametrize(
    "script",
    [
        'print("OS.is_debug_build()")  # eye.is_on_screen()',
        '"""\nOS.has_feature("editor")\n"""',
        "my.OS.has_feature(x) or MY_OS.has_feature(x) or OS.has_features",
        "camera.is_on_screen(point)",
        "func is_on_screen():\n\treturn super.is_on_screen() or is_on_screen()",
        'if OS.has_feature("template"): name = name.trim_suffix(".remap")',
    ],
)
def test_what_only_looks_like_such_a_call_is_left(script):
    assert shipped(script) == script


def test_an_action_with_a_dot_in_its_name_is_no_override():
    settings = b'[input]\ntoggle.debug={\n"deadzone": 0.5,\n"events": []\n}\n'
    assert as_shipped("project.godot", settings).startswith(settings)
