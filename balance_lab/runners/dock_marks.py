"""What the editor dock adds to a project. No run sees it, so no hash may."""

import re

DOCK_FOLDER = "addons/balance_lab"

_ENTRY = re.escape(f'"res://{DOCK_FOLDER}/plugin.cfg"'.encode())
# As the editor writes it: the whole section, with the blank line on one side, or one of a list.
_ENABLING = re.compile(
    rb"\r?\n\[editor_plugins\]\s+enabled=PackedStringArray\(%b\)\r?\n(?=\s*(?:\[|\Z))"
    rb"|%b, |, %b" % (_ENTRY, _ENTRY, _ENTRY)
)


def without_dock(name: str, content: bytes) -> bytes:
    """A file of the project, as it was before the plugin was switched on."""
    return _ENABLING.sub(b"", content) if name == "project.godot" else content
