"""A game's own scripts and scenes, indexed for the questions that a draft asks of them."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.parsing import parse_script
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.scenes import SceneNode
from balance_lab.scaffold import naming

MAX_STEPS = 3  # of calls, or of names that stand for others, that are followed


@dataclass(frozen=True, eq=False)
class Script:
    """One `.gd` file."""

    path: str
    text: str
    tree: Node

    @cached_property
    def members(self) -> dict[str, Node]:
        return {one.value: one for one in self.tree.children[1:]}

    def of_kind(self, *kinds: str) -> dict[str, Node]:
        return {name: one for name, one in self.members.items() if one.kind in kinds}

    def place(self, node: Node) -> str:
        return f"{self.path.removeprefix('res://')}:{node.line}"


@dataclass(frozen=True)
class Holder:
    """How `run.game` reaches a script's variables: in a node, or in an object that one holds."""

    script: Script
    what: str
    prefix: str  # "duel:" for the object in that variable of the node
    node_script: Script


def stem(path: str) -> str:
    return PurePosixPath(path).stem


def phrase(name: str) -> str:
    """In lower case, with a space between words."""
    return " ".join(naming.words(name))


def subject(node: Node) -> str:
    """`c` in `c`, `a.b.c` and `a.c()`."""
    return str(node.value) if node.kind in ("name", "attribute", "call", "method") else ""


def arguments_of(call: Node) -> tuple[Node, ...]:
    return call.children[call.kind == "method" :]


def text_of(node: Node) -> str:
    return node.value if node.kind in ("literal", "string_name") and type(node.value) is str else ""


def is_static(member: Node) -> bool:
    annotations = member.children[2 if member.kind == "var" else 3]
    return any(one.value == "static" for one in annotations.children)


