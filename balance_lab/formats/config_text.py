"""A `.cfg` file as Godot's ConfigFile reads it, and `project.godot`, as tables with spans."""

from balance_lab.formats.resource_text import parse_sections, parse_settings
from balance_lab.formats.terms import Source, Term


def parse_config(source: Source) -> Term:
    """Keys by section. Those above the first section stand beside the sections."""
    if source.text.startswith("\ufeff"):
        raise source.error(
            "Godot takes a byte order mark for part of a key, and loses the first section",
            0,
            "Save it as UTF-8 without a BOM.",
        )
    sections: dict[str, dict[str, Term]] = {}
    for section in parse_sections(source)[0]:
        for entry in section.properties:
            keys = sections.setdefault(section.tag, {})
            keys[entry.name] = entry.term
            if _is_null(entry.term):  # which erases the key, and with its last key the section
                del keys[entry.name]
            if not keys:
                del sections[section.tag]
    is_clash = not sections.keys().isdisjoint(sections.get("", ()))
    loose = {} if is_clash else sections.pop("", {})
    return _table(loose | {name: _table(keys) for name, keys in sections.items()})


def parse_project(source: Source) -> Term:
    """Settings by the names that ProjectSettings has for them."""
    settings = parse_settings(source).items()
    return _table({name.removeprefix("/"): term for name, term in settings if not _is_null(term)})


def _is_null(term: Term) -> bool:
    return term.kind == "scalar" and term.value is None


def _table(entries: dict[str, Term]) -> Term:
    pairs = [(Term("scalar", name, one.start, one.start), one) for name, one in entries.items()]
    start = min((one.start for one in entries.values()), default=0)
    return Term("dictionary", pairs, start, max((one.end for one in entries.values()), default=0))
