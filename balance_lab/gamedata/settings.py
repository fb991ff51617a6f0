"""The settings of `project.godot`: which are the game's own, and what overrides them."""

from contextlib import suppress
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.values import Dictionary
from balance_lab.gamedata.address import join
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.overwrites.mutation import Mutation
from balance_lab.gamedata.value import Overwrite

if TYPE_CHECKING:
    from balance_lab.gamedata.walker import Walker

PROJECT, OVERRIDES = "res://project.godot", "res://override.cfg"
_OF_THE_ENGINE = """
    accessibility android animation application audio autoload collada compression config_version
    debug display dotnet editor editor_overrides editor_plugins file_customization filesystem
    global_group gui importer_defaults input input_devices internationalization layer_names locale
    memory mono navigation network physics rendering shader_globals threading xr
"""
_ENGINE_SECTIONS = frozenset(_OF_THE_ENGINE.split())


def arrange(root: Location, walker: "Walker") -> Location:
    """Marks the settings that are overridden, and lets `game` name all under `game/`."""
    settings = {str(name): one for name, one in walker.children(root).items()}
    for name, location in settings.items():
        base, dot, feature = name.partition(".")
        if dot and base in settings:
            cause = f"{name} overrides it where the game has the feature {feature}"
            _mark(settings[base], Overwrite(cause, root.file, location.line, (location.address,)))
        _file_under(root, name, location)
    with suppress(BalanceLabError):  # there is none, or it is reported by itself
        if root.file == PROJECT and walker.loader.folder.exists(OVERRIDES):
            source = walker.loader.source(OVERRIDES)
            for key, term in walker.loader.table(OVERRIDES).term.value:
                if key.value in settings:
                    live, line = (join(f"{OVERRIDES}::", key.value),), source.line(term.start)
                    cause = f"{OVERRIDES}:{line} overrides it"
                    _mark(settings[key.value], Overwrite(cause, OVERRIDES, line, live))
    return root


def own_settings(root: Location, walker: "Walker") -> list[Location]:
    """Those of neither the engine nor an add-on, which names a section after its folder."""
    files = walker.loader.folder.files
    addons = {one.split("/")[3] for one in files if one.startswith("res://addons/")}
    others = {*_ENGINE_SECTIONS, *addons, "addons"}
    settings = walker.children(root).items()
    return [one for name, one in settings if str(name).partition("/")[0] not in others]


def _mark(setting: Location, overwrite: Overwrite) -> None:
    setting.mutations += (Mutation((), overwrite),)


def _file_under(root: Location, name: str, setting: Location) -> None:
    groups = root.unlisted = root.unlisted or {}
    while "/" in name:
        name, _, key = name.rpartition("/")
        if name not in groups:
            address = join(root.address, name)
            groups[name] = Location(address, Dictionary(), "file", root.file, setting.line)
        group = groups[name]
        group.children = group.children or {}
        group.children.setdefault(key, setting)
        setting = group
