"""The way from the main scene, past the menus, to the scene that is played."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from balance_lab.formats.gdscript import Node
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.scaffold.drafting.ends import side_of
from balance_lab.scaffold.drafting.source import Script, Source, phrase, setting, stem, subject

MAX_CLICKS = 6
LEVEL_WORDS = (
    "level|lvl|stage|map|mission|difficulty|difficulties|scenario|opponent|arena|chapter|puzzle"
    "|encounter|world"
)
_MENU = re.compile(
    r"\b(\w*menu|title|splash|intro|lobby|select\w*|start|boot|loading|logo|home|welcome|credits"
    r"|options|settings|pause)\b"
)
# The likeliest first.
_STARTS = (
    r"(start )?(a )?new( game| run)?",
    r"(click to |tap to |press )?(start|play|begin)( the)?( game| run| now| level| adventure)?",
    r"single ?player|solo|campaign|story( mode)?|classic|embark|go|let s go|fight|battle|ready",
)
_GOES_ON = r"ok|okay|next|skip|confirm|select|continue|got it|levels?( select)?|select level"
_DIFFICULTY = r"(very )?(easy|normal|medium|hard)|beginner|intermediate|expert|insane|nightmare"
_FILLER = re.compile(r"\b(button|btn|texture)\b")
_TELLS = re.compile(r"\b(tooltip|(deck|pile) view\w*|info|help|history)\b")
_LEAVES = ("quit", "reload_current_scene", "shell_open", "window_set_mode", "time_scale")


class Clickable(NamedTuple):
    """Something on a screen that takes a click."""

    handle: str  # what `run.click` knows it by
    kind: str
    caption: str

    def is_named(self, pattern: str) -> bool:
        names = (_FILLER.sub("", phrase(one)).strip() for one in (self.kind, self.caption))
        return any(re.fullmatch(pattern, name) for name in names)


@dataclass(frozen=True)
class Route:
    """The clicks that start a game. `choices` are the levels' buttons, which stand for a None."""

    main: str
    steps: tuple[str | None, ...]
    scene: str  # the one that is then played, if that is known
    choices: tuple[Clickable, ...] = ()


def is_menu(scene: str) -> bool:
    return bool(_MENU.search(phrase(stem(scene))))


def start_among(things: Sequence[Clickable], in_menu: bool) -> Clickable | None:
    patterns = [*_STARTS, _GOES_ON] if in_menu else _STARTS[:2]
    return next((one for pattern in patterns for one in things if one.is_named(pattern)), None)


def any_pick(things: Sequence[Clickable]) -> Clickable | None:
    """The first of several alike, such as characters."""
    kinds = [one.kind for one in things]
    return next((one for one in things if kinds.count(one.kind) > 1), None)


def levels_among(things: Sequence[Clickable], names: Sequence[str], scene: str) -> list[Clickable]:
    """Those that choose a level or a difficulty, if there are two or more."""
    known = "|".join(re.escape(phrase(name)) for name in names if not name.isdigit()) or "-"
    numbered = rf"({LEVEL_WORDS}) ?\d+( .*)?"
    groups = [[one for one in things if one.is_named(it)] for it in (known, numbered, _DIFFICULTY)]
    if is_menu(scene):
        for kind in dict.fromkeys(one.kind for one in things):
            alike = [one for one in things if one.kind == kind]
            is_told = re.search(rf"\b({LEVEL_WORDS})s?\b", phrase(f"{kind} {stem(scene)}"))
            groups += [alike] if is_told or len(alike) == len(names) else []
        groups.append([one for one in things if one.caption.isdigit()])
    return next((one for one in groups if len(one) > 1), [])


