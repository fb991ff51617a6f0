"""Groups: an address with `*` in it, which names the same value of many files, nodes or rows."""

import re
from collections.abc import Container, Hashable, Iterator
from contextlib import suppress

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.address import QUOTED, split
from balance_lab.gamedata.editing import destination
from balance_lab.gamedata.folder import READ_SUFFIXES, SCRIPT_SUFFIXES, matcher, suffix, text_suffix
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.records import Asset, last_assignment
from balance_lab.gamedata.settings import OVERRIDES, PROJECT
from balance_lab.gamedata.value_checks import same

MAX_MEMBERS = 100_000
_EVERY = re.compile(rf"{QUOTED}|\['[^']*'\]|(\[ *\* *\]|(?:\A|\.|(?<=:))\*(?=[.\[@]|\Z))")


def names_one(project: Project, address: str) -> bool:
    """Whether it is a plain address of something. A key or a file may have `*` in its name."""
    with suppress(BalanceLabError):
        project.location(address)
        return True
    return False


def is_group(project: Project, address: str) -> bool:
    file, marker, path = address.partition("::")
    has_wildcard = "*" in path or any(mark in file for mark in "*?[")
    return bool(marker) and has_wildcard and not names_one(project, address)


def matches(project: Project, group: str) -> list[Location]:
    """All that it names. What lacks the path is passed over. What cannot be read is an error."""
    pattern, path = split(group)
    files = _files(project, pattern)
    found: list[Location] = []
    misses: list[BalanceLabError] = []  # the first
    for file in files:
        try:
            starts = list(_starts(project, file, path))
        except BalanceLabError as error:
            advice = f"The group {group} takes in {file}. Mend it, or narrow the pattern."
            hint = f"{error.hint}\n{advice}".strip() if files[1:] else error.hint
            raise BalanceLabError(
                error.message, file=error.file, line=error.line, hint=hint
            ) from None
        for start, rest in starts:
            for location in _under(project, start, rest, misses):
                found.append(location)
                if len(found) > MAX_MEMBERS:
                    raise BalanceLabError(f"the group {group} has over {MAX_MEMBERS:,} values")
    if not found:
        hints = [_deeper(project, pattern)]
        if misses:
            hints.insert(0, f"{misses[0].message}. {misses[0].hint}".strip())
        elif not files:
            hints.insert(0, "No file fits. Paths are from the folder of project.godot.")
        raise BalanceLabError(
            f"the group {group} matches nothing", hint="\n".join(filter(None, hints))
        )
    return found


def members(project: Project, group: str, cut_off: Container[Hashable] = ()) -> list[Location]:
    """The values that an edit of the group sets: each once, however many routes lead to it.

    One that a scene inherits from another member follows that one's edit, and an override would
    cut it off from later ones. `cut_off` has the `slot_of` each that gets an override anyway.
    """
    found = matches(project, group)
    lineages = [_lineage(project, one) for one in found]
    bases = {own: one.value for one, (own, _) in zip(found, lineages, strict=True)}
    once: dict[Hashable, Location] = {}
    for one, (_, inherited) in zip(found, lineages, strict=True):
        follows = any(base in bases and same(one.value, bases[base]) for base in inherited)
        if not follows or slot_of(one) in cut_off:
            once.setdefault(place_of(project, one), one)
    return list(once.values())


def slot_of(location: Location) -> Hashable:
    """The property that an edit of it would write into the addressed file, whole."""
    return location.borrowed and location.borrowed[:2]


def place_of(project: Project, location: Location) -> Hashable:
    """The same for every route to one value."""
    return destination(project.lookup, location) or location.address


def _lineage(project: Project, location: Location) -> tuple[Hashable, list[Hashable]]:
    """The line or the section that an edit goes into, and those of bases that it takes from."""
    written = location.file, location.term and location.term.start
    if location.origin == "file":
        return written, []
    if location.origin == "inherited" and location.term:
        return None, [written]
    scene, rest = split(location.address)
    if text_suffix(scene) != ".tscn" or ":" not in rest or "::" in rest:
        return None, []
    node, _, path = rest.partition(":")
    name = re.split(r"[.\[#]", path)[0]
    own, inherited = None, list[Hashable]()
    for layer in reversed(project.lookup.loader.scene(scene)[node].layers):
        key = layer.document.source.path, layer.section.start, path
        if key[0] == scene:
            own = key
        else:
            inherited.append(key)
        if last_assignment([layer], name) or last_assignment([layer], "script"):
            break
    return own, inherited


def _files(project: Project, pattern: str) -> list[str]:
    folder = project.lookup.loader.folder
    if folder.exists(folder.listed_as(pattern)):
        return [folder.listed_as(pattern)]
    kinds = (*READ_SUFFIXES, suffix(pattern))  # enemies/* does not mean their pictures
    return [
        file for file in project.glob(pattern) if suffix(file) in kinds and not folder.is_art(file)
    ]


def _deeper(project: Project, pattern: str) -> str:
    folder, _, name = pattern.removeprefix("res://").rpartition("/")
    wider = f"{folder}/**/{name}".lstrip("/")
    has_more = {*_files(project, f"res://{wider}")} - {*_files(project, pattern)}
    return f"* stays in one folder, and {wider} takes in those below." if has_more else ""


def _starts(project: Project, file: str, path: str) -> Iterator[tuple[str, str]]:
    """The addresses to go on from, each with the rest of the path. It reads the file."""
    loader = project.lookup.loader
    nodes, colon, rest = path.partition(":")
    if text_suffix(file) == ".tscn":
        scene = loader.scene(file)
        if "*" in nodes and colon and nodes not in scene:
            fits = matcher(nodes.removeprefix("./")).fullmatch
            yield from ((f"{file}::{node}:", rest) for node in scene if fits(node))
            return
    elif suffix(file) in SCRIPT_SUFFIXES:
        loader.script(file)
    else:
        project.location(file)
    if file in (PROJECT, OVERRIDES):  # whose names have `/` between their steps
        head, star, tail = path.partition("/*")
        path = head + (star + tail).replace("/", ".")
    yield f"{file}::", path


def _under(
    project: Project, start: str, path: str, misses: list[BalanceLabError]
) -> Iterator[Location]:
    every = next((one for one in _EVERY.finditer(path) if one[1]), None)
    head = path[: every.start()] if every else path
    try:
        location = project.location(start + head)
    except BalanceLabError as error:
        if " has no " not in error.message:  # so the path is not merely lacking there
            raise
        misses += [] if misses else [error]
        return
    if every is None:
        if location.value is not None:
            yield location
    elif isinstance(location.value, Unknown) and not isinstance(location.value, Asset):
        raise location.error(f"what is in {location.address} is unknown: {location.value.reason}")
    else:
        rest = path[every.end() :]
        for child in project.lookup.walker.children(location).values():
            own = rest.lstrip(".:") if child.address.endswith(":") else rest
            yield from _under(project, child.address, own, misses)
