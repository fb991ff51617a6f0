"""A dungeon as the text of a `.tres` file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_values import quote
from balance_lab.gamedata.address import resource_path
from balance_lab.gamedata.project import Project
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.studies.gen_dungeon.builder import VERSION, Candidate, DungeonBuilder, TableRow

# With the type that each is declared with, for the error that lists what a class lacks.
PROPERTIES = {
    "generator_version": "int",
    "generator_seed": "String",
    "attempt": "int",
    "size": "Vector2i",
    "rooms": "Array[Rect2i]",
    "corridors": "Array[Rect2i]",
    "route": "Array[int]",
    "encounters": "Array",
    "items": "Array",
    "item_rooms": "Array[int]",
}
_RECT = "Rect2i({}, {}, {}, {})"


def check_script(project: Project, kind: DungeonKind) -> None:
    """Godot drops a property that the class lacks, and says nothing."""
    if kind.script is None:
        return
    with kind.place("script").blamed():
        script = project.lookup.loader.script(resource_path(kind.script))
        if script.native != "Resource":
            raise BalanceLabError(f"{script.path} must extend Resource")
        exported = {name for name, member in script.members.items() if member.exported}
        if lacking := [name for name in PROPERTIES if name not in exported]:
            lines = (f"@export var {name}: {PROPERTIES[name]}" for name in lacking)
            message = f"{script.path} has no exported '{lacking[0]}'"
            raise BalanceLabError(message, hint="\n".join(["Add:", *lines]))


def dungeon_text(project: Project, path: str, builder: DungeonBuilder, made: Candidate) -> str:
    kind = builder.kind
    externals: dict[str, str] = {}

    def refer(file: str) -> str:
        return f'ExtResource("{externals.setdefault(file, str(len(externals) + 1))}")'

    def rows(chosen: Iterable[TableRow | None], table: Sequence[TableRow]) -> list[str]:
        if all(row.file for row in table):
            return [refer(row.file) if row else "null" for row in chosen]
        return [quote(row.name if row else "") for row in chosen]

    script = kind.script and resource_path(kind.script)
    body = [f"script = {refer(script)}"] if script else []
    arrays = {
        "rooms": [_RECT.format(*rect) for rect in made.layout.rooms],
        "corridors": [_RECT.format(*rect) for rect in made.layout.corridors],
        "route": [str(room) for room in made.main_path.route],
        "encounters": rows(made.encounters, builder.encounters),
        "items": rows((row for _, row in made.items), builder.loot),
        "item_rooms": [str(room) for room, _ in made.items],
    }
    values = {
        "generator_version": VERSION,
        "generator_seed": quote(builder.seed),
        "attempt": made.attempt,
        "size": "Vector2i({}, {})".format(*made.size),
        **{name: f"[{', '.join(items)}]" for name, items in arrays.items()},
    }
    prefix = "" if script else "metadata/"
    body += [f"{prefix}{name} = {values[name]}" for name in PROPERTIES]
    text = "\n".join([*_heading(project, script, externals), "[resource]", *body, ""])
    if script:
        for name in _not_read_back(
            project.with_files({path: text}, {}), path, builder.seed, arrays
        ):
            message = f"'{name}' of {script} cannot hold the dungeon's value"
            raise kind.place("script").error(message, f"Declare it as {PROPERTIES[name]}.")
    return text


def _heading(project: Project, script: str | None, externals: dict[str, str]) -> list[str]:
    folder = project.lookup.loader.folder
    names = [name for name, paths in folder.class_names.items() if script in paths]
    named = f' script_class="{names[0]}"' if names else ""
    lines = [f'[gd_resource type="Resource"{named} format=3]', ""]
    for file, number in externals.items():
        kind = "Script" if file == script else "Resource"
        uid = f' uid="{folder.uid_of(file)}"' if folder.uid_of(file) else ""
        lines.append(f'[ext_resource type="{kind}"{uid} path={quote(file)} id="{number}"]')
    return [*lines, ""] if externals else lines


def _not_read_back(
    project: Project, path: str, seed: str, arrays: Mapping[str, Sized]
) -> Iterator[str]:
    """A property of the wrong type is left empty in silence, too."""
    found = {name: project.location(f"{path}::{name}").value for name in PROPERTIES}
    for name, items in arrays.items():
        if not isinstance(found[name], Sized) or len(found[name]) != len(items):
            yield name
    if found["generator_seed"] != seed:
        yield "generator_seed"
