"""What the objects of one running scene may hold, and which nodes they can reach."""

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from balance_lab.formulas.interpreter.script import Member
from balance_lab.gamedata.overwrites.objects import WINDOW, Objects
from balance_lab.gamedata.overwrites.scripts import ScriptFacts
from balance_lab.gamedata.overwrites.symbols import (
    ANY,
    Key,
    Ref,
    Values,
    Written,
    constants_in,
    copy_of,
    texts_in,
    union,
)
from balance_lab.gamedata.records import last_assignment

FEW = 16
TREE = Ref("SceneTree")


class Holdings:
    """A tracer's memory: what files and initializers give each variable, and code has assigned."""

    def __init__(
        self,
        objects: Objects,
        facts: ScriptFacts,
        running: str,
        initial: Callable[[Ref, Member], Values],
    ) -> None:
        """`initial` follows the initializer of an object's variable."""
        self.objects, self.facts, self.running, self._initial = objects, facts, running, initial
        self.reads: list[Ref] | None = None
        self.statement_id = 0  # of the one that is being followed
        self._held: dict[tuple[str, str, str, Key], Values] = {}
        self._visited: set[tuple[object, ...]] = set()

    def steps(self, holders: Values, keys: Sequence[Key]) -> Values:
        is_table = ANY in keys and any(
            isinstance(one, Written) and one.items for one in holders[:2]
        )
        if len(holders) <= FEW and not is_table:
            return self._each_step(holders, keys)
        # Many scenes may go over one table of all the game's items.
        if (key := (holders, *keys)) not in self.facts.steps:
            self.facts.steps[key] = self._each_step(holders, keys)
        return self.facts.steps[key]

    def _each_step(self, holders: Values, keys: Sequence[Key]) -> Values:
        found: list[Values] = []
        for holder in holders:
            if isinstance(holder, Ref):
                found += (self.step(holder, key) for key in keys)
            elif isinstance(holder, Written):
                items = holder.items
                found += items.values() if ANY in keys else (items.get(k, ()) for k in keys)
        return union(found)

    def step(self, ref: Ref, key: Key) -> Values:
        if ref == TREE:
            return {"root": (WINDOW,), "current_scene": self.objects.root(self.running)}.get(
                str(key), ()
            )
        inside = ref._replace(steps=(*ref.steps, key))
        if self.reads is not None:
            self.reads.append(inside)
        if ref.steps or not isinstance(key, str):
            return (inside,)
        if key == "owner" and ref.node:
            return self.objects.owner(ref)
        slot = (ref.file, ref.node, ref.made_by, key)
        if slot not in self._held:
            first = self._held if ref.node else self.facts.first_values
            if slot not in first:
                first[slot] = ()  # an initializer may lead back here
                first[slot] = self._first_value(ref, key)
            self._held[slot] = first[slot]
        return (inside, *self._held[slot])

    def assign(self, ref: Ref, key: Key, values: Values) -> None:
        self._held[ref.file, ref.node, ref.made_by, key] = values

    def _first_value(self, ref: Ref, name: str) -> Values:
        script = ref.script
        member = script.members.get(name) if script else None
        if script and not member and (holder := script.holder_of(name)):
            if name in holder.classes:
                return (Ref(holder.path, script=holder.classes[name]),)
            member = holder.constants.get(name)
        held = self.objects.assigned(ref, name)
        if member and (held is None or "onready" in member.annotations):
            held = self._initial(ref, member)
        is_copied = member is not None and self.facts.is_copied_by_setter(member)
        return tuple(
            copy_of(one) if isinstance(one, Ref) and (is_copied or self._is_local(one)) else one
            for one in held or ()
        )

    def _is_local(self, ref: Ref) -> bool:
        found = not ref.node and last_assignment(
            self.objects.layers(ref), "resource_local_to_scene"
        )
        return bool(found and found.entry.term.value)

    def iterated(self, containers: Values) -> Values:
        """The items of an array, or the keys of a dictionary."""
        tables = [one for one in containers if isinstance(one, Written) and 0 not in one.items]
        keys = dict.fromkeys(key for one in tables for key in one.items if isinstance(key, str))
        if keys and ANY not in keys:
            return tuple(Written(value=key, is_constant=True) for key in keys)
        return self.steps(containers, [ANY])

    def found(self, ref: Ref, method: str, argument: Values) -> Values:
        """The nodes that a method of the engine gives."""
        objects, texts = self.objects, texts_in(argument, True)
        match method:
            case "get_tree":
                return (TREE,)
            case "get_root" | "get_current_scene" | "get_owner":
                return self.step(ref, method.removeprefix("get_"))
            case "instantiate":
                return objects.node(Ref(ref.file, made_by="instantiate"), ".")
            case "get_node" | "get_node_or_null" | "get_parent":
                paths = [".."] if method == "get_parent" else texts
                return union(objects.get_node(ref, path, self.running) for path in paths)
            case "get_nodes_in_group" | "get_first_node_in_group":
                groups = (objects.group(self.running, name) for name in texts)
                most = 1 if "first" in method else None
                return union(self._many(Ref(self.running), one[:most]) for one in groups)
            case "get_children" | "get_child":
                paths, indexes = objects.children(ref), constants_in(argument)
                if method == "get_child" and len(indexes) == 1 and type(indexes[0]) is int:
                    paths = paths[indexes[0] :][:1]
                return self._many(ref, paths)
            case "find_child" | "find_children":
                named = (p for p in objects.descendants(ref) if any(_is_named(p, texts)))
                return self._many(ref, list(named)[: 1 if method == "find_child" else None])
        return ()

    def _many(self, beside: Ref, paths: Sequence[str]) -> Values:
        """A line goes over a crowd once, though each of the crowd may run it."""
        if len(paths) > FEW:
            key = (self.statement_id, beside.file, paths[0], paths[-1], len(paths))
            if key in self._visited:
                return ()
            self._visited.add(key)
        return tuple(one for path in paths for one in self.objects.node(beside, path))


def _is_named(path: str, patterns: Sequence[str]) -> Iterator[bool]:
    return (fnmatchcase(path.rpartition("/")[2], pattern) for pattern in patterns)
