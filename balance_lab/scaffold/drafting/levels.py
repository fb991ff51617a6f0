"""A game's levels, and the ways in which a bot might start one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.literals import spell
from balance_lab.gamedata.folder import natural
from balance_lab.scaffold import naming
from balance_lab.scaffold.catalogs import Levels
from balance_lab.scaffold.drafting.menus import LEVEL_WORDS, Route, changes_scene
from balance_lab.scaffold.drafting.source import (
    Script,
    Source,
    arguments_of,
    assigned_to,
    is_static,
    phrase,
    stem,
    subject,
    text_of,
)

MAX_LEVELS = 100
CHOSEN = "LEVELS[run.level]"
SKIPS_MENUS = "The draft skips the menus, and whatever else they set up."
_LEVEL = re.compile(rf"\b({LEVEL_WORDS})s?\b")
_NO_LEVEL = re.compile(
    r"\b(xp|exp|experience|upgrades?|costs?|volume|colou?rs?|stars?|unlock\w*|scores?|tile|player|"
    r"music|log|zoom|tower|skill|weapon|completed?|best|max|data|grid|cells?)\b(?<!level data)"
)


@dataclass(frozen=True)
class Selector:
    """A variable or a function of the game that decides which level is played."""

    values: Mapping[str, str]  # GDScript, by the level's name
    script: Script
    member: Node  # a `var`, or a `func` that takes the value
    place: str
    chosen: str = CHOSEN  # what is given to it


@dataclass(frozen=True)
class Start:
    """A way to start a run, as lines of the bot's `setup`."""

    lines: Sequence[str]
    about: str
    levels: Mapping[str, str] = field(default_factory=dict)
    check: str = "true"  # GDScript that holds once the right level has started
    doubt: str = ""
    next_level: str = ""  # GDScript that holds once the game has gone on to the next


def find_selectors(source: Source, listed: Levels) -> list[Selector]:
    """The likeliest first. `listed` are the levels that the plan's survey found."""
    found: list[Selector] = []
    for script in source.scripts.values():
        for member in script.members.values():
            for node in member.walk():
                for values, key in _selections(source, script, node, listed):
                    found += _selectors(source, script, member, values, key)
    found += _row_holders(source, listed)
    found = [one for one in found if 1 < len(one.values) <= MAX_LEVELS]
    unique: dict[tuple[Script, str], Selector] = {}
    for one in found:
        unique.setdefault((one.script, one.member.value), one)
    return sorted(
        unique.values(),
        key=lambda one: (
            "difficult" in one.member.value.lower(),
            list(one.values) != list(listed.places),
            not source.global_name(one.script),
        ),
    )


def _is_about_levels(name: str) -> bool:
    return bool(_LEVEL.search(phrase(name))) and not _NO_LEVEL.search(phrase(name))


def _selections(
    source: Source, script: Script, node: Node, listed: Levels
) -> Iterator[tuple[dict[str, str], Node]]:
    """`TABLE[key]`, `TABLE.get(key)` and `"level_%d.tscn" % key`: the key's values, and the key."""
    if node.kind == "index" or (
        node.kind == "method" and node.value == "get" and node.children[1:]
    ):
        table = source.member(node.children[0], script)
        if table and table[1].kind in ("const", "var") and _is_about_levels(table[1].value):
            yield _rows(source, *table, listed), node.children[1]
    elif node.kind == "binary" and node.value in ("%", "+"):
        pattern, keys = _pattern(source, script, node)
        if len(keys) == 1 and pattern.startswith("res://") and _LEVEL.search(phrase(pattern)):
            yield _files(source, pattern), keys[0]


def _pattern(source: Source, script: Script, node: Node) -> tuple[str, list[Node]]:
    """A path that is put together, with `*` for each part that varies."""
    if node.kind == "binary" and node.value == "+" and not node.children[1].is_number:
        (left, first), (right, second) = (_pattern(source, script, one) for one in node.children)
        return left + right, first + second
    if node.kind == "binary" and node.value == "%":
        text, given = _pattern(source, script, node.children[0])[0], node.children[1]
        return re.sub(r"%\d*[ds]", "*", text), list(
            given.children if given.kind == "array" else [given]
        )
    constant = source.member(node, script)
    text = text_of(constant[1].children[1] if constant and constant[1].kind == "const" else node)
    return (text, []) if text else ("*", [node])


def _files(source: Source, pattern: str) -> dict[str, str]:
    before, _, after = pattern.partition("*")
    values = {}
    for path in sorted(source.project.glob(pattern), key=natural):
        part = path[len(before) : len(path) - len(after)]
        values[stem(path)] = str(int(part)) if part.isdecimal() else spell(part)
    numbered = {name: value for name, value in values.items() if value.isdecimal()}
    return numbered if len(numbered) > 1 else values


