"""Turns new values into changes of text, and reads each one back."""

import json
import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.csv_text import spell_cell
from balance_lab.formats.resource_values import quote
from balance_lab.formats.terms import Source
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.draft import Draft
from balance_lab.gamedata.folder import JSON_SUFFIXES, suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Location, Slot
from balance_lab.gamedata.lookup import Lookup
from balance_lab.gamedata.records import Asset
from balance_lab.gamedata.script_address import literal_text
from balance_lab.gamedata.term_values import spell, spell_scalar
from balance_lab.gamedata.value import Scalar
from balance_lab.gamedata.value_checks import check_limits, convert, refuse, same

_MAX_ROUNDS = 64
_CLASH = "another of these edits gives the same value something else"


@dataclass
class EditOutcome:
    """The edited project, with the values that changed and those that were refused."""

    lookup: Lookup
    changed: dict[str, Scalar] = field(default_factory=dict)  # by address as it is printed
    failures: dict[str, BalanceLabError] = field(default_factory=dict)  # by address as given


def apply(lookup: Lookup, values: Mapping[str, Any]) -> EditOutcome:
    """A value inside something that the file borrows takes two rounds: copy it in, then edit it.

    The copy waits for the edits of what it is copied from, as it would not follow them later.
    """
    outcome = EditOutcome(lookup)
    wanted: dict[str, Scalar] = {}
    for address, value in values.items():
        try:
            wanted[address] = convert(lookup.location(address), value)
        except BalanceLabError as error:
            outcome.failures[address] = error
    written: set[str] = set()
    for _ in range(_MAX_ROUNDS):
        editor = _Editor(outcome.lookup)
        turns: dict[int, dict[str, Location]] = {}
        for address, new in wanted.items():
            if address in written or address in outcome.failures:
                continue
            try:
                location = outcome.lookup.location(address)
                if not same(location.value, new):
                    check_limits(location, new)
                    outcome.changed[location.address] = new
                    turns.setdefault(editor.turn_of(location), {})[address] = location
            except BalanceLabError as error:
                outcome.failures[address] = error
        if not turns:
            break
        for address, location in turns[min(turns)].items():
            try:
                if editor.edit(location, wanted[address]):
                    written.add(address)
            except BalanceLabError as error:
                outcome.failures[address] = error
        outcome.lookup = editor.finish()
    for address, new in wanted.items():
        try:
            _verify(outcome.lookup.location(address), new)
        except BalanceLabError as error:
            outcome.failures.setdefault(address, error)
    return outcome


def destination(lookup: Lookup, location: Location) -> Hashable | None:
    """Equal for all addresses of one value. None for a value that cannot be edited."""
    try:
        _Editor(lookup).edit(location, convert(location, location.value))
    except BalanceLabError:
        return None
    if location.borrowed:
        record, name, owner = location.borrowed
        return record, name, location.address.removeprefix(owner.address)
    if location.addition:
        return location.addition[:3]
    written = location.place or location.term
    return location.file, location.line, written and written.start


def _verify(location: Location, new: Scalar) -> None:
    if isinstance(location.value, Unknown) or same(location.value, new):
        return
    if isinstance(new, str) and suffix(location.file) in (".csv", ".tsv"):
        raise refuse(location, f"the cell would be read back as {location.value!r}, not as {new!r}")
    raise refuse(
        location,
        f"the game would hold {location.value!r}, not {new!r}",
        "A setter, a getter, _init or another of these edits decides this value.",
    )


