"""Which scripts ever change a variable, so that a formula cannot take it for a constant.

It goes by the names in the code: those of autoloads, classes, preloads and typed variables.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.analysis.changes import Change, changes_by, declarations
from balance_lab.formulas.analysis.static_types import Scope
from balance_lab.formulas.interpreter.script import Member, ScriptClass
from balance_lab.gamedata.folder import suffix

if TYPE_CHECKING:
    from balance_lab.gamedata.loader import ProjectLoader

Target: TypeAlias = tuple[str, str]  # a variable, by the script that declares it
_AUTOLOAD_NODE = re.compile(r"""\$?["']?/root/(\w+)["']?""")


class Mutators:
    """An index of the code that changes each variable. What-ifs keep the code, so share it."""

    def __init__(self, loader: "ProjectLoader") -> None:
        self._loader = loader
        self._anywhere: dict[Target, str] = {}

    def anywhere(self, member: Member) -> str:
        """A place where another script changes the variable, or ""."""
        target = (member.owner.path, member.name)
        if target not in self._anywhere:
            self._anywhere[target] = ""  # finding out may read the variable itself
            self._anywhere[target] = next(self._mutation_sites(target), "")
        return self._anywhere[target]

    def _mutation_sites(self, target: Target) -> Iterator[str]:
        mention = re.compile(rf"""[."']{re.escape(target[1])}\b""")
        for path in self._loader.folder.glob("res://**/*.gd"):
            with suppress(BalanceLabError):  # a script that cannot be read is reported elsewhere
                if path != target[0] and mention.search(self._loader.source(path).text):
                    script = self._loader.script(path)
                    for change in changes_by(one.node for one in script.all_functions()):
                        is_named = target[1] in change.steps
                        if is_named and target in self._targets(script, change):
                            yield f"{path}:{change.line}"

    def _targets(self, script: ScriptClass, change: Change) -> Iterator[Target]:
        """What the change reaches. A change to any object of a class counts for the class."""
        root, steps = change.root, change.steps
        local = declarations(change.function)
        holder = self._loaded(script, root)
        if root.kind == "name" and root.value not in local:
            is_own = root.value in script.members or script.holder_of(root.value)
            holder = script if is_own or root.value == "self" else script.find_type(root.value)
            steps = (root.value, *steps) if is_own else steps
        elif holder is None:
            holder = Scope(script, local).type_of(root).script
        for step in steps:
            if not isinstance(holder, ScriptClass):
                return
            member = holder.members.get(step)
            if member is None:
                declaring = holder.holder_of(step)
                member = declaring.constants.get(step) if declaring else None
            if member is None:
                return
            yield member.owner.path, step
            may_be_another = member.exported or f"{step}.duplicate" in member.owner.text
            holder = None if may_be_another else self._loaded(member.owner, member.initializer)
            holder = holder or member.type.script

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
