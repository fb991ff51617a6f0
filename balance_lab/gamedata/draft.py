"""Changes to one file, gathered against its present text and then made all at once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable
from itertools import chain, count

from balance_lab.formats.resource_text import Document, Section
from balance_lab.formats.resource_values import STRING, quote
from balance_lab.formats.terms import Source, Term
from balance_lab.gamedata.binary_files import check_is_text
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Addition
from balance_lab.gamedata.records import Record
from balance_lab.gamedata.scenes import node_path
from balance_lab.gamedata.value import Scalar

Splice = tuple[int, int, str]
_LINE_END = re.compile(rf"({STRING}|;[^\r\n]*)|\r?\n", re.DOTALL)


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the splices made. Insertions at one offset keep their order."""
    pieces = []
    for begin, finish, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[start:begin], replacement]
        start = finish
    return "".join([*pieces, text[start:end]])


class Draft:
    """The pending edits of one file."""

    def __init__(self, loader: ProjectLoader, source: Source) -> None:
        check_is_text(source.path)
        self.loader = loader
        self.source = source
        self.newline = "\r\n" if re.match(r"[^\n]*\r\n", source.text) else "\n"
        self._replacements: dict[tuple[int, int], str] = {}
        self._added: dict[int, tuple[Addition, dict[Hashable, Scalar]]] = {}  # by offset
        self._properties: dict[Record, dict[str, str]] = defaultdict(dict)
        self._externals: dict[str, tuple[str, str]] = {}  # id and heading, by path
        self._internals: dict[str, str] = {}  # sections by id

    @property
    def document(self) -> Document:
        return self.loader.document(self.source.path)

    def replace(self, start: int, end: int, text: str) -> bool:
        """False if that span is already to become something else."""
        return self._replacements.setdefault((start, end), text) == text

    def add(self, addition: Addition, value: Scalar) -> bool:
        _, values = self._added.setdefault(addition.offset, (addition, {}))
        return values.setdefault(addition.name, value) == value

    def adds(self, record: Record, name: str) -> bool:
        return name in self._properties.get(record, ())

    def add_property(self, record: Record, name: str, text: str) -> bool:
        return self._properties[record].setdefault(name, text) == text

    def with_line_ends(self, text: str) -> str:
        """Text with this file's line ends, except in strings, where they are part of the value."""
        return _LINE_END.sub(lambda found: found[1] or self.newline, text)

    def external(self, path: str, type_name: str) -> str:
        """A reference to another file, which is declared if need be."""
        for name, section in self.document.externals.items():
            if self.loader.target(self.document, Term("ExtResource", name, 0, 0)) == path:
                return f"ExtResource({quote(section.text('id'))})"
        if path not in self._externals:
            taken = [*self.document.externals, *(name for name, _ in self._externals.values())]
            name = _fresh(f"{len(taken) + 1}_added", taken)
            uid = self.loader.folder.uid_of(path)
            fields = {"type": type_name, "uid": uid, "path": path, "id": name}
            written = " ".join(f"{key}={quote(value)}" for key, value in fields.items() if value)
            self._externals[path] = name, f"[ext_resource {written}]"
        return f"ExtResource({quote(self._externals[path][0])})"

    def transplant(self, origin: Document, section: Section, term: Term) -> str:
        """A value of another file, with its own copy of each sub-resource that it needs."""
        copies: dict[str, str] = {}

        def moved(section: Section, start: int, end: int) -> str:
            splices = [
                (inner.start, inner.end, reference(inner))
                for inner in section.references
                if start <= inner.start < end and inner.kind != "Resource"
            ]
            return self.with_line_ends(spliced(origin.source.text, splices, start, end))

        def reference(inner: Term) -> str:
            if inner.kind == "ExtResource":
                type_name = origin.externals[inner.value].text("type")
                return self.external(self.loader.target(origin, inner), type_name)
            if inner.value not in copies:
                copied = origin.internals[inner.value]
                name = _fresh(inner.value, {*self.document.internals, *self._internals})
                copies[inner.value], self._internals[name] = name, ""
                body = moved(copied, copied.end, _end(copied))
                del self._internals[name]  # it goes below those that it refers to
                heading = f"[sub_resource type={quote(copied.text('type'))} id={quote(name)}]"
                self._internals[name] = heading + body
            return f"SubResource({quote(copies[inner.value])})"

        return moved(section, term.start, term.end)

    def text(self) -> str:
        splices = [(*span, text) for span, text in self._replacements.items()]
        splices += [(at, at, one.render(values)) for at, (one, values) in self._added.items()]
        if self._properties or self._internals:
            splices += self._additions()
        return spliced(self.source.text, splices)

    def _additions(self) -> list[Splice]:
        document = self.document
        added: list[tuple[int, list[str]]] = []  # lines to go after the line at an offset
        new_nodes = []
        for record, properties in self._properties.items():
            section = record.section_in(document)
            names = sorted(properties, key=lambda name: _rank(record, name))
            lines = {name: f"{_key(name)} = {properties[name]}" for name in names}
            if section:
                added += [(_anchor(record, section, name), [lines[name]]) for name in names]
            else:
                new_nodes.append((record.node_path, list(lines.values())))
        declared = [document.sections[0], *document.externals.values()][-1]
        if self._externals:
            gap = [] if document.externals else [""]
            added.append((declared.end, [*gap, *(line for _, line in self._externals.values())]))
        # Copies come first among the sub-resources: they need none of the others.
        added += [(declared.end, ["", text]) for text in self._internals.values()]
        added += self._overrides(new_nodes)
        return [self._after_line(offset, lines) for offset, lines in added]

    def _overrides(self, new_nodes: list[tuple[str, list[str]]]) -> list[tuple[int, list[str]]]:
        """Sections for nodes that only a base scene or an instance has so far."""
        if not new_nodes:
            return []
        document, scene = self.document, self.loader.scene(self.source.path)
        last_node = [section for section in document.sections if section.tag == "node"][-1]
        editable = {one.text("path") for one in document.sections if one.tag == "editable"}
        added, opened = [], []
        order = {path: index for index, path in enumerate(scene)}
        for path, lines in sorted(new_nodes, key=lambda node: order[node[0]]):
            parent, name = posixpath.split(path)
            heading = f"[node name={quote(name)} parent={quote(parent or '.')}]"
            added.append((_end(last_node), ["", heading, *lines]))
            # The editor drops overrides inside an instance whose children are not editable.
            while parent:
                is_instance = any(
                    "instance" in layer.section.fields and node_path(layer.section) != "."
                    for layer in scene[parent].layers
                )
                if is_instance and parent not in editable:
                    editable.add(parent)
                    opened.append(f"[editable path={quote(parent)}]")
                parent = posixpath.dirname(parent)
        if opened:
            gap = [] if document.sections[-1].tag == "editable" else [""]
            added.append((_end(document.sections[-1]), [*gap, *opened]))
        return added

    def _after_line(self, offset: int, lines: list[str]) -> Splice:
        # Past a comment on the same line, but not past anything else that shares the line.
        rest = re.compile(r"[ \t]*(?:;[^\r\n]*)?(?=\r?\n|\Z)").match(self.source.text, offset)
        offset = rest.end() if rest else offset
        text = "".join(self.newline + line for line in lines) + ("" if rest else self.newline)
        return offset, offset, text


def _fresh(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return next(candidate for candidate in chain([name], numbered) if candidate not in taken)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_/]+", name) else quote(name)


def _end(section: Section) -> int:
    return section.properties[-1].term.end if section.properties else section.end


def _rank(record: Record, name: str) -> int:
    """The editor's order: built-in properties, the script, its variables as declared, metadata."""
    members = list(record.instance.members)
    if name in members:
        return 2 + members.index(name)
    return 1 if name == "script" else 2 + len(members) if name.startswith("metadata/") else 0


def _anchor(record: Record, section: Section, name: str) -> int:
    """The end of the property that a new one goes after."""
    rank, offset = _rank(record, name), section.end
    scripted = False
    for entry in section.properties:
        scripted = scripted or entry.name == "script"
        other = _rank(record, entry.name)
        # It also goes after a line of its own name that the engine ignores.
        if (0 < other <= rank) or (other == rank == 0 and not scripted):
            offset = entry.term.end
    return offset
