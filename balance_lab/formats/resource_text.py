"""The sections and properties of a `.tres` or `.tscn` file, read as the engine reads them."""

import re
from collections.abc import Set
from dataclasses import dataclass, field

from balance_lab.formats.resource_values import GAP, STRING, ValueParser
from balance_lab.formats.terms import Source, Term

NEWEST_FORMAT = 4

_PLAIN_KEY = re.compile(r"[\x01- ]*+([A-Za-z0-9_][A-Za-z0-9_/]*+) *+=")
_KEY_PIECE = re.compile(rf'{GAP}({STRING}|[^\x00- "=;]++|.|\Z)', re.DOTALL)
_FIELD = re.compile(rf'{GAP}(?:(\])|([A-Za-z_][A-Za-z0-9_]*+){GAP}=(?:"([^"\\]*+)")?+)')
_SECTION_NAME = re.compile(r"\[((?:\\\]|[^\]])*+)\]")
_REQUIRED = {
    "gd_resource": ("type",),
    "ext_resource": ("path", "type", "id"),
    "sub_resource": ("type", "id"),
    "connection": ("from", "to", "signal", "method"),
    "editable": ("path",),
}
_IN_RESOURCES = {"ext_resource": 1, "sub_resource": 2, "resource": 3}
_IN_SCENES = {"ext_resource": 1, "sub_resource": 2, "node": 3, "connection": 3, "editable": 3}


@dataclass(slots=True)
class Property:
    """A `name = value` line of a section."""

    name: str
    start: int
    term: Term


@dataclass(slots=True, eq=False)
class Section:
    """A `[tag ...]` heading and the properties under it."""

    tag: str
    start: int
    end: int  # of the heading
    fields: dict[str, Term] = field(default_factory=dict)
    properties: list[Property] = field(default_factory=list)
    references: list[Term] = field(default_factory=list)

    def text(self, name: str) -> str:
        """A field of the heading, or "" where it has none."""
        term = self.fields.get(name)
        return str(term.value) if term and isinstance(term.value, str | int) else ""


@dataclass(eq=False)
class Document:
    """A parsed `.tres` or `.tscn` file."""

    source: Source
    sections: list[Section]  # the first is the file's heading
    externals: dict[str, Section]
    internals: dict[str, Section]
    # Text that the engine takes for part of the next key, so that it loses that property.
    strays: list[int]

    @property
    def is_scene(self) -> bool:
        return self.sections[0].tag == "gd_scene"


def parse_resource(source: Source, broken_references: Set[int] = frozenset()) -> Document:
    """Refuses what the engine refuses without looking at any other file.

    `broken_references` has the offsets of those that fail to load in the middle of a node's value.
    The engine drops that value and reads on from there as if a new property began.
    """
    if source.text.startswith("\ufeff"):
        raise source.error(
            "Godot does not load a file that starts with a byte order mark",
            0,
            "Save it as UTF-8 without a BOM.",
        )
    reader = _Reader(source, broken_references)
    sections = [reader.heading(reader.expect("[", 0) - 1)]
    while (start := reader.properties(sections[-1])) is not None:
        sections.append(reader.heading(start))
    document = Document(source, sections, {}, {}, reader.strays)
    _check(document)
    return document


def parse_settings(source: Source) -> dict[str, Term]:
    """The entries of `project.godot`, by `section/key`."""
    sections = parse_sections(source)[0]
    return {f"{one.tag}/{entry.name}": entry.term for one in sections for entry in one.properties}


def parse_sections(source: Source) -> tuple[list[Section], list[int]]:
    """The sections of a file such as `project.godot`, and its strays, as a Document has them."""
    reader = _Reader(source)
    sections = [Section("", 0, int(source.text.startswith("\ufeff")))]
    while (start := reader.properties(sections[-1])) is not None:
        found = _SECTION_NAME.match(source.text, start)
        if found is None:
            raise source.unexpected("']'", len(source.text))
        sections.append(Section(found[1].strip().replace("\\]", "]"), start, found.end()))
    return sections, reader.strays


