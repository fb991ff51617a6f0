"""The numbers that could be knobs, where the plan names none. The likeliest come first."""

import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.address import inside, parent_of, resource_path, split
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.groups import matches
from balance_lab.gamedata.new_rows import has_own_file
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.relevance import is_noise, relevance_score
from balance_lab.gamedata.survey import survey
from balance_lab.gamedata.value import Branch, Value, leaves
from balance_lab.lab.lab import Lab
from balance_lab.studies.knobs.knob import Knob
from balance_lab.studies.knobs.resolving import MAX_KNOBS, KnobSpec, make_knob, places_of
from balance_lab.studies.subjects import catalog_of_levels

_INDEX = re.compile(r"\[-?[0-9]+\]")
Rows = Mapping[str, Branch]


@dataclass(frozen=True)
class _Idea:
    """A field that may make a knob for each level, or one shared knob."""

    name: str
    addresses: Mapping[str | None, str]  # by level
    rows: Sequence[str] = ()  # or else the rows that have it, whose group is costly to work out
    path: str = ""  # inside those


@dataclass(frozen=True)
class Candidate:
    """The knobs of one idea, which are tried together."""

    name: str
    knobs: Sequence[Knob]
    places: frozenset[Hashable]  # of the values that they move

    @property
    def is_shared(self) -> bool:
        return self.knobs[0].level is None


def candidates(lab: Lab, levels: Sequence[str]) -> Iterator[Candidate]:
    """Each is made when it is asked for, and no two move the very same values or share a name."""
    seen: set[Hashable] = set()
    for idea in _ideas(lab, levels):
        for one in _candidates_of(lab, idea):
            if one.places not in seen:
                yield replace(one, name=one.knobs[0].address) if one.name in seen else one
                seen |= {one.places, one.name}


def _ideas(lab: Lab, levels: Sequence[str]) -> list[_Idea]:
    """From what the plan reads. A bot sees the whole game, so for it a survey's follow."""
    data, of_levels = lab.data, catalog_of_levels(lab)
    found: list[_Idea] = []
    for name, rows in data.catalogs.items():
        id_field = lab.plan.extraction.catalogs[name].id_field.value
        ids = ("id", id_field) if isinstance(id_field, str) else ("id",)
        own = {level: rows[level] for level in levels if name == of_levels and level in rows}
        found += _of_table(data.project, name, rows, own, ids)
    for name, tree in data.params.items():
        found += _singles(leaves(tree), name if isinstance(tree, Value) else "")
    for formula, bound in data.formulas.items():
        for name, value in bound.coefficients.items():
            found += _singles([value], f"{formula}.{name}")
    if lab.runner_name == "engine":
        # The bot's numbers are the player's, and a fix there would change no game.
        bot = resource_path(lab.plan.bot or "")
        gist = survey(data.project, [one for one in data.project.glob("**") if one != bot]).gist()
        read = {row.address for rows in data.catalogs.values() for row in rows.values()}
        for name, rows in gist.tables.items():
            if not read.issuperset(row.address for row in rows.values()):
                found += _of_table(data.project, name.removeprefix("res://"), rows, {}, ("id",))
        found += _singles(gist.constants, "")
    return sorted(found, key=_unlikeliness)


def _candidates_of(lab: Lab, idea: _Idea) -> Iterator[Candidate]:
    """None where its values cannot be moved."""
    groups = _groups(lab.data.project, idea) if idea.rows else []
    shared: list[Mapping[str | None, str]] = [{None: group} for group in groups]
    for addresses in shared or [idea.addresses]:
        knobs: list[Knob] = []
        for level, address in addresses.items():
            name = idea.name if level is None else f"{idea.name}@{level}"
            name = address.removeprefix("res://") if groups[1:] else name
            with suppress(BalanceLabError):  # it is computed, or 0, or has no second value
                knobs.append(make_knob(lab, KnobSpec(name, address), name, address, level))
        places = [place for knob in knobs for place in places_of(lab, knob)]
        if 0 < len(knobs) <= MAX_KNOBS and len(places) == len(set(places)):
            yield Candidate(knobs[0].name if groups else idea.name, knobs, frozenset(places))


