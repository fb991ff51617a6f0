"""What a player can do besides clicking buttons: the argument of `run.moves`."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.literals import spell
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.scaffold.drafting.menus import Route, idle_buttons, is_menu, leaves
from balance_lab.scaffold.drafting.source import (
    Script,
    Source,
    arguments_of,
    phrase,
    stem,
    subject,
    text_of,
)

Controls: TypeAlias = dict[str, str]  # each value in GDScript

_HOLDS = re.compile(r"get_(vector|axis|action_(raw_)?strength)|is_(action|(physical_)?key)_pressed")
_NO_MOVE = re.compile(
    r"\b(pause|quit|exit|menu|cancel|esc|escape|restart|reset|debug|cheat|screenshot|fullscreen|"
    r"mute|save|load|console|zoom|camera|cam|pan|f\d+|text|focus|toggle)\b"
)
_DRAGS = re.compile(r"(?i)(?<![a-z])(_get_drag_data|(is_)?dragg(ed|ing)|drag_(start\w*|offset))")
_DROP_PLACES = re.compile(r"\b(enemy|monster|foe|slot|pad|zone|lane|cell|tile|target)\b")
_AIMS = re.compile(r"get_(global_|local_)?mouse_position|\w*event\.(global_)?position")
_CLICKS = re.compile(r"MOUSE_BUTTON_LEFT|InputEventScreenTouch|button_index *== *1\b")
_RUNS_BY_ITSELF = re.compile(
    r"func _(physics_)?process\(delta|move_and_(slide|collide)|func \w*_timeout"
)


def find_controls(source: Source, route: Route) -> Controls:
    scripts = [
        one
        for one in source.scripts.values()
        if not is_menu(one.path) and not re.search(r"\b(camera|debug)\b", phrase(stem(one.path)))
    ]
    inputs: dict[str, str] = {}
    aims = False
    for script in scripts:
        clicks = bool(_CLICKS.search(script.text))
        for name, gesture in _inputs(source, script, route):
            button = _mouse_button(source, name)
            clicks = clicks or button == 1
            if button in (4, 5):
                inputs[name] = "scroll"
            elif not button and inputs.get(name) != "tap":
                inputs[name] = gesture
        listens = {"_input", "_unhandled_input", "_process", "_physics_process"} & {*script.members}
        is_aimed = clicks and listens and _AIMS.search(script.text)
        aims = aims or bool(is_aimed and not _DRAGS.search(script.text))
    controls = {"avoid": _list(map(spell, idle_buttons(source, route)))}
    dragged, targets = _dragged(source), _list(map(spell, _drop_places(source)))
    if dragged:
        controls["drag"] = f"{{{', '.join(f'{spell(one)}: {targets}' for one in dragged)}}}"
        controls["drag_only"] = _list(spell(one) for one, only in dragged.items() if only)
    controls["aim"] = '["field"]' if aims else ""
    for gesture in ("hold", "tap", "scroll"):
        controls[gesture] = _list(name for name, one in inputs.items() if one == gesture)
    controls["waits"] = "true" if any(_RUNS_BY_ITSELF.search(one.text) for one in scripts) else ""
    return {key: value for key, value in controls.items() if value}


def _list(items: Iterator[str]) -> str:
    return f"[{text}]" if (text := ", ".join(items)) else ""


def _inputs(source: Source, script: Script, route: Route) -> Iterator[tuple[str, str]]:
    """Each action or key that the script asks for, in GDScript, with its gesture."""
    leaving = [
        test
        for node in script.tree.walk()
        if node.kind == "if"
        for test, block in zip(node.children[::2], node.children[1::2], strict=False)
        if leaves(source, block, script, route) or "paused" in map(subject, block.walk())
    ]
    passed_over = {part.start for test in leaving for part in test.walk()}
    held_keys: set[int] = set()
    for node in script.tree.walk():
        if node.start in passed_over:
            continue
        if node.kind == "method" and re.match(r"is_action|get_(vector|axis|action)", node.value):
            for name in filter(None, map(text_of, arguments_of(node))):
                is_known = f"input/{name}" in source.settings or name.startswith("ui_")
                if is_known and not _NO_MOVE.search(phrase(name)):
                    yield spell(name), "hold" if _is_held(node) else "tap"
        elif node.kind == "method" and _is_held(node):
            held_keys |= {one.start for one in node.children}
        elif node.kind == "name" and re.fullmatch(r"KEY_(\w|UP|DOWN|LEFT|RIGHT|SPACE)", node.value):
            yield node.value, "hold" if node.start in held_keys else "tap"


def _is_held(call: Node) -> bool:
    return bool(_HOLDS.fullmatch(call.value)) and subject(call.children[0]) == "Input"


def _mouse_button(source: Source, action: str) -> int:
    """What the action is bound to, unless it also has a key."""
    term = source.settings.get("input/" + action.strip('"'))
    text = source.project.text("project.godot")[term.start : term.end] if term else ""
    found = re.search(r'InputEventMouseButton,.*?"button_index": ?(\d+)', text)
    return int(found[1]) if found and "InputEventKey" not in text else 0


def _dragged(source: Source) -> dict[str, bool]:
    """The kinds that can be dragged, and whether that is all that they do."""
    found = {}
    for script in source.scripts.values():
        is_scenery = re.search(
            r"\b(camera|scroll|slider|window|map|panel)\b", phrase(stem(script.path))
        )
        if "_get_drag_data" in script.members or (_DRAGS.search(script.text) and not is_scenery):
            for scene, nodes in source.scenes.items():
                for path in (one for one in nodes if source.script_of(scene, one) is script):
                    # A state machine's script stands for the thing that it is a part of.
                    is_part = not {"Control", "CollisionObject2D", "CollisionObject3D"} & {
                        *ancestry(nodes[path].native)
                    }
                    if len(nodes[path].layers) > 1 or not (is_part or _takes_clicks(script)):
                        continue
                    if not is_part:
                        found[stem(scene if path == "." else script.path)] = True
                    elif (root := source.script_of(scene)) and _takes_clicks(root):
                        found[stem(scene)] = True
            if "_get_drag_data" in script.members and script not in source.attached:
                found[stem(script.path)] = True
    return found


def _takes_clicks(script: Script) -> bool:
    return bool(re.search(r"gui_input|input_event|_get_drag_data|mouse_entered", script.text))


def _drop_places(source: Source) -> list[str]:
    takers = [one for one in source.scripts.values() if "_can_drop_data" in one.members]
    kinds = [
        next((stem(one) for one in source.scenes if source.script_of(one) is it), stem(it.path))
        for it in takers
    ]
    areas = [
        stem(scene)
        for scene, nodes in source.scenes.items()
        if "Area2D" in ancestry(nodes["."].native) and _DROP_PLACES.search(phrase(stem(scene)))
    ]
    return kinds or [*areas, "field"]
