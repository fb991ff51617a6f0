"""Which code changes a variable or a preloaded resource after it is loaded.

It goes by the names in the code: those of autoloads, classes, preloads and typed variables.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.analysis.changes import Change, changes_by, declarations, run_at_once
from balance_lab.formulas.analysis.static_types import Scope
from balance_lab.formulas.interpreter.script import Function, Member, ScriptClass
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.folder import suffix

if TYPE_CHECKING:
    from balance_lab.gamedata.loader import ProjectLoader

# A variable by the script that declares it, or a property by its resource's file.
Target: TypeAlias = tuple[str, str]


class Mutation(NamedTuple):
    """A change that start-up code makes to a value, or to something further inside it."""

    steps: tuple[str, ...]  # "" may be any
    place: str


Mutations: TypeAlias = dict[Target, tuple[Mutation, ...]]

_IN_THE_TREE = ("_enter_tree", "_ready")
_AUTOLOAD_NODE = re.compile(r"""\$?["']?/root/(\w+)["']?""")


def mutations_within(mutations: tuple[Mutation, ...], step: str | int) -> tuple[Mutation, ...]:
    """Those that bear on the value one step further in."""
    return tuple(
        Mutation(steps[1:], place)
        for steps, place in mutations
        if not steps or steps[0] in ("", step)
    )


class Mutators:
    """An index of the code that changes each variable. What-ifs keep the code, so share it."""

    def __init__(self, loader: "ProjectLoader") -> None:
        self._loader = loader
        self._anywhere: dict[Target, str] = {}
        self._own: dict[tuple[str, str], Mutations] = {}
        self._at_start: Mutations | None = None

    def anywhere(self, member: Member) -> str:
        """A place where another script changes the variable, or ""."""
        target = (member.owner.path, member.name)
        if target not in self._anywhere:
            self._anywhere[target] = ""  # finding out may read the variable itself
            self._anywhere[target] = next(self._mutation_sites(target), "")
        return self._anywhere[target]

    def at_start(self, script: ScriptClass, member: Member, file: str = "") -> tuple[Mutation, ...]:
        """What start-up code does to a script's variable, or to that of the resource `file`."""
        own = self._by_own_script(script).get((member.owner.path, member.name), ())
        return own + self._by_start_up().get((file or member.owner.path, member.name), ())

    def _mutation_sites(self, target: Target) -> Iterator[str]:
        mention = re.compile(rf"""[."']{re.escape(target[1])}\b""")
        for path in self._loader.folder.glob("res://**/*.gd"):
            with suppress(BalanceLabError):  # a script that cannot be read is reported elsewhere
                if path != target[0] and mention.search(self._loader.source(path).text):
                    script = self._loader.script(path)
                    for change in changes_by(one.node for one in script.all_functions()):
                        is_named = target[1] in change.steps
                        if is_named and target in dict(self._targets(script, change, by_type=True)):
                            yield f"{path}:{change.line}"

    def _by_own_script(self, script: ScriptClass) -> Mutations:
        key = (script.path, script.name)
        if key not in self._own:
            is_node = "Node" in ancestry(script.native)
            self._own[key] = self._changed_from(script, _IN_THE_TREE if is_node else ())
        return self._own[key]

    def _by_start_up(self) -> Mutations:
        """What the autoloads and the root of the main scene change."""
        if self._at_start is None:
            self._at_start = {}
            with suppress(BalanceLabError):
                for key, term in self._loader.folder.settings.items():
                    if key.startswith("autoload/") or key == "application/run/main_scene":
                        for target, more in self._started_by(str(term.value)).items():
                            self._at_start[target] = self._at_start.get(target, ()) + more
        return self._at_start

    def _started_by(self, setting: str) -> Mutations:
        path = self._loader.folder.locate(setting.removeprefix("*"))
        with suppress(BalanceLabError):
            if script := not path.startswith("res://addons/") and self._script_of(path):
                changed = self._changed_from(script, ("_init", *_IN_THE_TREE))
                # What its own `_init` does to it is in its values already.
                later = self._by_own_script(script)
                own = {one.path for one in script.lineage}
                return {key: at for key, at in changed.items() if key[0] not in own} | later
        return {}

    def _script_of(self, path: str) -> ScriptClass | None:
        found: Any = self._loader.script(path) if suffix(path) == ".gd" else None
        if suffix(path) == ".tscn":
            document = self._loader.parsed(path)
            root = next(section for section in document.sections if section.tag == "node")
            for entry in root.properties:
                if entry.name == "script" and entry.term.kind.endswith("Resource"):
                    found = self._loader.follow(document, entry.term)
        return found if isinstance(found, ScriptClass) else None

    def _changed_from(self, script: ScriptClass, entries: tuple[str, ...]) -> Mutations:
        by_owner: dict[ScriptClass, list[Node]] = {}
        for function in _reachable_functions(script, entries):
            by_owner.setdefault(function.owner, []).append(function.node)
        changed: Mutations = {}
        for owner, functions in by_owner.items():
            for change in changes_by(functions, at_once=True):
                for target, steps in self._targets(owner, change, by_type=False):
                    new = Mutation(steps, f"{owner.path}:{change.line}")
                    changed[target] = (*changed.get(target, ()), new)
        return changed

    def _targets(
        self, script: ScriptClass, change: Change, by_type: bool
    ) -> Iterator[tuple[Target, tuple[str, ...]]]:
        """What the change reaches, each with the steps that lead on from it.

        With `by_type`, a change to any object of a class counts for the class.
        """
        root, steps = change.root, change.steps
        local = declarations(change.function)
        holder: Any = self._loaded(script, root)
        if root.kind == "name" and root.value not in local:
            is_own = root.value in script.members or script.holder_of(root.value)
            holder = script if is_own or root.value == "self" else script.find_type(root.value)
            steps = (root.value, *steps) if is_own else steps
        elif by_type and holder is None:
            holder = Scope(script, local).type_of(root).script
        for depth, step in enumerate(steps, 1):
            if isinstance(holder, str):
                yield (holder, step), steps[depth:]
            if not isinstance(holder, ScriptClass):
                return
            member = holder.members.get(step)
            if member is None:
                declaring = holder.holder_of(step)
                member = declaring.constants.get(step) if declaring else None
            if member is None:
                return
            yield (member.owner.path, step), steps[depth:]
            may_be_another = member.exported or f"{step}.duplicate" in member.owner.text
            holder = None if may_be_another else self._loaded(member.owner, member.initializer)
            holder = holder or (member.type.script if by_type else None)

    def _loaded(self, script: ScriptClass, node: Node) -> ScriptClass | str | None:
        """The script or the resource's file that `preload(...)` or `$"/root/Name"` gives."""
        written = node.children[0].value if node.kind == "call" and node.children else node.value
        if not isinstance(written, str):
            return None
        if node.kind in ("call", "get_node") and (found := _AUTOLOAD_NODE.fullmatch(written)):
            return script.find_global(found[1])
        if node.kind != "call" or node.value not in ("preload", "load"):
            return None
        path = self._loader.folder.locate(written, beside=script.path)
        if suffix(path) != ".gd":
            return path
        loaded = script.load(path)
        return loaded if isinstance(loaded, ScriptClass) else None


def _reachable_functions(script: ScriptClass, entries: tuple[str, ...]) -> list[Function]:
    """These functions and what they call by name: their own, an autoload's or a class's."""
    found = [
        one.functions[name] for one in script.lineage for name in entries if name in one.functions
    ]
    for function in found:  # which grows
        own = script if function.owner in script.lineage else function.owner
        for node in run_at_once(function.node):
            holder = own if node.kind == "call" else None
            if node.kind == "method" and (name := node.children[0]).kind == "name":
                holder = own if name.value == "self" else function.owner.find_type(name.value)
            callee = holder.function(node.value) if isinstance(holder, ScriptClass) else None
            if callee and callee not in found:
                found.append(callee)
    return found
