"""A database of the Pandora add-on: categories, their entities, and what those inherit."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.terms import Source, Term
from balance_lab.formulas.runtime.conversion import coerce
from balance_lab.formulas.runtime.values import Array, Dictionary, Type, Unknown
from balance_lab.gamedata.address import join
from balance_lab.gamedata.locations import Addition, Location
from balance_lab.gamedata.term_values import evaluate, spell_scalar
from balance_lab.gamedata.value import Limits, Scalar

MAX_DEPTH = 32  # of categories
MAX_VALUES = 500_000
DEFAULTS = "defaults"  # the step from a category to the values that it hands down
_OVERRIDES = "_property_overrides"

Fields = dict[str, Term]


@dataclass(eq=False)
class _Item:
    """An entity or a category."""

    term: Term
    fields: Fields
    name: str
    parent: str


@dataclass(frozen=True)
class _Held:
    """A property's value, and the item that writes it."""

    term: Term
    type_name: str
    owner: _Item
    declaration: Fields


def read_pandora(source: Source, document: Term) -> Location:
    """A table for each root category, with the entities of its subcategories too."""
    return _Database(source, document).root()


class _Database:
    """A builder of the locations in one database."""

    def __init__(self, source: Source, document: Term) -> None:
        self._source = source
        data = self._fields(self._fields(document, "_entity_data")["_entity_data"])
        self._categories = self._items(data.get("_categories"))
        self._entities = self._items(data.get("_entities"))
        self._declared: dict[_Item, list[Fields]] = defaultdict(list)
        self._held: dict[_Item, dict[str, _Held]] = {}
        self._count = 0
        for term in self._list(data.get("_properties")):
            fields = self._fields(term, "_name", "_type", "_default_value", "_category_id")
            self._declared[self._category(self._text(fields["_category_id"]), term)].append(fields)

    def _fields(self, term: Term, *needed: str) -> Fields:
        if term.kind != "dictionary":
            raise self._fault("an object is expected here", term)
        fields = {key.value: item for key, item in term.value}
        if missing := next((name for name in needed if name not in fields), None):
            raise self._fault(f'this object has no "{missing}"', term)
        return fields

    def _list(self, term: Term | None) -> list[Term]:
        if term and term.kind != "array":
            raise self._fault("a list is expected here", term)
        return term.value if term else []

    def _text(self, term: Term) -> str:
        if not isinstance(term.value, str):
            raise self._fault("text is expected here", term)
        return term.value

    def _fault(self, what: str, term: Term) -> BalanceLabError:
        return self._source.error(f"Pandora cannot load this database: {what}", term.start)

    def _items(self, listed: Term | None) -> dict[str, _Item]:
        items = {}
        for term in self._list(listed):
            fields = self._fields(term, "_id", "_name", "_category_id")
            key, name, parent = (self._text(fields[n]) for n in ("_id", "_name", "_category_id"))
            items[key] = _Item(term, fields, name, parent)
        # Pandora lets names repeat, and an address cannot.
        uses = Counter(item.name for item in items.values())
        for key, item in items.items():
            item.name += f" ({key})" * (uses[item.name] > 1 or item.name in ("", DEFAULTS))
        return items

    def _category(self, key: str, named_by: Term) -> _Item:
        if key not in self._categories:
            raise self._fault(f"no category has the id '{key}'", named_by)
        return self._categories[key]

    def _above(self, item: _Item) -> list[_Item]:
        """Its categories, the nearest first."""
        chain = [item]
        while chain[-1].parent:
            chain.append(self._category(chain[-1].parent, chain[-1].term))
            if len(chain) > MAX_DEPTH:
                message = f"categories contain themselves, or are over {MAX_DEPTH} deep"
                raise self._source.error(message, item.term.start)
        return chain[1:]

    def _values(self, item: _Item) -> dict[str, _Held]:
        if item not in self._held:
            held = dict(self._values(self._above(item)[0])) if item.parent else {}
            overrides = self._fields(item.fields[_OVERRIDES]) if _OVERRIDES in item.fields else {}
            for name in overrides.keys() & held.keys():
                given = self._fields(overrides[name], "type", "value")
                kind = self._text(given["type"])
                held[name] = _Held(given["value"], kind, item, held[name].declaration)
            for own in reversed(self._declared[item]):  # of two with one name, the first counts
                kind = self._text(own["_type"])
                held[self._text(own["_name"])] = _Held(own["_default_value"], kind, item, own)
            order = sorted(held, key=lambda name: held[name].declaration["_name"].start)
            self._held[item] = {name: held[name] for name in order}
        return self._held[item]

    def root(self) -> Location:
        members: dict[_Item, list[_Item]] = {one: [] for one in self._categories.values()}
        for entity in self._entities.values():
            self._category(entity.parent, entity.term)
            for category in self._above(entity):
                members[category].append(entity)
        file = self._source.path
        root = Location(f"{file}::", Dictionary(), "file", file, 1)
        tables = {
            one: self._table(join(root.address, one.name), one, members[one]) for one in members
        }
        root.children = {one.name: table for one, table in tables.items() if not one.parent}
        root.unlisted = {one.name: table for one, table in tables.items() if one.parent}
        return root

    def _table(self, address: str, category: _Item, entities: Iterable[_Item]) -> Location:
        table = self._at(address, Dictionary(), category.term)
        table.children = {one.name: self._row(join(address, one.name), one) for one in entities}
        table.unlisted = {DEFAULTS: self._row(join(address, DEFAULTS), category)}
        return table

    def _row(self, address: str, item: _Item) -> Location:
        row, values = self._at(address, Dictionary(), item.term), self._values(item)
        self._count += len(values)
        if self._count > MAX_VALUES:
            raise BalanceLabError(f"it holds over {MAX_VALUES:,} values", file=self._source.path)
        row.children = {}
        for name, held in values.items():
            cell = row.children[name] = self._cell(join(address, name), held.term, held.type_name)
            cell.limits = self._limits(held.declaration)
            if held.owner is not item:
                cell.origin, cell.addition = "inherited", self._addition(item, name, held)
                self._refuse_parts(cell, f"it is part of what {held.owner.name} hands down")
        return row

    def _refuse_parts(self, cell: Location, why: str) -> None:
        for part in (cell.children or {}).values():
            part.origin, part.refusal = "inherited", f"{why}: set it in that category's {DEFAULTS}"
            self._refuse_parts(part, why)

    def _at(self, address: str, value: Any, term: Term) -> Location:
        return Location(address, value, "file", self._source.path, self._source.line(term.start))

    def _cell(self, address: str, term: Term, type_name: str) -> Location:
        cell = self._at(address, term.value, term)
        fields = self._fields(term) if term.kind == "dictionary" else None
        if fields is None:
            cell.source, cell.term = self._source, term
            cell.value = evaluate(self._source.text, term)
            if type(cell.value) is float and type_name in ("int", "float"):
                cell.type = Type(type_name)
                cell.value = coerce(cell.value, cell.type)
        elif "_entity_id" in fields:
            is_category = "_type" in fields and fields["_type"].value == 1
            items = self._categories if is_category else self._entities
            target = items.get(self._text(fields["_entity_id"]))
            cell.value = target and target.name
            cell.refusal = "it refers to another entity, which is chosen in Pandora's editor"
        elif type_name == "array" and fields.keys() == set(map(str, range(len(fields)))):
            items_in_order = enumerate(fields[str(index)] for index in range(len(fields)))
            cell.children = {n: self._item(join(address, n), one) for n, one in items_in_order}
            cell.value = Array(one.value for one in cell.children.values())
        else:
            cell.value = Unknown(f"Pandora's type '{type_name}' is not read")
        return cell

    def _item(self, address: str, term: Term) -> Location:
        fields = self._fields(term) if term.kind == "dictionary" else {}
        if fields.keys() == {"type", "value"}:
            return self._cell(address, fields["value"], self._text(fields["type"]))
        return self._cell(address, term, "")

    def _limits(self, declaration: Fields) -> Limits | None:
        given = declaration.get("_setting_overrides")
        settings = {name: term.value for name, term in self._fields(given).items()} if given else {}
        ends = map(settings.get, ("Min Value", "Max Value"))
        low, high = (end if isinstance(end, float) else None for end in ends)
        return None if low is None and high is None else Limits(low, high)

    def _addition(self, item: _Item, name: str, held: _Held) -> Addition:
        """An override goes first in its object, so that no other line needs a comma."""
        holder = item.fields.get(_OVERRIDES, item.term)
        gap = re.compile(r"\s*").match(self._source.text, holder.start + 1)
        render = partial(_overrides, gap[0] if gap else "", holder is item.term, bool(holder.value))
        return Addition(self._source.path, holder.start + 1, (name, held.type_name), render)


def _overrides(gap: str, is_first: bool, has_more: bool, values: Mapping[Any, Scalar]) -> str:
    entries = []
    for (name, type_name), value in values.items():
        text = _quoted(value) if isinstance(value, str) else spell_scalar(value)
        entries.append(f'{_quoted(name)}: {{"type": {_quoted(type_name)}, "value": {text}}}')
    if is_first:
        entries = [f'"{_OVERRIDES}": {{{", ".join(entries)}}}']
    return ",".join(gap + entry for entry in entries) + "," * has_more


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
