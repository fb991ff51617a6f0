"""Values that never reach the game, because all that uses their scene or script sets its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.script import Member, ScriptClass
from balance_lab.gamedata.address import join
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, suffix
from balance_lab.gamedata.overwrites.objects import Objects
from balance_lab.gamedata.overwrites.symbols import Ref
from balance_lab.gamedata.records import last_assignment
from balance_lab.gamedata.references import References
from balance_lab.gamedata.scenes import child_path, own_sections
from balance_lab.gamedata.value import Overwrite

_OWN_PATH = ("scene_file_path", "get_scene_file_path")


@dataclass
class _Users:
    """The nodes and resources that are made from a scene or a script."""

    refs: list[Ref] = field(default_factory=list)
    has_others: bool = False  # code or a setting makes one too, with no overrides


class Overrides:
    """A judge of whether any object of the game keeps the value of a scene or a script."""

    def __init__(
        self,
        objects: Objects,
        references: References,
        overwritten: Callable[[Ref, str], Overwrite | None],
    ) -> None:
        """`overwritten` says what happens to a property of an object, after its own file."""
        self._objects, self._references, self._overwritten = objects, references, overwritten
        self._users: dict[str, _Users] = {}
        self._users_in: dict[str, dict[str, _Users]] = {}
        self._families: dict[ScriptClass, list[ScriptClass]] = {}
        self._made_in_code: dict[ScriptClass, bool] = {}

    def of_node(self, ref: Ref, name: str) -> Overwrite | None:
        if self._users_of(ref.file).has_others:
            return None
        found = self._all_replaced(self._instances(ref), name, ref.file)
        if not found:
            return None
        is_plain = not (ref.script and name in _names_in(_accessors(ref.script)))
        who = f"every scene that uses {ref.file}"
        return self._verdict(who, found, [ref.file], is_plain)

    def of_default(self, member: Member) -> Overwrite | None:
        if member.static or member.owner.outer or "onready" in member.annotations:
            return None
        if member.owner.is_csharp and member.owner.name in self._references.made_in_csharp:
            return None
        family = self._family(member.owner)
        users = [self._users_of(script.path) for script in family]
        if any(one.has_others for one in users):
            return None
        found = self._all_replaced(chain(*(one.refs for one in users)), member.name, "")
        if not found or any(map(self._is_made_in_code, family)):
            return None
        if any(member.name in _names_in(_constructors(script)) for script in family):
            return None  # as in `var hp = max_hp`, which runs before any file's value is set
        is_plain = not any(member.name in _names_in(_accessors(script)) for script in family)
        who = f"everything that uses {member.owner.path}"
        return self._verdict(who, found, [script.path for script in family], is_plain)

    def overriders(self, ref: Ref, name: str) -> list[str]:
        """The files that give the property of a node or a script a value of their own."""
        if ref.node:
            users: Iterable[Ref] = self._instances(ref)
        else:
            family = self._family(ref.script) if ref.script else []
            users = (user for script in family for user in self._users_of(script.path).refs)
        found = (self._override(user, name, ref.file if ref.node else "") for user in users)
        return list(dict.fromkeys(one.file for one in found if one))

    def _instances(self, ref: Ref) -> Iterator[Ref]:
        for user in self._users_of(ref.file).refs:
            yield from self._objects.node(user, child_path(user.node, ref.node))

    def _override(self, user: Ref, name: str, base: str) -> Overwrite | None:
        """With a `base` scene, only a line of the user's own file counts."""
        layers = self._objects.layers(user)
        own = [one for one in layers if not base or one.document.source.path == user.file]
        if not (found := last_assignment(own, name)):
            return None
        source, live = found.document.source, (join(user.address, name),)
        return Overwrite("", source.path, source.line(found.entry.start), live, is_certain=True)

    def _all_replaced(self, users: Iterable[Ref], name: str, base: str) -> list[Overwrite]:
        """How each user replaces the value, or nothing if one keeps it."""
        found = []
        for user in users:
            own, later = self._override(user, name, base), self._overwritten(user, name)
            later = later if later and later.replaces else None
            # An override that is dead itself is no address to send anybody to.
            one = later if later and (later.is_certain or not own) else own
            if one is None:
                return []
            found.append(one)
        return found

    def _verdict(
        self, who: str, found: list[Overwrite], files: list[str], is_plain: bool
    ) -> Overwrite:
        first = next((one for one in found if not one.is_certain), found[0])
        live = tuple(dict.fromkeys(address for one in found for address in one.live))
        computed = next(filter(None, map(self._references.computed_from, files)), None)
        cause = f"{who} overrides it"
        if not first.is_certain:
            cause = f"{who} may replace it, as at {first.file}:{first.line}"
        elif computed:
            cause += f", unless {computed.file}:{computed.line} loads it by a computed path"
        # A mesh is often a `.res`, and holds no scene.
        unread = self._references.unread_suffixes - ({".res"} if ".tscn" in files[0] else set())
        # As a slime that splits does, or a game that loads a save.
        reloads = any(map(self._references.scripts_with, _OWN_PATH))
        is_certain = first.is_certain and is_plain and not (computed or unread or reloads)
        return Overwrite(cause, first.file, first.line, live, is_certain=is_certain)

    def _users_of(self, path: str) -> _Users:
        if path not in self._users:
            users = self._users[path] = _Users()
            mentions = self._references.mentions(path)
            # A script that names a script may only extend it: see `_is_made_in_code`.
            users.has_others = any(
                not one.is_declared and {suffix(path), suffix(one.file)} != {".gd"}
                for one in mentions
            )
            for file in dict.fromkeys(one.file for one in mentions if one.is_declared):
                more = self._in_file(file).get(path, _Users())
                users.refs += more.refs
                users.has_others |= more.has_others
        return self._users[path]

    def _in_file(self, file: str) -> dict[str, _Users]:
        """What one resource or scene makes from each scene and script that it refers to."""
        if file not in self._users_in and suffix(file) in RESOURCE_SUFFIXES:
            found = self._users_in[file] = {}
            with suppress(BalanceLabError):  # a file that does not load makes nothing
                document = self._objects.loader.document(file)
                paths = own_sections(self._objects.nodes(file), document)
                for section in document.sections:
                    makers = [section.fields.get("instance")]
                    makers += [one.term for one in section.properties if one.name == "script"]
                    inner = f"::{section.text('id')}" if section.tag == "sub_resource" else ""
                    for term in section.references:
                        users = found.setdefault(
                            self._objects.loader.target(document, term), _Users()
                        )
                        if term in makers and (section.tag != "node" or section in paths):
                            users.refs.append(Ref(file + inner, paths.get(section, "")))
                        elif not any(
                            one.term is term and one.name.startswith("metadata/_custom_type")
                            for one in section.properties
                        ):
                            users.has_others |= not _is_type_hint(document.source.text, term.start)
        return self._users_in.get(file, {})

    def _family(self, script: ScriptClass) -> list[ScriptClass]:
        """The script and all that extend it."""
        if script not in self._families:
            family = self._families[script] = [script]
            for member in family:  # which grows
                others = map(self._objects.script, self._naming(member, only_heirs=True))
                family += [one for one in others if one and one.base is member]
        return self._families[script]

    def _naming(self, script: ScriptClass, only_heirs: bool = False) -> list[str]:
        """The scripts that have its path or its class's name in them."""
        by_path = [one for one in self._references.referrers(script.path) if one.endswith(".gd")]
        by_name = self._references.scripts_with(script.name)
        if only_heirs:  # which spares parsing the others
            text = self._objects.loader.source
            by_name = [one for one in by_name if f"extends {script.name}" in text(one).text]
        return list(dict.fromkeys([*by_path, *by_name]))

    def _is_made_in_code(self, script: ScriptClass) -> bool:
        if script not in self._made_in_code:
            named_by = self._references.referrers(script.path)
            others = [self._objects.script(path) for path in self._naming(script)]
            self._made_in_code[script] = "" in _may_make(script) or any(
                other is None
                or (other.path in named_by and other.base is not script)
                or script.name in _may_make(other)
                for other in others
            )
        return self._made_in_code[script]