def read_route(source: Source, main: str) -> Route:
    """As far as the files show it."""
    scene, steps = main, []
    for _ in range(MAX_CLICKS):
        start = start_among(list(_buttons(source, scene)), is_menu(scene))
        if not start:
            break
        steps.append(start.handle)
        paths = [
            path
            for _, name, script, code in source.handlers
            if name == start.handle and script in source.scripts_in(scene)
            for path in source.paths_in(code, script)
            if path in source.scenes and path != scene and not side_of(stem(path))
        ]
        if not paths:
            break
        scene = paths[0]
    is_played = not is_menu(scene) and (scene == main or scene in scenes_changed_to(source))
    return Route(main, tuple(steps), scene if is_played else "")


def _buttons(source: Source, scene: str) -> Iterator[Clickable]:
    nodes = source.scenes.get(scene, {})
    hidden = tuple(f"{path}/" for path, node in nodes.items() if setting(node, "visible") is False)
    for path, node in nodes.items():
        if "BaseButton" in ancestry(node.native) and not f"{path}/".startswith(hidden):
            name = source.node_name(scene, path)
            yield Clickable(name, name, str(setting(node, "text") or ""))


def scenes_changed_to(source: Source) -> list[str]:
    """Those that are no menu and no ending, the likeliest to be played first."""
    paths = [
        path
        for script, function in source.functions()
        if changes_scene(source, function, script)
        for path in source.paths_in(function, script)
        if path in source.scenes and not is_menu(path) and not side_of(stem(path))
    ]
    named = re.compile(r"\b(game|main|world|level|play|battle|arena|run)")
    return sorted(dict.fromkeys(paths), key=lambda path: not named.search(phrase(stem(path))))


def changes_scene(source: Source, code: Node, script: Script) -> bool:
    parts = (one for _, reached in source.reach(code, script) for one in reached.walk())
    return any(subject(one).startswith("change_scene") for one in parts)


def idle_buttons(source: Source, route: Route) -> list[str]:
    """Those of play that quit, restart, go to a menu or only inform, whatever their names."""
    names: dict[str, bool] = {}
    for scene, name, script, code in source.handlers:
        if name and (not is_menu(scene) or "pause" in scene.lower()):
            names[name] = names.get(name, True) and (
                leaves(source, code, script, route) or _only_tells(code)
            )
    for scene in source.scenes:
        # A popup must be closed, and a card's tooltip may be the way to take the card.
        if (root := source.script_of(scene)) and not re.search("card|tooltip|popup", stem(scene)):
            clicks = [one for name, one in root.of_kind("func").items() if "gui_input" in name]
            names |= {stem(scene): True for one in clicks if _only_tells(one)}
    return [name for name, always in names.items() if always]


def _only_tells(code: Node) -> bool:
    """It opens a tooltip, or a view of a deck, and does nothing else."""
    body = code.children[2] if code.kind in ("func", "lambda") else code
    acts = [
        " ".join(phrase(subject(part)) for part in one.walk())
        for one in body.walk()
        if (one is body and one.kind != "block") or one.kind in ("call", "method", "assign")
        if not re.match("_?(is|get|has)_", subject(one))
    ]
    return bool(acts) and all(_TELLS.search(one) for one in acts)


def leaves(source: Source, code: Node, script: Script, route: Route, steps: int = 3) -> bool:
    """Whatever the state of the game. A move that may lose, and so restart it, is still a move."""
    body = code.children[2] if code.kind in ("func", "lambda") else code
    for statement in body.children if body.kind == "block" else [body]:
        if statement.kind in ("if", "match", "for", "while"):
            if any(one.kind == "return" for one in statement.walk()):
                break
            continue
        for part in statement.walk():
            if subject(part) in _LEAVES:
                return True
            if subject(part).startswith("change_scene"):
                paths = source.paths_in(statement, script)
                if any(is_menu(path) or path == route.main != route.scene for path in paths):
                    return True
            named = source.member(part, script)
            is_call = steps and named and named[1].kind == "func"
            if is_call and named and leaves(source, named[1], named[0], route, steps - 1):
                return True
    return False