class Source:
    """Leaves out add-ons, tests, tools and whatever cannot be read."""

    def __init__(self, project: Project, aside: Container[str]) -> None:
        self.project, self._loader = project, project.lookup.loader
        self._files = project.glob("**/*.gd") + project.glob("**/*.tscn")
        self.scripts: dict[str, Script] = {}
        self.scenes: dict[str, dict[str, SceneNode]] = {}
        for path in self._files:
            if "/addons/" not in path and path not in aside:
                with suppress(BalanceLabError, RecursionError):
                    if path.endswith(".gd"):
                        text = project.text(path)
                        self.scripts[path] = Script(path, text, parse_script(text, path))
                    else:
                        self.scenes[path] = self._loader.scene(path)
        self.settings = self._loader.folder.settings
        self.classes = {one.tree.value: one for one in self.scripts.values() if one.tree.value}
        self.autoloads = {
            key.removeprefix("autoload/"): script
            for key, term in self.settings.items()
            if key.startswith("autoload/")
            if (script := self.script_of(self.locate(str(term.value).removeprefix("*"))))
        }

    def locate(self, path: str, beside: str = "res://") -> str:
        return self._loader.folder.locate(path, "", beside)

    def script_of(self, file: str, node: str = ".") -> Script | None:
        """A script by its path, or that of a node of a scene."""
        found = self.scenes.get(file, {}).get(node)
        return self.scripts.get(self._named_by(found, "script") if found else file)

    def scripts_in(self, scene: str) -> list[Script]:
        found = (self.script_of(scene, node) for node in self.scenes.get(scene, ()))
        return list(dict.fromkeys(filter(None, found)))

    def _named_by(self, node: SceneNode, name: str) -> str:
        line = node.assignment(name)
        if line and line.entry.term.kind == "ExtResource":
            return self._loader.target(line.document, line.entry.term)
        return self.locate(value) if (value := str(setting(node, name))).startswith(_PATHS) else ""

    def what(self, path: str) -> str:
        """The shortest name by which `run.game` knows it."""
        parts = path.removeprefix("res://").split("/")
        tails = ("/".join(parts[-size:]) for size in range(1, len(parts) + 1))
        unique = (one for one in tails if sum(f.endswith(f"/{one}") for f in self._files) == 1)
        return next(unique, path)

    def global_name(self, script: Script) -> str:
        """An autoload's name, or nothing."""
        return next((name for name, one in self.autoloads.items() if one is script), "")

    def lineage(self, script: Script) -> list[Script]:
        """The script and those that it extends."""
        line = [script]
        while (extends := line[-1].tree.children[0]).present:
            base = self.classes.get(_base_name(extends))
            base = self.scripts.get(self.locate(extends.value)) if extends.value else base
            if not base or base in line:
                break
            line.append(base)
        return line

    def is_node(self, script: Script) -> bool:
        return "Node" in ancestry(_base_name(self.lineage(script)[-1].tree.children[0]) or "Object")

    @cached_property
    def holders(self) -> list[Holder]:
        found = []
        for script in filter(self.is_node, self.scripts.values()):
            what = self.global_name(script) or self.what(script.path)
            found.append(Holder(script, what, "", script))
            for name, member in script.of_kind("var").items():
                held = self._held_in(script, member)
                if held and not self.is_node(held):
                    found += [Holder(one, what, f"{name}:", script) for one in self.lineage(held)]
        return found

    def _held_in(self, script: Script, member: Node) -> Script | None:
        if member.children[0].value in self.classes:
            return self.classes[member.children[0].value]
        for value in (member.children[1], *assigned_to(script.tree, member.value)):
            if value.kind == "method" and value.value == "new":
                paths = self.paths_in(value.children[0], script)
                named = self.classes.get(subject(value.children[0]))
                return named or next(filter(None, map(self.scripts.get, paths)), None)
        return None

    def member(self, node: Node, script: Script) -> tuple[Script, Node] | None:
        """What a name, a call or `Autoload.name` refers to."""
        owner: Script | None = script
        if node.kind in ("attribute", "method") and subject(node.children[0]) != "self":
            name = subject(node.children[0])
            owner = self.autoloads.get(name) or self.classes.get(name)
        for one in self.lineage(owner) if owner else ():
            if subject(node) in one.members:
                return one, one.members[subject(node)]
        return None

    def enum_value(self, node: Node, script: Script) -> int | None:
        """Of `WON`, `State.WON` or `Game.State.WON`."""
        named = self.member(node.children[0], script) if node.kind == "attribute" else None
        enums = [named[1]] if named else [one for one in script.tree.children if not one.value]
        for enum in enums:
            value = -1
            for item in enum.children if enum.kind == "enum" else ():
                value = item.children[1].value if item.children[1].is_number else value + 1
                if item.value == subject(node):
                    return value
        return None

    def reach(self, node: Node, script: Script) -> list[tuple[Script, Node]]:
        """This code, and the functions and constants that it names, a few steps deep."""
        found, start = [(script, node)], 0
        for _ in range(MAX_STEPS):
            newest, start = found[start:], len(found)
            for owner, code in newest:
                for part in code.walk():
                    if (named := self.member(part, owner)) and named not in found:
                        found.append(named)
        return found

    def paths_in(self, node: Node, script: Script) -> list[str]:
        """The files that this code leads to."""
        paths = []
        for owner, code in self.reach(node, script):
            texts = (text_of(one) for one in code.walk())
            paths += [self.locate(one, owner.path) for one in texts if _FILE.search(one)]
            if code.kind == "var":
                paths += [self._named_by(one, code.value) for one in self._nodes_with[owner]]
        return list(dict.fromkeys(filter(None, paths)))

    @cached_property
    def _nodes_with(self) -> dict[Script | None, list[SceneNode]]:
        nodes: dict[Script | None, list[SceneNode]] = {one: [] for one in self.scripts.values()}
        for scene, own in self.scenes.items():
            for path, node in own.items():
                nodes.setdefault(self.script_of(scene, path), []).append(node)
        return nodes

    @property
    def attached(self) -> list[Script]:
        """Those that a scene gives to a node."""
        return [one for one in self.scripts.values() if self._nodes_with[one]]

    def exported_list(self, script: Script, name: str) -> list[str]:
        """The files that a scene puts in an exported array of this script."""
        for line in filter(None, (one.assignment(name) for one in self._nodes_with[script])):
            items = line.entry.term.value if line.entry.term.kind == "array" else []
            if items and all(one.kind == "ExtResource" for one in items):
                return [self._loader.target(line.document, one) for one in items]
        return []

    def class_of(self, file: str) -> str:
        """What a variable that holds this resource or scene is declared as."""
        if file.endswith(".tscn"):
            return "PackedScene"
        named = (
            self.scripts.get(self.locate(one)) for one in _SCRIPTS.findall(self.project.text(file))
        )
        return next((one.tree.value for one in named if one), "") or "Resource"

    def functions(self) -> Iterator[tuple[Script, Node]]:
        return ((one, f) for one in self.scripts.values() for f in one.of_kind("func").values())

    @cached_property
    def calls(self) -> dict[str, list[tuple[Script, tuple[Node, ...]]]]:
        """The arguments that each function is called with, and each signal emitted, by its name."""
        found: dict[str, list[tuple[Script, tuple[Node, ...]]]] = {}
        for script in self.scripts.values():
            for node in (one for one in script.tree.walk() if one.kind in ("call", "method")):
                name, given = node.value, arguments_of(node)
                if name == "emit" and node.kind == "method":
                    name = subject(node.children[0])
                elif name == "emit_signal" and given:
                    name, given = text_of(given[0]), given[1:]
                found.setdefault(name, []).append((script, given))
        return found

    @cached_property
    def handlers(self) -> list[tuple[str, str, Script, Node]]:
        """What each button does: its scene, its name, and the code with its script."""
        found = []
        for scene in self.scenes:
            for section in self._loader.document(scene).sections:
                if section.tag == "connection" and _PRESS.fullmatch(section.text("signal")):
                    script = self.script_of(scene, section.text("to"))
                    if script and (function := script.members.get(section.text("method"))):
                        name = self.node_name(scene, section.text("from"))
                        found.append((scene, name, script, function))
            for script in self.scripts_in(scene):
                found += [(scene, name, script, code) for name, code in _connected(script)]
        return found

    def node_name(self, scene: str, path: str) -> str:
        node = self.scenes[scene].get(path)
        return node.layers[-1].section.text("name") if node else ""


