"""Copies a row to the end of its table, in the table's own spelling and layout."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.formats.csv_text import spell_cell
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.literals import spell
from balance_lab.formats.terms import Term
from balance_lab.formulas.runtime.values import Array, Dictionary
from balance_lab.gamedata.address import join, parent_of
from balance_lab.gamedata.draft import Draft, spliced
from balance_lab.gamedata.folder import CONFIG_SUFFIXES, RESOURCE_SUFFIXES, suffix
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.term_values import spell_scalar
from balance_lab.gamedata.value import Scalar

_REST_OF_LINE = re.compile(r"[ \t]*(,?)[ \t]*(?:[#;][^\r\n]*)?(?=\r?\n)")
_COMMA = re.compile(r"(?:\s|[#;][^\n]*+)*+,")
_TO_LINE_END = re.compile(r"[^\r\n]*")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True)
class NewRow:
    """A row to add, with the row that it is copied from."""

    template: str  # that row's address
    id: str
    values: Mapping[str, Scalar] = field(default_factory=dict)  # by path inside the row
    id_field: str = ""  # the path that holds the id. Without one it is the file's name or the key
    name: str = ""  # of its file or key, where that is not to follow from the id


class _Entry(NamedTuple):
    """One row as it is written."""

    key: Term | Node | None  # None in a list
    row: Term | Node

    @property
    def start(self) -> int:
        return (self.key or self.row).start


def table_of(
    project: Project, row: str, tables: dict[str, "Table"], drafts: dict[str, Draft]
) -> "Table":
    """The table that holds a row. `tables` and `drafts` keep those that have been opened."""
    address = parent_of(row)
    if address not in tables:
        location, loader = project.location(address), project.lookup.loader
        if location.file not in drafts:
            drafts[location.file] = Draft(loader, loader.source(location.file))
        kind = _CsvTable if suffix(location.file) in (".csv", ".tsv") else Table
        tables[address] = kind(project, location, drafts[location.file])
    return tables[address]


class Table:
    """A list or a dictionary of rows in JSON, a script or a resource, and the rows it gains."""

    def __init__(self, project: Project, location: Location, draft: Draft) -> None:
        self.location, self._draft, self._text = location, draft, draft.source.text
        self.is_list = isinstance(location.value, Array)
        entries, children = self._entries(), project.lookup.walker.children(location)
        if len(entries) != len(children):
            raise self._refuse("it is not written out row by row, each with a key of its own")
        self.keys = {child.address: key for key, child in children.items()}
        self._written = dict(zip(self.keys, entries, strict=True))
        self._last = entries[-1]
        self._added: list[str] = []

    @property
    def size(self) -> int:
        return len(self.keys)

    def append(self, template: str, name: str, new: NewRow) -> str:
        """Gives the new row's address. Its values are still to be set."""
        key, text = self._copy(self._written[template], name, new)
        key = self.size if self.is_list else key
        if (address := join(self.location.address, key)) in self.keys:
            raise self._refuse(f"it already has a row '{key}'")
        self.keys[address] = key
        self._added.append(text)
        return address

    def finish(self) -> None:
        text, start, end = self._text, self._last.start, self._last.row.end
        before = text[text.rfind("\n", 0, start) + 1 : start]
        gap = " " if before.strip() else self._draft.newline + before
        rest, added = _REST_OF_LINE.match(text, end), f",{gap}".join(self._added)
        if gap == " " or not rest or (not rest[1] and _COMMA.match(text, end)):
            self._draft.replace(end, end, f",{gap}{added}")
        else:  # a comment stays on the line of its row
            line = rest[0] if rest[1] else f",{rest[0]}"
            self._draft.replace(end, rest.end(), f"{line}{gap}{added}{rest[1]}")

    def _refuse(self, why: str) -> BalanceLabError:
        return self.location.error(
            f"cannot add a row to {self.location.address.rstrip(':')}: {why}"
        )

    def _entries(self) -> list[_Entry]:
        location, term, place = self.location, self.location.term, self.location.place
        if not isinstance(location.value, Array | Dictionary) or location.refusal:
            raise self._refuse(location.refusal or "it is not a list or a dictionary")
        if (kind := suffix(location.file)) in (".cs", ".pandora", *CONFIG_SUFFIXES):
            raise self._refuse(f"rows are not added to {kind} files")
        if location.borrowed:
            raise self._refuse(f"it is written in {location.file}, for others too")
        if term and term.kind == "array":
            return [_Entry(None, row) for row in term.value]
        if term and term.kind == "dictionary":
            return [_Entry(*pair) for pair in term.value]
        if not place or not place.exact or "::" in place.file:
            return []
        node = place.node.children[0] if place.node.kind == "cast" else place.node
        if node.kind == "dictionary":
            return list(map(_Entry, node.children[::2], node.children[1::2]))
        return [_Entry(None, row) for row in node.children if node.kind == "array"]

    def _copy(self, entry: _Entry, name: str, _: NewRow) -> tuple[str | int, str]:
        row = self._text[entry.row.start : entry.row.end]
        if isinstance(entry.row, Term) and suffix(self.location.file) in RESOURCE_SUFFIXES:
            if entry.row.kind == "ExtResource":
                raise self._refuse("its rows are files of their own")
            document = self._draft.document
            section = [one for one in document.sections if one.start < entry.row.start][-1]
            row = self._draft.transplant(document, section, entry.row)
        if entry.key is None:
            return "", row
        key, written = self._key(entry.key, name)
        return key, written + self._text[entry.key.end : entry.row.start] + row

    def _key(self, old: Term | Node, name: str) -> tuple[str | int, str]:
        """The new key, and its text in the manner of the old one."""
        written = self._text[old.start : old.end]
        is_plain = old.kind in ("scalar", "StringName", "literal", "string_name")
        if not is_plain or type(old.value) not in (int, str):
            raise self._refuse(f"its keys, such as {written}, are not plain text or whole numbers")
        if isinstance(old.value, int):
            if not _WHOLE.fullmatch(name):
                raise self._refuse(f"its keys are whole numbers, which '{name}' is not")
            return int(name), name
        if written == old.value:  # as in { goblin = 1 }
            if not name.isidentifier():
                raise self._refuse(f"its keys are names in code, which '{name}' cannot be")
            return name, name
        if suffix(self.location.file) == ".json":
            return name, json.dumps(name, ensure_ascii=False)
        text = spell(name) if isinstance(old, Node) else spell_scalar(name)
        return name, "&" * written.startswith("&") + text