class _Reader(ValueParser):
    """A value parser that also reads headings and properties."""

    def __init__(self, source: Source, broken_references: Set[int] = frozenset()) -> None:
        super().__init__(source)
        self.broken_references = broken_references
        self.strays: list[int] = []

    def heading(self, start: int) -> Section:
        tag, position = self.word(start + 1)
        section = Section(tag, start, start)
        self.references = section.references
        while found := _FIELD.match(self.text, position):
            closer, name, plain = found.groups()
            position = found.end()
            if closer:
                section.end = position
                return section
            if plain is None:
                term = self.value(position)
                position = term.end
            else:
                term = Term("scalar", plain, found.start(3) - 1, position)
            section.fields[name] = term
        mark, end = self.peek(position)
        raise self.source.unexpected(f"name=value or ']' in [{tag}]", end - len(mark))

    def properties(self, section: Section) -> int | None:
        """Fills the section. Gives the start of the next one, or None at the end of the file."""
        text, position = self.text, section.end
        while True:
            if plain := _PLAIN_KEY.match(text, position):
                name, start, position = plain[1], plain.start(1), plain.end()
            else:
                mark, end = self.peek(position)
                if mark == "[":
                    return end - 1
                start = end - 1
                if (key := self._unusual_key(position)) is None:
                    return None
                name, position = key
                if not name:
                    raise self.source.unexpected("a property's name", start)
            term = self.value(position)
            if self.broken_references:
                term = self._cut_short(term)
            section.properties.append(Property(name, start, term))
            position = term.end

    def _cut_short(self, term: Term) -> Term:
        for reference in self.references:
            if reference.start >= term.start and reference.start in self.broken_references:
                reason = "it refers to a resource that does not load"
                return Term("unread", reason, term.start, reference.end)
        return term

    def _unusual_key(self, position: int) -> tuple[str, int] | None:
        """The engine joins all that stands before the next `=`, and a quoted part starts afresh."""
        pieces: list[str] = []
        first = last = -1
        while True:
            found = _KEY_PIECE.match(self.text, position)
            assert found is not None
            piece, position = found[1], found.end()
            if piece in ("", "="):
                if pieces and (not piece or self.text.find("\n", first, last) >= 0):
                    self.strays.append(first)
                return ("".join(pieces), position) if piece else None
            last = found.start(1)
            first = last if first < 0 else first
            if piece == '"':
                raise self.source.error("this text has no closing quote", last)
            if piece.startswith('"'):
                pieces, first = [self.unquote(piece, last)], last
            else:
                pieces.append(piece.encode().decode("latin-1"))  # UTF-8 counts only in quotes


def _check(document: Document) -> None:
    source, (head, *body) = document.source, document.sections
    if head.tag not in ("gd_resource", "gd_scene"):
        raise source.unexpected("[gd_resource] or [gd_scene]", head.start)
    version = head.fields.get("format")
    if version and isinstance(version.value, int | float) and version.value > NEWEST_FORMAT:
        raise source.error(f"format={version.value} is newer than Godot 4 reads", head.start)
    ranks = _IN_SCENES if document.is_scene else _IN_RESOURCES
    for before, section in zip([head, *body], document.sections[1:], strict=False):
        if section.tag not in ranks:
            raise source.error(f"a [{head.tag}] file cannot hold [{section.tag}]", section.start)
        if ranks[section.tag] < ranks.get(before.tag, 0) or before.tag == "resource":
            raise source.error(f"[{section.tag}] cannot follow [{before.tag}]", section.start)
    for section in document.sections:
        _check_section(document, section)
    last = "node" if document.is_scene else "resource"
    if not any(section.tag == last for section in body):
        raise source.error(f"the file ends without a [{last}] section", len(source.text))


def _check_section(document: Document, section: Section) -> None:
    source = document.source
    for name in _REQUIRED.get(section.tag, ()):
        if name not in section.fields:
            raise source.error(f"[{section.tag}] has no {name}", section.start)
    if section.tag not in ("sub_resource", "resource", "node"):
        if section.properties:
            raise source.unexpected("'['", section.properties[0].start)
        is_last = section is document.sections[-1]
        if is_last and document.strays and document.strays[-1] > section.start:
            raise source.unexpected("'['", document.strays[-1])
    if section.tag == "ext_resource":
        document.externals[section.text("id")] = section
    elif section.tag == "sub_resource":
        document.internals[section.text("id")] = section
    for term in section.references:
        known = document.externals if term.kind == "ExtResource" else document.internals
        if term.kind != "Resource" and term.value not in known:
            raise source.error(
                f'{term.kind}("{term.value}") is not defined above this line', term.start
            )