def _is_type_hint(text: str, offset: int) -> bool:
    """`Array[ExtResource("1")]` names a script, and makes nothing from it."""
    return text.endswith(("Array[", "Dictionary["), 0, offset) or text.startswith(
        "](", text.find(")", offset) + 1
    )


@lru_cache(maxsize=1024)
def _may_make(script: ScriptClass) -> set[str]:
    """The names in `Name.new()` or `set_script(Name)`, but not in a type or in `Name.CONSTANT`.

    With "" where it may make an object of its own class.
    """
    names = set()
    for node in chain.from_iterable(one.walk() for one in script.node.children[1:]):
        if node.kind == "call" and node.value in ("new", "get_script"):
            names.add("")
        is_member = node.kind in ("attribute", "method") and node.value != "new"
        names.update(one.value for one in node.children[is_member:] if one.kind == "name")
    return names


def _accessors(script: ScriptClass) -> Iterator[Node]:
    for member in script.members.values():
        if setter := script.accessor(member, member.setter):
            yield setter.body


def _constructors(script: ScriptClass) -> Iterator[Node]:
    members = script.members.values()
    yield from (one.initializer for one in members if "onready" not in one.annotations)
    yield from (one.functions["_init"].body for one in script.lineage if "_init" in one.functions)


def _names_in(code: Iterable[Node]) -> set[str]:
    return {node.value for one in code for node in one.walk() if node.kind in ("name", "attribute")}
