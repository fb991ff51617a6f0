"""The Godot files that come with the package: inside it in a wheel, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

IS_WHEEL = (_PACKAGE / "examples").is_dir()
HOME = _PACKAGE if IS_WHEEL else _PACKAGE.parent
MAPS_ADDON = "addons/balance_lab_maps"


def maps_addon_files() -> dict[str, bytes]:
    """By their paths in a game. The one copy is in the example that is played with it."""
    game = HOME / "examples" / "cave_crawl"
    scripts = sorted((game / MAPS_ADDON).rglob("*.gd"))
    return {file.relative_to(game).as_posix(): file.read_bytes() for file in scripts}