class _Editor:
    """One round of edits, gathered in a draft of each file."""

    def __init__(self, lookup: Lookup) -> None:
        self.loader = lookup.loader
        self.drafts: dict[str, Draft] = {}
        self._depths: dict[str, int] = {}

    def turn_of(self, location: Location) -> int:
        """0 for an edit that copies nothing. Else higher, the more scenes its file is built on."""
        if not (location.home and location.borrowed) or location.borrowed.location is location:
            return 0
        return self._depth(location.home.source.path)

    def _depth(self, path: str) -> int:
        if path not in self._depths:
            self._depths[path] = 1  # for a scene that leads back to itself
            with suppress(BalanceLabError):  # a base that cannot be read lends nothing
                document = self.loader.parsed(path)
                for reference in (one.fields.get("instance") for one in document.sections):
                    if reference and reference.kind == "ExtResource":
                        below = self._depth(self.loader.target(document, reference))
                        self._depths[path] = max(self._depths[path], below + 1)
        return self._depths[path]

    def _draft(self, path: str) -> Draft:
        if path not in self.drafts:
            self.drafts[path] = Draft(self.loader, self.loader.source(path))
        return self.drafts[path]

    def finish(self) -> Lookup:
        patches = {path: Source(path, draft.text()) for path, draft in self.drafts.items()}
        before = self.loader
        return Lookup(ProjectLoader(before.folder, {**before.patches, **patches}, before))

    def edit(self, location: Location, new: Scalar) -> bool:
        """False where this only prepared the file, and the edit is still to make."""
        if location.refusal:
            raise refuse(location, location.refusal)
        if location.borrowed:
            assert location.home is not None  # only a resource or a scene borrows
            draft, slot = self._draft(location.home.source.path), location.borrowed
            is_whole = slot.location is location
            if not is_whole and draft.adds(slot.record, slot.name):
                return False
            text = spell_scalar(new) if is_whole else self._copy(draft, slot, location)
            if not draft.add_property(slot.record, slot.name, text):
                raise refuse(location, _CLASH)
            return is_whole
        if location.addition:
            if not self._draft(location.addition.file).add(location.addition, new):
                raise refuse(location, _CLASH)
            return True
        locate = self._in_script if location.place else self._in_data
        path, start, end, text = locate(location, new)
        if not self._draft(path).replace(start, end, text):
            raise refuse(location, _CLASH)
        return True

    def _copy(self, draft: Draft, slot: Slot, location: Location) -> str:
        """The present value of a property, as text for the addressed file."""
        if assignment := slot.record.assignments.get(slot.name):
            origin, term = assignment.document, assignment.entry.term
            section = slot.record.section_in(origin)
            assert section is not None
            return draft.transplant(origin, section, term)

        def refer(value: Any) -> str:
            record = self.loader.record(value)
            if record and record.is_file:
                return draft.external(record.identity, record.native)
            if isinstance(value, ScriptClass | Asset) and value.path:
                kinds = {".gd": "Script", ".tscn": "PackedScene"}
                return draft.external(value.path, kinds.get(suffix(value.path), "Resource"))
            why = value.reason if isinstance(value, Unknown) else "code makes an object in it"
            raise refuse(location, f"the default of {slot.name} cannot be written out, as {why}")

        return draft.with_line_ends(spell(slot.location.value, refer))

    def _in_script(self, location: Location, new: Scalar) -> tuple[str, int, int, str]:
        place = location.place
        assert place is not None
        if not place.is_literal:
            written = " ".join(place.script.text[place.start : place.end].split())
            raise refuse(
                location, f"it is computed: {written[:80]}", "Set a number that it is made from."
            )
        text = location.spell(new) if location.spell else literal_text(place, new)
        if "::" not in place.file:
            return place.file, place.start, place.end, text
        source, term = self.loader.embedded(place.file)
        characters = re.compile(r"\\u.{4}|\\U.{6}|\\?.", re.DOTALL)
        offsets = [
            found.start() for found in characters.finditer(source.text, term.start + 1, term.end)
        ]
        return source.path, offsets[place.start], offsets[place.end], quote(text)[1:-1]

    def _in_data(self, location: Location, new: Scalar) -> tuple[str, int, int, str]:
        source, term = location.source, location.term
        kind = suffix(source.path) if source else ""
        if not source or not term or (term.start == term.end and kind not in (".csv", ".tsv")):
            raise refuse(location, "the file does not write it as a value of its own")
        start, end, old = term.start, term.end, source.text[term.start : term.end]
        text = spell_scalar(new)
        if location.spell:
            text = location.spell(new)
        elif isinstance(new, float) and old.lstrip("+-").isdigit():
            text = text.removesuffix(".0")
        elif isinstance(new, str) and kind in JSON_SUFFIXES:
            text = json.dumps(new, ensure_ascii=False)
        elif isinstance(new, str) and kind in (".csv", ".tsv"):
            separator = self.loader.table(source.path).separator
            text = spell_cell(new, separator, source.text[start - 1 : start] == '"')
        elif isinstance(new, bool) and not old.islower():
            text = text.upper() if old.isupper() else text.title() if old.istitle() else text
        return source.path, start, end, text