_SCRIPTS = re.compile(r'path="([^"]+\.gd)"')
_PATHS = ("res://", "uid://")
_FILE = re.compile(r"^uid://|\.(?:tscn|tres|gd)$")
_PRESS = re.compile(r"pressed|button_up|button_down|toggled|click\w*")


def setting(node: SceneNode, name: str) -> object:
    line = node.assignment(name)
    return line.entry.term.value if line else None


def assigned_to(code: Node, name: str) -> Iterable[Node]:
    steps = (one for one in code.walk() if one.kind == "assign")
    return [one.children[1] for one in steps if subject(one.children[0]) == name]


def _base_name(extends: Node) -> str:
    return str(extends.children[0].value) if extends.children else ""


def _connected(script: Script) -> Iterator[tuple[str, Node]]:
    """As in `$Rows/Quit.pressed.connect(leave)`."""
    for node in script.tree.walk():
        if node.kind == "method" and node.value == "connect" and node.children[1:]:
            signal = node.children[0]
            if signal.kind == "attribute" and _PRESS.fullmatch(signal.value):
                button = signal.children[0]
                member = script.of_kind("var").get(subject(button))
                parts = (member.children[1] if member else button).walk()
                paths = (one.value if one.kind == "get_node" else text_of(one) for one in parts)
                if path := next(filter(None, paths), ""):
                    yield re.split("[/%$]", path)[-1], node.children[1]
