"""A new row of a catalog: a neighbour's copy, with its numbers moved onto the rows' curves."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formulas.runtime.values import type_name
from balance_lab.gamedata.address import inside, join, split
from balance_lab.gamedata.catalog import read_catalog
from balance_lab.gamedata.new_rows import LAST_NUMBER, NewRow, add_rows, file_of, has_own_file
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch, Scalar, Tree, Value
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import choose
from balance_lab.stats.trend import fit_trend
from balance_lab.studies.gen_level.documents import FittedField
from balance_lab.studies.new_file import NewFile, new_file

_DIGITS = 3  # that a float keeps, where the game gives it no step


class Proposal:
    """A row that a catalog might gain, with the template that it is copied from."""

    def __init__(
        self,
        lab: Lab,
        catalog: str,
        after: str | int | None,
        by: str | None,
        new_id: str | None,
        name: str | None,
    ) -> None:
        self._project, self.catalog = lab.data.project, catalog
        found = lab.data.catalogs[catalog]
        self._values = {key: _own_values(self._project, row) for key, row in found.items()}
        self.rows = list(found) if by is None else self._ordered_by(by)
        self.template = self.rows[-1] if after is None else choose("row", after, self.rows)[0]
        index = self.rows.index(self.template)
        self._next = self.rows[index + 1 : index + 2]
        self.position = index + (0.5 if self._next else 1.0)
        self.address, self.line = found[self.template].address, found[self.template].line
        self._own = self._values[self.template]

        source = lab.plan.extraction.catalogs[catalog].id_field.value
        self._id_field = source if isinstance(source, str) else "" if source is False else "id"
        self._id_field = self._id_field if self._id_field in self._own else ""
        self.id = _following(self.template, self.rows) if new_id is None else new_id
        if self.id in self.rows:
            raise BalanceLabError(f"the catalog {catalog} already has a row '{self.id}'")
        if not self.id:
            raise BalanceLabError(f"no id follows from '{self.template}'", hint="Give --id.")
        self.file = split(self.address)[0]
        self._row = NewRow(self.address, self.id, {}, self._id_field, name or "")
        self._source = lab.plan.extraction.catalogs[catalog]

    def new_path(self) -> str | None:
        """None where the rows share a file."""
        return file_of(self._project, self._row) if has_own_file(self.address) else None

    def at(self, path: str, row: str | None = None) -> str:
        """The address of a field in the template, or in its copy at the address `row`."""
        return inside(row or self.address, path)

    def path_of(self, address: str) -> str | None:
        """The template's own field that an address names."""
        return next((path for path in self._own if self.at(path) == address), None)

    def check_settable(self, path: str) -> None:
        if path not in self._own or path == self._id_field:
            message = f"'{path}' is not a field of {self.template} that can be set"
            raise BalanceLabError(message, hint=suggest(path, self._own.keys() - {self._id_field}))

    def fields(self, given: Iterable[str]) -> dict[str, FittedField]:
        """`given` holds texts such as `title=Last stand`."""
        fields = {}
        for path, value in self._own.items():
            if path != self._id_field and _is_quantity(value):
                field = self._fitted(path, value)
                if len(set(field["series"]) - {None}) > 1 and self._can_set(path, field["value"]):
                    fields[path] = field
        for text in given:
            path, equals, rest = (part.strip() for part in text.partition("="))
            if not equals:
                raise BalanceLabError(f"expected FIELD=VALUE, found '{text}'")
            self.check_settable(path)
            _, new = self._project.parse_assignment(f"{self.at(path)}={rest}")
            fields[path] = {**self.unchanged(path), "curve": "given", "proposed": new, "value": new}
        return fields

    def unchanged(self, path: str) -> FittedField:
        value = self._project.value(self.at(path))
        series = [self._number(row, path) for row in self.rows]
        return FittedField(path=path, series=series, curve="kept", proposed=value, value=value)

    def copied_texts(self) -> list[str]:
        """The fields, such as a title, whose text is different in every row."""
        return [
            path
            for path, value in self._own.items()
            if isinstance(value.value, str) and path != self._id_field
            if len({getattr(own.get(path), "value", None) for own in self._values.values()})
            == len(self.rows)
        ]

    def added(self, values: Mapping[str, Scalar]) -> tuple[Project, str]:
        """The game with the new row, and that row's address."""
        project, (address,) = add_rows(self._project, [replace(self._row, values=values)])
        made = read_catalog(project, self.catalog, self._source).get(self.id)
        if made is None or made.address != address:
            raise self._source.sources[0].place.error(
                f"the catalog would not include {address.removesuffix('::')}",
                "Use a pattern such as data/levels/*.tres, or choose a --name that it matches.",
            )
        return project, address

    def emitted(self, values: Mapping[str, Scalar]) -> NewFile:
        """The new row's file, or its table's."""
        project, address = self.added(values)
        path = split(address)[0]
        old = self._project.text(path) if path == self.file else None
        return new_file(path, project.text(path), old)

    def _ordered_by(self, path: str) -> list[str]:
        numbers = {row: n for row in self._values if (n := self._number(row, path)) is not None}
        if len(numbers) < len(self._values):
            known = next(iter(self._values.values()))
            raise BalanceLabError(f"not every row has a number '{path}'", hint=suggest(path, known))
        return sorted(numbers, key=numbers.__getitem__)

    def _number(self, row: str, path: str) -> float | None:
        value = self._values[row].get(path)
        return float(value.value or 0) if value and _is_quantity(value) else None

    def _fitted(self, path: str, value: Value) -> FittedField:
        field = self.unchanged(path)
        points = [(x, y) for x, y in enumerate(field["series"]) if y is not None]
        shape, number = fit_trend(points, self.position)
        rows = (self.template, *self._next)
        ends = [y for row in rows if (y := self._number(row, path)) is not None]
        if shape != "flat":
            field["curve"] = shape
        elif len(ends) == 2:
            field["curve"], number = "midway", sum(ends) / 2
        else:
            return field
        if self._next:
            number = min(max(number, min(ends)), max(ends))
        elif number * ends[0] <= 0 and all(y * ends[0] > 0 for _, y in points):
            number = ends[0] / 2  # a falling cooldown must not reach zero
        field["proposed"] = field["value"] = _rounded(number, value, [y for _, y in points])
        return field

    def _can_set(self, path: str, value: Scalar) -> bool:
        edited, failures = self._project.try_edits({self.at(path): value})
        changed = edited.patched_files.keys() - self._project.patched_files.keys()
        return not failures and changed <= {self.file.removeprefix("res://")}