def _rows(source: Source, script: Script, table: Node, listed: Levels) -> dict[str, str]:
    literal = table.children[1]
    if literal.kind == "array":
        names = [_row_name(source, row) for row in literal.children]
        if "" in names or len(set(names)) < len(names):
            names = [str(index + 1) for index in range(len(names))]
        return {name: str(index) for index, name in enumerate(names)}
    if literal.kind == "dictionary":
        keys = [
            (str(key.value), spell(key.value))
            if key.kind in ("literal", "string_name")
            else (subject(key).lower(), spell(source.enum_value(key, script)))
            for key in literal.children[::2]
        ]
        return {name: value for name, value in keys if name and value != "null"}
    if paths := source.exported_list(script, table.value):
        return {stem(path): str(index) for index, path in enumerate(paths)}
    # It is filled as the game starts, perhaps from the file that the plan's levels are in.
    places = list(listed.places.items())
    if places and places[0][1].partition("::")[0].removeprefix("res://") in script.text:
        is_list = places[0][1].endswith("[0]")
        return {name: spell(at if is_list else name) for at, (name, _) in enumerate(places)}
    return {}


def _row_name(source: Source, row: Node) -> str:
    if row.kind == "dictionary":
        entries = dict(zip(map(text_of, row.children[::2]), row.children[1::2], strict=True))
        named = (text_of(entries[key]) for key in ("id", "name", "title") if key in entries)
        return naming.snake(next(named, ""))
    text = text_of(arguments_of(row)[0] if row.kind == "call" and row.children else row)
    return stem(source.locate(text)) if "://" in text else text


def _selectors(
    source: Source, script: Script, member: Node, values: dict[str, str], key: Node
) -> Iterator[Selector]:
    """Follows the key back to what a bot can set."""
    place, local = script.place(key), {one.value: one for one in member.walk() if one.kind == "var"}
    is_function = member.kind == "func"
    parameters = [one.value for one in member.children[0].children] if is_function else []
    for _ in range(6):
        is_sum = key.kind == "binary" and key.value in ("+", "-") and key.children[1].is_number
        is_wrapped = key.kind == "call" and re.match("int|str|clamp|min|wrap", key.value)
        if is_sum and all(value.lstrip("-").isdecimal() for value in values.values()):
            shift = int(key.children[1].value) * (1 if key.value == "-" else -1)
            values = {name: str(int(value) + shift) for name, value in values.items()}
            key = key.children[0]
        elif (is_wrapped and key.children) or (key.kind, key.value) == ("binary", "%"):
            key = key.children[0]
        elif key.kind == "name" and key.value in local and key.value not in parameters:
            key = local[key.value].children[1]
    if key.kind == "name" and key.value in parameters:
        if _takes_one(member) and key.value == parameters[0] and _starts(member):
            yield Selector(values, script, member, place)
        for caller, given in source.calls.get(member.value, ()):
            for argument in given[parameters.index(key.value) :][:1]:
                if (held := source.member(argument, caller)) and held[1].kind == "var":
                    yield Selector(values, *held, place)
    elif key.kind != "method" and (held := source.member(key, script)) and held[1].kind == "var":
        yield Selector(values, *held, place)


def _takes_one(function: Node) -> bool:
    given = function.children[0].children
    return bool(given) and all(one.children[1].present for one in given[1:])


def _starts(function: Node) -> bool:
    verbs = r"\b(start|load|play|select|set|go|goto|begin|change|new|choose|enter|open)\b"
    return bool(re.search(verbs, phrase(function.value)))


def _row_holders(source: Source, listed: Levels) -> Iterator[Selector]:
    """Variables that hold the level itself: a resource, a scene, its path or a table's row."""
    places = listed.places
    first = next(iter(places.values()), "")
    file, _, path = first.partition("::")
    table = source.scripts.get(file)
    for script in source.scripts.values():
        for name, member in script.of_kind("var").items():
            declared, initial = member.children[0].value, member.children[1]
            is_plain = declared in ("int", "float", "bool") or type(initial.value) in (
                int,
                float,
                bool,
            )
            if is_plain or declared.startswith("Array") or not _is_about_levels(name):
                continue
            place = script.place(member)
            if file.endswith((".tres", ".tscn")) and not path:
                files = {level: spell(one) for level, one in places.items()}
                wanted = source.class_of(file)
                if declared == "String" or text_of(initial):
                    if text_of(initial) in places.values() or "path" in name:
                        yield Selector(files, script, member, place)
                elif declared == wanted or set(source.paths_in(initial, script)) & {
                    *places.values()
                }:
                    yield Selector(files, script, member, place, f"load({CHOSEN})")
            elif table and (owner := source.global_name(table)):
                table_name = re.split(r"\W", path)[0]
                held = [
                    initial,
                    *(v for one in source.scripts.values() for v in assigned_to(one.tree, name)),
                ]
                rows = (one.children[0] for one in held if one.kind in ("index", "attribute"))
                if table_name in map(subject, rows):
                    values = _rows(source, table, table.members[table_name], listed)
                    yield Selector(values, script, member, place, f"{owner}.{table_name}[{CHOSEN}]")


