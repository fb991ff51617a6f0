"""All that may overwrite each value. It reads only the files that bear on the one asked about."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.interpreter.script import Member, ScriptClass
from balance_lab.gamedata.address import join
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.overwrites.animations import animated
from balance_lab.gamedata.overwrites.mutation import (
    Changes,
    Mutation,
    Mutations,
    mutations_within,
    overwrite_by,
)
from balance_lab.gamedata.overwrites.objects import Objects
from balance_lab.gamedata.overwrites.overrides import Overrides
from balance_lab.gamedata.overwrites.scripts import ScriptFacts
from balance_lab.gamedata.overwrites.start_up import changed_at_start
from balance_lab.gamedata.overwrites.symbols import Ref
from balance_lab.gamedata.overwrites.tracer import Tracer
from balance_lab.gamedata.references import References
from balance_lab.gamedata.value import Overwrite

if TYPE_CHECKING:
    from balance_lab.gamedata.loader import ProjectLoader

_NOT_THE_GAME = re.compile(r"/(?:addons|tests?)/", re.IGNORECASE)


class Overwrites:
    """An index over the game as it is on disk, which its what-ifs share."""

    def __init__(self, loader: "ProjectLoader") -> None:
        self.references = References(loader.folder)
        self._objects, self._facts = Objects(loader), ScriptFacts()
        self._overrides = Overrides(self._objects, self.references, self._overwrite)
        self._made_by: dict[str, Mutations] = {}
        self._made_around: dict[str, Mutations] = {}
        self._made_to: dict[str, Changes] = {}
        self._found: dict[tuple[str, str, str], tuple[Mutation, ...]] = {}

    @property
    def autoloads(self) -> Iterable[str]:
        return self._objects.autoloads.values()

    def of_property(self, file: str, node: str, name: str) -> tuple[Mutation, ...]:
        """Of a node of the scene `file`, or with no `node` of the resource with that identity."""
        if (key := (file, node, name)) not in self._found:
            found = self._found[key] = (*self._to(file).get((node, name), ()), *self._twins(file))
            for ref in self._objects.node(Ref(file), node) if node else ():
                self._found[key] = _with(found, self._overrides.of_node(ref, name))
        return self._found[key]

    def of_variable(self, script: ScriptClass, member: Member) -> tuple[Mutation, ...]:
        """Of the value that a script gives it."""
        if member.static:
            return self.of_property(member.owner.path, "", member.name)
        if (key := (script.path, script.name, f"var {member.name}")) not in self._found:
            if script.outer:
                return ()
            if script.path in self._objects.autoloads.values():
                found = self.of_property(script.path, "", member.name)
            else:
                found = tuple(self._by(script.path).get(script.path, {}).get(("", member.name), ()))
            on_disk = self._objects.script(member.owner.path)
            own = on_disk.variables.get(member.name) if on_disk else None
            self._found[key] = _with(found, self._overrides.of_default(own) if own else None)
        return self._found[key]

    def overriders(self, file: str, node: str, name: str) -> list[str]:
        """The files that do not take this property from the scene or the script `file`."""
        script = None if node else self._objects.script(file)
        return self._overrides.overriders(Ref(file, node, script), name)

    def read_by(self, file: str, node: str, formula: Formula) -> dict[str, Overwrite]:
        """The overwritten values that a formula reads, by address. `file` has its object."""
        tracer = Tracer(self._objects, ScriptFacts(), file)
        tracer.holdings.reads = []
        tracer.skipped = {id(one) for given in formula.inputs.values() for one in given.nodes}
        own = Ref(file or formula.script.path, node, formula.script)
        with suppress(BalanceLabError, RecursionError):  # calling the formula reports these
            if formula.site:
                tracer.evaluate(own, formula.function, formula.site.node, formula.site.local)
            else:
                tracer.enter(own, formula.function)
        found = {}
        for ref in dict.fromkeys(tracer.holdings.reads):
            name, *steps = ref.steps
            if suffix(ref.file) != ".gd":  # a variable that changes is an argument, or is refused
                mutations = self.of_property(ref.file, ref.node, str(name))
                if overwrite := overwrite_by(reduce(mutations_within, steps, mutations)):
                    found[join(ref.address, name)] = overwrite
        return found

    def _overwrite(self, ref: Ref, name: str) -> Overwrite | None:
        return overwrite_by(self.of_property(ref.file, ref.node, name))

    def _twins(self, identity: str) -> tuple[Mutation, ...]:
        folder, file = self._objects.loader.folder, identity.partition("::")[0]
        twins = folder.sharing_uid(uid := folder.uid_of(file))
        users = self.references.referrers(file) if twins else ()
        if not any(uid in folder.glance(user).text for user in users):
            return ()
        other = next(one for one in twins if one != file)
        cause = f"{other} has the same uid, so Godot may load that file in its place"
        return (Mutation((), Overwrite(cause, other, 1, replaces=False)),)

    def _by(self, file: str) -> Mutations:
        """What the start-up code and the animations of a scene or a script do."""
        if file not in self._made_by:
            by_code = changed_at_start(self._objects, self._facts, file)
            self._made_by[file] = _merged([by_code, animated(self._objects, file)])
        return self._made_by[file]

    def _to(self, identity: str) -> Changes:
        """By all whose start-up may lead to it: what holds its file, and what runs first."""
        if identity not in self._made_to:
            file = identity.partition("::")[0]
            tables = [self._by(file)] if suffix(file) != ".tres" else []
            tables += map(self._around, ("", *self._holders(file)))
            own = ({identity: table[identity]} for table in tables if identity in table)
            self._made_to[identity] = _merged(own).get(identity, {})
        return self._made_to[identity]

    def _holders(self, file: str) -> list[str]:
        """The file and those that name it, also through resources."""
        holders, seen = [file], {file}
        for one in holders:  # which grows
            if one == file or one.endswith(".tres"):
                more = [new for new in self.references.referrers(one) if new not in seen]
                holders += more
                seen.update(more)
        return holders

    def _around(self, file: str) -> Mutations:
        """What is done by a file, by scripts that know it by name, and by scenes that have those.

        For "", by the autoloads and the main scene.
        """
        if file not in self._made_around:
            objects, references = self._objects, self.references
            script = objects.script(file) if suffix(file) == ".gd" else None
            names = [name for name, path in objects.autoloads.items() if path == file]
            names += [script.name] if script else []
            scripts = [one for name in names for one in references.scripts_with(name)]
            scripts += [file] if script else []
            others = [one for path in scripts for one in references.referrers(path)]
            others += [file] if file else [*objects.autoloads.values(), objects.main_scene]
            self._made_around[file] = _merged(
                self._by(one)
                for one in dict.fromkeys([*scripts, *others])
                if suffix(one) in (".gd", ".tscn") and not _NOT_THE_GAME.search(one)
            )
        return self._made_around[file]


def _merged(tables: Iterable[Mutations]) -> Mutations:
    merged: Mutations = {}
    for table in tables:
        for file, changes in table.items():
            for key, mutations in changes.items():
                merged.setdefault(file, {}).setdefault(key, {}).update(mutations)
    return merged


def _with(found: tuple[Mutation, ...], overridden: Overwrite | None) -> tuple[Mutation, ...]:
    """A doubt that only repeats what the value's own scene does adds nothing."""
    own = overwrite_by(found)
    if overridden is None or (own and own.replaces and not overridden.is_certain):
        return found
    return (*found, Mutation((), overridden))