def _own_values(project: Project, row: Branch) -> dict[str, Value]:
    """By path, without what is in the files that the row refers to."""

    def walk(tree: Tree, address: str) -> Iterator[tuple[str, Value]]:
        if isinstance(tree, Value) and tree.value is not None:
            yield address.removeprefix(row.address).removeprefix("."), tree
        elif isinstance(tree, Branch) and tree.children:
            kind = "r" in tree.children and type_name(project.location(address).value)
            for key, child in () if kind == "Color" else tree.children.items():
                if not str(key).startswith(("_", "metadata/_")):
                    yield from walk(child, join(address, key))

    own = project.lookup.tree(project.location(row.address), references=False)
    return dict(walk(own, row.address))


def _is_quantity(value: Value) -> bool:
    number = value.value
    is_number = isinstance(number, int | float) and not isinstance(number, bool)
    return is_number and not value.label and math.isfinite(float(number or 0))


def _rounded(number: float, value: Value, series: Sequence[float]) -> int | float:
    """To the inspector's range and step. A field that is whole in every row stays whole."""
    limits = value.limits
    if limits and limits.step:
        bottom = limits.low or 0
        number = round(bottom + round((number - bottom) / limits.step) * limits.step, 9)
    elif all(y.is_integer() for y in series):
        number = round(number)
    else:
        number = float(f"{number:.{max(_DIGITS, len(str(int(abs(number)))))}g}")
    if limits:
        number = max(number, -math.inf if limits.low is None else limits.low)
        number = min(number, math.inf if limits.high is None else limits.high)
    return round(number) if isinstance(value.value, int) else float(number)


def _following(name: str, names: Iterable[str]) -> str:
    """`cave_04` becomes `cave_07`, where 6 is the highest number in use. Empty if it has none."""
    if not LAST_NUMBER.search(name):
        return ""
    highest = max(int(found[0]) for one in names if (found := LAST_NUMBER.search(one)))
    return LAST_NUMBER.sub(lambda old: str(highest + 1).zfill(len(old[0])), name)
