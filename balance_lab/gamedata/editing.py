"""Turns new values into changes of text, and reads each one back."""

import json
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_values import quote
from balance_lab.formats.terms import Source
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.draft import Draft
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Slot, Spot
from balance_lab.gamedata.lookup import Lookup
from balance_lab.gamedata.records import Asset
from balance_lab.gamedata.script_address import literal_text
from balance_lab.gamedata.term_values import spell, spell_scalar
from balance_lab.gamedata.value import Scalar
from balance_lab.gamedata.value_checks import check_limits, fit, refuse, same

_MAX_ROUNDS = 8
_CLASH = "another of these edits gives the same value something else"


@dataclass
class Outcome:
    lookup: Lookup
    changed: dict[str, Scalar] = field(default_factory=dict)  # by address as it is printed
    failures: dict[str, BalanceLabError] = field(default_factory=dict)  # by address as given


def apply(lookup: Lookup, values: Mapping[str, Any]) -> Outcome:
    """A value inside something that the file borrows takes two rounds: copy it in, then edit it."""
    outcome = Outcome(lookup)
    wanted: dict[str, Scalar] = {}
    for address, value in values.items():
        try:
            wanted[address] = fit(lookup.spot(address), value)
        except BalanceLabError as error:
            outcome.failures[address] = error
    written: set[str] = set()
    for _ in range(_MAX_ROUNDS):
        editor = _Editor(outcome.lookup)
        for address, new in wanted.items():
            if address in written or address in outcome.failures:
                continue
            try:
                spot = outcome.lookup.spot(address)
                if not same(spot.value, new):
                    check_limits(spot, new)
                    outcome.changed[spot.address] = new
                    if editor.edit(spot, new):
                        written.add(address)
            except BalanceLabError as error:
                outcome.failures[address] = error
        if not editor.drafts:
            break
        outcome.lookup = editor.finish()
    for address, new in wanted.items():
        try:
            _verify(outcome.lookup.spot(address), new)
        except BalanceLabError as error:
            outcome.failures.setdefault(address, error)
    return outcome


def destination(lookup: Lookup, spot: Spot) -> Hashable | None:
    """Equal for all addresses of one value. None for a value that cannot be edited."""
    try:
        _Editor(lookup).edit(spot, fit(spot, spot.value))
    except BalanceLabError:
        return None
    if spot.borrowed:
        record, name, owner = spot.borrowed
        return record, name, spot.address.removeprefix(owner.address)
    written = spot.place or spot.term
    return spot.file, spot.line, written and written.start


def _verify(spot: Spot, new: Scalar) -> None:
    if isinstance(spot.value, Unknown) or same(spot.value, new):
        return
    if isinstance(new, str) and suffix(spot.file) in (".csv", ".tsv"):
        raise refuse(spot, f"the cell would be read back as {spot.value!r}, not as {new!r}")
    raise refuse(
        spot,
        f"the game would hold {spot.value!r}, not {new!r}",
        "A setter, a getter, _init or another of these edits decides this value.",
    )


class _Editor:
    def __init__(self, lookup: Lookup) -> None:
        self.loader = lookup.loader
        self.drafts: dict[str, Draft] = {}

    def _draft(self, path: str) -> Draft:
        if path not in self.drafts:
            self.drafts[path] = Draft(self.loader, self.loader.source(path))
        return self.drafts[path]

    def finish(self) -> Lookup:
        patches = {path: Source(path, draft.text()) for path, draft in self.drafts.items()}
        before = self.loader
        return Lookup(ProjectLoader(before.folder, {**before.patches, **patches}, before.changers))

    def edit(self, spot: Spot, new: Scalar) -> bool:
        """False where this only prepared the file, and the edit is still to make."""
        if spot.refusal:
            raise refuse(spot, spot.refusal)
        if spot.borrowed:
            assert spot.home is not None  # only a resource or a scene borrows
            draft, slot = self._draft(spot.home.source.path), spot.borrowed
            is_whole = slot.spot is spot
            if not is_whole and draft.adds(slot.record, slot.name):
                return False
            text = spell_scalar(new) if is_whole else self._copy(draft, slot, spot)
            if not draft.add_property(slot.record, slot.name, text):
                raise refuse(spot, _CLASH)
            return is_whole
        path, start, end, text = (
            self._in_script(spot, new) if spot.place else self._in_data(spot, new)
        )
        if not self._draft(path).replace(start, end, text):
            raise refuse(spot, _CLASH)
        return True

    def _copy(self, draft: Draft, slot: Slot, spot: Spot) -> str:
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
            raise refuse(spot, f"the default of {slot.name} cannot be written out, as {why}")

        return draft.with_line_ends(spell(slot.spot.value, refer))

    def _in_script(self, spot: Spot, new: Scalar) -> tuple[str, int, int, str]:
        place = spot.place
        assert place is not None
        if not place.is_literal:
            written = " ".join(self._script_text(place.file)[place.start : place.end].split())
            raise refuse(
                spot, f"it is computed: {written[:80]}", "Set a number that it is made from."
            )
        text = literal_text(place, new)
        if "::" not in place.file:
            return place.file, place.start, place.end, text
        source, term = self.loader.embedded(place.file)
        characters = re.compile(r"\\u.{4}|\\U.{6}|\\?.", re.DOTALL)
        offsets = [
            found.start() for found in characters.finditer(source.text, term.start + 1, term.end)
        ]
        return source.path, offsets[place.start], offsets[place.end], quote(text)[1:-1]

    def _script_text(self, path: str) -> str:
        return (
            str(self.loader.embedded(path)[1].value)
            if "::" in path
            else self.loader.source(path).text
        )

    def _in_data(self, spot: Spot, new: Scalar) -> tuple[str, int, int, str]:
        source, term = spot.source, spot.term
        kind = suffix(source.path) if source else ""
        if not source or not term or (term.start == term.end and kind not in (".csv", ".tsv")):
            raise refuse(spot, "the file does not write it as a value of its own")
        start, end, old = term.start, term.end, source.text[term.start : term.end]
        text = spell_scalar(new)
        if isinstance(new, float) and old.lstrip("+-").isdigit():
            text = text.removesuffix(".0")
        elif isinstance(new, str) and kind == ".json":
            text = json.dumps(new, ensure_ascii=False)
        elif isinstance(new, str) and kind in (".csv", ".tsv"):
            text = new.replace('"', '""')
            marks = self.loader.table(source.path).separator + '"\r\n'
            if source.text[start - 1 : start] != '"' and any(mark in new for mark in marks):
                text = f'"{text}"'
        elif isinstance(new, bool) and not old.islower():
            text = text.upper() if old.isupper() else text.title() if old.istitle() else text
        return source.path, start, end, text