def through_menus(source: Source, route: Route) -> Start:
    """With the levels that the menus offer, if they do."""
    lines = [f"run.start_scene({spell(route.main)})"]
    lines += [f"await run.click({CHOSEN if one is None else spell(one)})" for one in route.steps]
    if route.scene not in ("", route.main):
        lines += _awaiting(source, route.scene)
    levels: dict[str, str] = {}
    for one in route.choices:
        name = re.sub("^(start|play)_", "", naming.snake(one.caption or one.handle))
        levels[naming.unused(levels, name)] = spell(one.handle)
    about = "clicks through the menus" if route.steps else f"starts {source.what(route.main)}"
    return Start(lines, about, levels)


def _awaiting(source: Source, scene: str) -> list[str]:
    return [f"while not run.game.find({spell(source.what(scene))}):", "\tawait run.ticked"]


def variable_of(source: Source, selector: Selector) -> str:
    """Its name in a bot, where any script can reach it."""
    owner = source.global_name(selector.script)
    owner = owner or (selector.script.tree.value if is_static(selector.member) else "")
    return f"{owner}.{selector.member.value}" if owner else ""


def starts_of(source: Source, selector: Selector, route: Route) -> Iterator[Start]:
    """The one that skips least of the game first."""
    name, chosen = variable_of(source, selector), selector.chosen
    skips = ""
    if route.main != route.scene:
        skips = SKIPS_MENUS
    scene = [f"run.start_scene({spell(route.scene)})"] if route.scene else []
    start = Start([], "", selector.values, doubt=skips)
    if not name:
        if source.script_of(route.scene) is selector.script and selector.member.kind == "var":
            own = selector.member.value
            lines = [f"var scene: Node = load({spell(route.scene)}).instantiate()"]
            lines += [f"scene.{own} = {chosen}", "run.start_scene(scene)"]
            check = f"run.tree.current_scene.{own} == {chosen}"
            about = f"sets {own} of {source.what(route.scene)} (see {selector.place})"
            yield replace(start, lines=lines, about=about, check=check)
        return
    functions = [selector.member]
    if selector.member.kind == "var":
        start = replace(start, check=f"{name} == {chosen}")
        if all(value.isdecimal() for value in selector.values.values()) and chosen == CHOSEN:
            start = replace(start, next_level=f"{name} > {CHOSEN}")
        functions = [
            one
            for one in selector.script.of_kind("func").values()
            if _takes_one(one) and _starts(one)
            for value in assigned_to(one, selector.member.value)
            if one.children[0].children[0].value in map(subject, value.walk())
            if not any(part.kind == "index" for part in value.walk())
        ]
    owner = name.partition(".")[0]
    for function in functions:
        lines = [f"{owner}.{function.value}({chosen})"]
        about = f"calls {owner}.{function.value} (see {selector.place})"
        if changes_scene(source, function, selector.script):
            lines = [f"var menu: Node = run.start_scene({spell(route.main)})", *lines]
            lines += ["while is_instance_valid(menu) or not run.tree.current_scene:"]
            lines += ["\tawait run.ticked"]
            yield replace(start, lines=lines, about=about, doubt="")
        elif scene:
            yield replace(start, lines=lines + scene, about=about)
    if selector.member.kind == "var":
        lines, about = [f"{name} = {chosen}"], f"sets {name} (see {selector.place})"
        if route.steps and route.scene and not route.choices:
            menus = through_menus(source, route)
            yield replace(
                start, lines=[*lines, *menus.lines], about=f"{about}, and {menus.about}", doubt=""
            )
        if scene:
            yield replace(start, lines=lines + scene, about=about)


def scene_start(listed: Levels, route: Route) -> Iterator[Start]:
    """Where each level is a scene of its own."""
    if listed.places and all(
        one.removesuffix("::.:").endswith(".tscn") for one in listed.places.values()
    ):
        levels = {name: spell(one.partition("::")[0]) for name, one in listed.places.items()}
        is_whole = route.scene in [one.partition("::")[0] for one in listed.places.values()]
        doubt = (
            "" if is_whole else "The draft starts a level's scene alone, without what surrounds it."
        )
        later = "LEVELS.values().slice(LEVELS.keys().find(run.level) + 1).any(run.game.find)"
        lines = [f"run.start_scene({CHOSEN})"]
        yield Start(lines, "starts the level's scene", levels, doubt=doubt, next_level=later)
