"""Loads resources, scenes and scripts in the engine's order, and remembers where from."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from balance_lab.errors import BalanceLabError
from balance_lab.formats.config_text import parse_config, parse_project
from balance_lab.formats.csv_text import CsvTable, parse_table
from balance_lab.formats.json_text import parse_json
from balance_lab.formats.resource_text import Document, Section, parse_resource
from balance_lab.formats.terms import Source, Term
from balance_lab.formulas.interpreter.csharp import CSharpClass
from balance_lab.formulas.interpreter.script import Member, ScriptClass
from balance_lab.formulas.runtime.curve import curve_from
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.binary_files import AS_TEXT
from balance_lab.gamedata.building import build
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.folder import (
    CONFIG_SUFFIXES,
    JSON_SUFFIXES,
    RESOURCE_SUFFIXES,
    Folder,
    suffix,
    text_suffix,
)
from balance_lab.gamedata.mutators import Mutators
from balance_lab.gamedata.overwrites.index import Overwrites
from balance_lab.gamedata.records import Asset, BinaryFile, Layer, Record, UnreadFile
from balance_lab.gamedata.scenes import IMPORTED, SceneNode, scene_nodes
from balance_lab.gamedata.settings import OVERRIDES, PROJECT
from balance_lab.gamedata.term_values import evaluate

MAX_CHAIN = 64  # resources that each lead to the next
_NEW_UID = "Delete the copy's uid, or its .uid file, and save it and its users again in the editor."
_Made = TypeVar("_Made")


class ChainError(BalanceLabError):
    """A cycle or too long a chain. It depends on where loading began, so is not remembered."""


class DependencyError(BalanceLabError):
    """A file needs another that does not load."""

    cause = ""  # what is wrong at the end of the chain


class ProjectLoader:
    """The counterpart of Godot's ResourceLoader, over a folder and its patched files."""

    def __init__(
        self, folder: Folder, patches: Mapping[str, Source], base: "ProjectLoader | None" = None
    ) -> None:
        """A what-if keeps the code and the references of its `base`, so shares its indexes."""
        self.folder = folder
        self.patches = patches
        self.mutators: Mutators = base.mutators if base else Mutators(self)
        self.overwrites: Overwrites = base.overwrites if base else Overwrites(self)
        self.referred: set[str] = set()  # the files that another file or a script has led to
        self.read: set[str] = set()  # the files whose text has been needed
        self._made: dict[tuple[str, str], Any] = {}
        self._under_way: list[tuple[str, str]] = []
        self._records: dict[int, tuple[Any, Record]] = {}

    def source(self, path: str) -> Source:
        self.read.add(path)
        return self.patches.get(path) or self.folder.source(path)

    def record(self, value: Any) -> Record | None:
        """Where an object came from. None for one that code made."""
        return self._records.get(id(value), (None, None))[1]

    def _once(self, kind: str, path: str, make: Callable[[], _Made]) -> _Made:
        key = (kind, path)
        if key not in self._made:
            if key in self._under_way:
                ring = [name for _, name in self._under_way[self._under_way.index(key) :]]
                cycle = " -> ".join([*dict.fromkeys(ring), path])
                raise ChainError(f"a cycle of references: {cycle}", file=path)
            if len(self._under_way) > MAX_CHAIN:
                raise ChainError(f"more than {MAX_CHAIN} resources lead one to the next", file=path)
            self._under_way.append(key)
            try:
                self._made[key] = make()
            except ChainError:
                raise
            except BalanceLabError as error:
                self._made[key] = error
            finally:
                self._under_way.pop()
        made: _Made = self._made[key]
        if isinstance(made, BalanceLabError):
            raise made.with_traceback(None)
        return made

    def parsed(self, path: str) -> Document:
        """The file alone, whether or not what it needs is there."""
        return self._once(
            "text", path, lambda: self.folder.parsed(self.source(path), parse_resource)
        )

    def document(self, path: str) -> Document:
        """A `.tres` or `.tscn` file that the engine would load."""
        return self._once("document", path, lambda: self._checked(self.parsed(path)))

    def table(self, path: str) -> CsvTable:
        def parse(source: Source) -> CsvTable:
            if path in (PROJECT, OVERRIDES):
                return CsvTable("", parse_project(source))
            if suffix(path) in CONFIG_SUFFIXES:
                return CsvTable("", parse_config(source))
            is_json = suffix(path) in JSON_SUFFIXES
            return CsvTable("", parse_json(source)) if is_json else parse_table(source)

        return self._once("table", path, lambda: self.folder.parsed(self.source(path), parse))

    def table_value(self, path: str) -> Any:
        text, term = self.source(path).text, self.table(path).term
        return self._once("content", path, lambda: evaluate(text, term))

    def target(self, document: Document, reference: Term) -> str:
        """The path of the resource that a reference names."""
        here = document.source.path
        if reference.kind == "SubResource":
            return f"{here}::{reference.value}"
        if reference.kind == "Resource":
            uid = next((part for part in reference.value if part.startswith("uid://")), "")
            path = next((part for part in reference.value if part != uid), uid)
            return self.folder.locate(path, uid, here)
        section = document.externals[reference.value]
        return self.folder.locate(section.text("path"), section.text("uid"), here)

    def _checked(self, document: Document) -> Document:
        source, head = document.source, document.sections[0]
        if document.is_scene != (text_suffix(source.path) == ".tscn"):
            raise source.error(f"a [{head.tag}] belongs in another kind of file", head.start)
        broken_references = set()
        for section in document.sections:
            self._check_class(source, head if section.tag == "resource" else section, section)
            whole = {entry.term.start for entry in section.properties}
            for reference in section.references:
                # The engine shrugs off a broken reference in a dictionary or in a node's property.
                before = source.text[max(reference.start - 8, 0) : reference.start].rstrip()
                is_external = reference.kind == "ExtResource"
                if reference.kind == "SubResource" or (is_external and before.endswith(":")):
                    continue
                if not is_external or section.tag != "node" or reference.start < section.end:
                    self.require(document, reference)
                elif reference.start not in whole and self._is_broken(document, reference):
                    broken_references.add(reference.start)
        return parse_resource(source, broken_references) if broken_references else document

    def _is_broken(self, document: Document, reference: Term) -> bool:
        try:
            self.require(document, reference)
        except BalanceLabError as error:
            return not isinstance(error, ChainError)
        return False

    def _check_class(self, source: Source, heading: Section, section: Section) -> None:
        name = heading.text("type")
        if section.tag not in ("resource", "sub_resource") or ancestry(name):
            return
        # Other names may be an extension's or a newer engine's. A script's never works here.
        scripted = any(entry.name == "script" for entry in section.properties)
        if name in self.folder.class_names or (scripted and not self.folder.has_extensions):
            raise source.error(
                f"Godot has no built-in class '{name}'",
                heading.start,
                'A resource with a script has type="Resource".',
            )

    def require(self, document: Document, reference: Term) -> str:
        """The path of an external resource, which must load."""
        path = self.target(document, reference)
        self.referred.add(file := path.partition("::")[0])
        if not self.folder.exists(file):
            raise document.source.error(f"it refers to {path}, which is missing", reference.start)
        if suffix(file) in RESOURCE_SUFFIXES:
            try:
                self.document(file)
            except ChainError:
                raise
            except BalanceLabError as error:
                cause = error.message + (f" (line {error.line})" if error.line else "")
                cause = error.cause if isinstance(error, DependencyError) else cause
                message, source = f"it needs {path}, which does not load: {cause}", document.source
                broken = DependencyError(
                    message, file=source.path, line=source.line(reference.start)
                )
                broken.cause = cause
                raise broken from None
        return path

    def check_uid(self, document: Document, reference: Term) -> None:
        """Refuses a reference by a uid that several files have."""
        if reference.kind == "ExtResource":
            section = document.externals[reference.value]
            for uid in (section.text("uid"), section.text("path")):
                if twins := self.folder.sharing_uid(uid):
                    raise document.source.error(_ambiguity(uid, twins), section.start, _NEW_UID)

    def follow(self, document: Document, reference: Term) -> Any:
        """The resource that a reference names, or an Unknown."""
        try:
            if reference.kind == "SubResource":
                return self.inner(document, reference.value)
            self.check_uid(document, reference)
            path = self.require(document, reference)
            if suffix(path) == ".res" and suffix(document.source.path) in AS_TEXT:
                return self.resource(path)
            return self.script(path) if suffix(path) == ".cs" else self.load(path)
        except BalanceLabError as error:
            kind = UnreadFile if suffix(error.file or "") == ".cs" else Unknown
            return kind(str(error).splitlines()[0])

    def load(self, path: str) -> Any:
        path, _, inner = path.partition("::")
        if twins := self.folder.sharing_uid(path):
            raise BalanceLabError(_ambiguity(path, twins), hint=_NEW_UID)
        self.referred.add(path := self.folder.locate(path))
        kind = suffix(path)
        if inner and kind in RESOURCE_SUFFIXES and inner in self.document(path).internals:
            return self.inner(self.document(path), inner)
        if kind == ".gd":
            return self.script(path)
        if kind == ".tres":
            return self.resource(path)
        if not self.folder.exists(path):
            raise BalanceLabError("no such file", file=path)
        if kind == ".cs":
            return UnreadFile(f"{path}: what GDScript does with a C# class is not followed")
        if kind in AS_TEXT:
            reason = f"{path} is binary, and is read only where an address leads into it"
            return BinaryFile(reason, path) if kind == ".res" else UnreadFile(reason)
        return Asset(f"what is in {path} is not followed", path)

    def resource(self, path: str) -> Any:
        """What a `.tres` or `.res` file holds."""
        document = self.document(path)
        return self._resource(path, Layer(document, document.sections[-1]))

    def script(self, path: str) -> ScriptClass:
        """A `.gd` or `.cs` file, or the script embedded at `FILE::ID`."""

        def make() -> ScriptClass:
            if suffix(path) == ".cs":
                return CSharpClass(path, self.source(path).text, self)
            if "::" not in path:
                return ScriptClass(path, self.source(path).text, self)
            return ScriptClass(path, self.embedded(path)[1].value, self)

        return self._once("script", path, make)

    def scripts(self) -> list[ScriptClass]:
        """Those that have been loaded."""
        return [made for made in self._made.values() if isinstance(made, ScriptClass)]

    def embedded(self, path: str) -> tuple[Source, Term]:
        """The string that holds an embedded script's source."""
        file, _, name = path.partition("::")
        document = self.document(file)
        section = document.internals.get(name)
        for entry in section.properties[::-1] if section else ():
            if entry.name == "script/source" and isinstance(entry.term.value, str):
                return document.source, entry.term
        raise BalanceLabError(f"no embedded script has the id '{name}'", file=file)

    def position(self, script: str, line: int) -> tuple[str, int]:
        """The file and line, which for an embedded script are those of its scene."""
        if "::" not in script:
            return script, line
        source, term = self.embedded(script)
        return source.path, source.line(term.start) + line - 1

    def inner(self, document: Document, name: str) -> Any:
        identity, section = f"{document.source.path}::{name}", document.internals[name]
        if section.text("type") == "GDScript":
            return self.script(identity)
        return self._resource(identity, Layer(document, section))

    def _resource(self, identity: str, layer: Layer) -> Any:
        # A sub-resource may name itself, and then gets the object that is being filled.
        if "::" in identity and ("resource", identity) in self._under_way:
            return self._made[("filling", identity)].instance

        def make() -> Any:
            is_file = layer.section.tag == "resource"
            native = (layer.document.sections[0] if is_file else layer.section).text("type")
            record = self._made[("filling", identity)] = Record(identity, native, [layer])
            build(record, self.follow)
            made = record.instance
            if native == "Curve" and not isinstance(made, Unknown):
                text = layer.document.source.text
                entries = layer.section.properties
                made = curve_from({entry.name: evaluate(text, entry.term) for entry in entries})
            self._records[id(made)] = (made, record)
            return made

        return self._once("resource", identity, make)

    def scene(self, path: str) -> dict[str, SceneNode]:
        document = self.document(path)
        return self._once("scene", path, lambda: scene_nodes(document, self._instanced))

    def _instanced(self, document: Document, reference: Term) -> dict[str, SceneNode] | Unknown:
        if reference.kind != "ExtResource":
            return Unknown("a scene that is saved inside another is not read")
        try:
            self.check_uid(document, reference)
        except BalanceLabError as error:
            return Unknown(error.message)
        path = self.target(document, reference)
        if suffix(path) in (".tscn", suffix(document.source.path)):
            return self.scene(path)
        if suffix(path) in AS_TEXT:
            return UnreadFile(f"it is an instance of the binary {path}: address that directly")
        return {".": SceneNode(IMPORTED, ())}

    def node(self, scene: str, path: str) -> Record:
        def make() -> Record:
            node = self.scene(scene)[path]
            record = Record("", node.native, list(node.layers), scene, path)
            if node.unread:
                record.instance = node.unread
            else:
                build(record, self.follow)
            return record

        return self._once("node", f"{scene}::{path}", make)

    def global_class(self, name: str) -> ScriptClass | None:
        paths = self.folder.class_names.get(name, [])
        if len(paths) > 1:
            raise BalanceLabError(f"class_name {name} is declared by {' and '.join(paths)}")
        return self.script(paths[0]) if paths else None

    def csharp_files(self, name: str) -> list[ScriptClass]:
        return [self.script(path) for path in self.folder.csharp_names.get(name, ())]

    def mutator_of(self, member: Member) -> str:
        return self.mutators.anywhere(member)

    def autoload(self, name: str) -> ScriptClass | None:
        entry = self.folder.settings.get(f"autoload/{name}")
        if entry is None or not isinstance(entry.value, str):
            return None
        path = self.folder.locate(entry.value.removeprefix("*"))
        made = self.node(path, ".").instance if suffix(path) == ".tscn" else self.load(path)
        if isinstance(made, Unknown):
            raise BalanceLabError(made.reason)
        script: ScriptClass | None = made if isinstance(made, ScriptClass) else made.script
        if script and script.is_csharp:
            raise BalanceLabError(f"{name} is an autoload in C#, which is not run")
        return script


def _ambiguity(uid: str, twins: list[str]) -> str:
    return f"{' and '.join(twins)} have the same {uid}, and Godot loads whichever it saw last"