class _CsvTable(Table):
    """Its key is one of a row's cells."""

    def finish(self) -> None:
        end = self._line(self._last)[1]
        newline = re.compile(r"\r\n?|\n").search(self._text, self._line(self._last)[0] - 2)
        assert newline is not None  # the header's at least
        self._draft.replace(end, end, "".join(newline[0] + line for line in self._added))

    def _line(self, entry: _Entry) -> tuple[int, int]:
        start, rest = entry.row.start, _TO_LINE_END.match(self._text, entry.row.end)
        assert rest is not None
        while self._text[start - 1] not in "\r\n":
            start -= 1
        return start, rest.end()

    def _copy(self, entry: _Entry, name: str, new: NewRow) -> tuple[str, str]:
        separator, splices = self._draft.loader.table(self.location.file).separator, []
        for column, cell in entry.row.value:
            path = join(":", column.value)[1:]
            # An edit would write the id 007 as 7, and could give two rows one key on the way.
            given = new.id if path == new.id_field else None
            if entry.key and cell.start == entry.key.start:
                name = given = given or str(new.values.get(path, name))
            if given is None:
                continue
            is_quoted = self._text[cell.start - 1] == '"'
            splices.append((cell.start, cell.end, spell_cell(given, separator, is_quoted)))
        return name, spliced(self._text, splices, *self._line(entry))