def _unlikeliness(idea: _Idea) -> tuple[bool, int]:
    """A level's own come first, as they change no other. Then columns, which move many values."""
    address = next(iter(idea.addresses.values()), None) or inside(idea.rows[0], idea.path)
    is_own = any(idea.addresses)
    return not is_own, -relevance_score(address) - bool(idea.rows)


def _is_quantity(value: Value) -> bool:
    is_number = type(value.value) in (int, float) and value.value != 0 and not value.label
    reaches = value.origin != "fallback" and not value.overwrite
    return is_number and reaches and not is_noise(value.address.rpartition(":")[2])


def _singles(values: Iterable[Value], name: str) -> Iterator[_Idea]:
    """The items of an array go together."""
    addresses = (split(value.address) for value in values if _is_quantity(value))
    for file, path in dict.fromkeys((file, _general(path)) for file, path in addresses):
        yield _Idea(name or path.removeprefix(".:"), {None: f"{file}::{path}"})


def _general(path: str) -> str:
    """An index in a function's path is a `match` arm, which no group takes."""
    return path if "/" in path.partition("[")[0].rpartition(":")[2] else _INDEX.sub("[*]", path)


def _of_table(
    project: Project, table: str, rows: Rows, levels: Rows, ids: Sequence[str]
) -> Iterator[_Idea]:
    """`levels` are the rows that are levels being tuned."""
    own: dict[str, dict[str | None, str]] = {}
    shared: dict[str, None] = {}
    for key, row in (levels or rows).items():
        values = list(filter(_is_quantity, leaves(row)))
        yield from _singles([one for one in values if not one.address.startswith(row.address)], "")
        for value in (one for one in values if one.address.startswith(row.address)):
            path = _general(value.address.removeprefix(row.address).removeprefix("."))
            if path in ids:
                continue
            if levels and _home(project, value) == split(row.address)[0]:
                own.setdefault(path, {})[key] = inside(row.address, path)
            else:
                shared[path] = None
    yield from (_Idea(path, addresses) for path, addresses in own.items())
    # What one level refers to is moved for that level's sake alone.
    reach = [row.address for row in (levels if len(levels) == 1 else rows).values()]
    yield from (_Idea(f"{table}.{path}", {}, reach, path) for path in shared)


def _home(project: Project, value: Value) -> str:
    """The file that an edit of it changes."""
    location = project.location(value.address)
    return location.home.source.path if location.home else location.file


def _groups(project: Project, idea: _Idea) -> list[str]:
    """As few addresses as name the field of these rows, and of no other file."""
    rows = idea.rows
    if not rows[1:] or not all(map(has_own_file, rows)):
        tables = (
            row if has_own_file(row) or not rows[1:] else f"{parent_of(row)}[*]" for row in rows
        )
        return [inside(table, idea.path) for table in dict.fromkeys(tables)]
    parts = [(file.removeprefix("res://"), node) for file, node in map(split, rows)]
    near = [posixpath.dirname(file) for file, _ in parts]
    below = [posixpath.join(posixpath.commonpath(near), "**")] * len(parts)
    files = {f"res://{file}" for file, _ in parts}
    for folders in [below, near] if len(set(near)) > 1 else [near]:
        groups = dict.fromkeys(
            inside(f"res://{posixpath.join(folder, '*' + suffix(file))}::{node}", idea.path)
            for folder, (file, node) in zip(folders, parts, strict=True)
        )
        with suppress(BalanceLabError):
            named = (one.address for group in groups for one in matches(project, group))
            if files.issuperset(split(address)[0] for address in named):
                return list(groups)
    return [inside(row, idea.path) for row in rows]
