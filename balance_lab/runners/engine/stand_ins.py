"""Makes the private copy's scripts and settings behave as a release build does in a window.

No script can override a method of the engine's, so calls of those that would answer differently
are pointed at harness/shipped.gd, and those that read a file at file_access.gd. Every line
keeps its number.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from balance_lab.runners.engine import asserts, drawing, instruments, script_text
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.engine.script_text import code_of, start_of_receiver
from balance_lab.runners.sources import hash_of

_SETTINGS_FILES = ("project.godot", "override.cfg")
REWRITTEN = (".gd", ".tscn", ".tres", *_SETTINGS_FILES)
# A copy or a run that other rules made is not to be used.
_RULES = (__file__, *(one.__file__ or "" for one in (asserts, drawing, instruments, script_text)))
STAND_INS_HASH = hash_of(Path(file).read_text("utf-8") for file in _RULES)

_SHIPPED = f"preload('res://{HARNESS_FOLDER}/shipped.gd')".encode()
_FILE_ACCESS = f"preload('res://{HARNESS_FOLDER}/file_access.gd')".encode()
_MEMBERS = {
    "FileAccess": "open open_compressed open_encrypted open_encrypted_with_pass "
    "get_file_as_string get_file_as_bytes get_md5 get_sha256 get_size",
    "OS": "is_debug_build has_feature get_executable_path get_system_dir get_temp_dir",
    "Engine": "get_frames_drawn get_frames_per_second",
    "Performance": "get_monitor",
    "RenderingServer": "request_frame_drawn_callback",
    "Input": "mouse_mode get_mouse_mode set_mouse_mode",
    "DisplayServer": "window_get_size window_set_size window_get_mode window_set_mode "
    "screen_get_size screen_get_usable_rect screen_get_refresh_rate get_screen_count "
    "mouse_get_mode mouse_set_mode",
    "AudioServer": "get_time_since_last_mix get_time_to_next_mix "
    "playback_speed_scale get_playback_speed_scale set_playback_speed_scale",
    "ResourceLoader": "load_threaded_request",
    "NavigationServer2D": "bake_from_source_geometry_data_async",
    "NavigationServer3D": "bake_from_source_geometry_data_async",
}
_SINGLETON = re.compile(
    "|".join(
        rf"(?<![\w.$%/]){name}(?=\.(?:{members.replace(' ', '|')})\b)"
        for name, members in _MEMBERS.items()
    ).encode()
)
# Methods of nodes. Each stand-in takes the receiver first, which may be of a class of the game's.
_METHOD = re.compile(
    rb"(?:(?P<dot>\.)|(?<![\w.]))(?P<name>(?:is_on_screen|get_playback_position)(?=\(\s*\))"
    rb"|bake_navigation_(?:mesh|polygon))\("
)
# An export renames files, and the copy's are as in the editor. Code that allows for that must not
# be told that it is in a release.
EXPORTED_NAMES = re.compile(rb"""\.(?:remap|import|gdc)["']""")
_OF_THE_BUILD = re.compile(rb"OS\.(?:is_debug_build|has_feature)")
_BUILT_IN_SCRIPT = re.compile(rb'^(script/source = ")((?:[^"\\]|\\.)*)', re.MULTILINE | re.DOTALL)

# A setting's override. What follows a dot in the name of an input action is no feature.
_SETTING = re.compile(rb'^([\w/]+)((?:\.\w+)+)(?= *=(?!\{\s*"deadzone"))', re.MULTILINE)
# The binary's own features stand for a release's, and are themselves given to nothing.
_FEATURES = dict.fromkeys([b"release", b"template", b"template_release"], b"editor")
_FEATURES |= dict.fromkeys([b"debug", b"editor", b"editor_runtime"], b"template_debug")
# On threads these take more ticks the faster a run goes, and another number each time.
_IN_STEP = b"""

[navigation]
world/map_use_async_iterations=false
world/region_use_async_iterations=false
avoidance/thread_model/avoidance_use_multiple_threads=false
"""
# What the harness keeps up only for a game that names it, since it would slow every run.
_COSTLY = {
    "frames": re.compile(rb"VisibleOnScreen|frame_(?:pre|post)_draw|request_frame_drawn"),
    "input_map": re.compile(rb"InputMap\.(?:add|erase|action_(?:add|erase|set))"),
    "home": re.compile(
        rb"\bOS\.(?:get_(?:environment|\w+_dir)|execute|create_process)|globalize_path|user://\.\."
    ),
}


def needs_of(folder: Path, names: Iterable[str]) -> list[str]:
    needs = set()
    for name in names:
        if name.endswith(REWRITTEN):
            content = (folder / name).read_bytes()
            needs |= {need for need, pattern in _COSTLY.items() if pattern.search(content)}
        elif name.endswith((".scn", ".gdextension")):  # cannot be searched
            return sorted(_COSTLY)
    return sorted(needs)


def as_shipped(name: str, content: bytes) -> bytes:
    if name in _SETTINGS_FILES:
        return _SETTING.sub(_release_override, content) + _IN_STEP
    if name.endswith(".gd"):
        return _script_as_shipped(content)
    if name.endswith((".tscn", ".tres")):
        return _BUILT_IN_SCRIPT.sub(_built_in_as_shipped, content)
    return content


def _release_override(setting: re.Match[bytes]) -> bytes:
    # Keys that became the same would replace each other, where the first that applies should win.
    features = [
        _FEATURES[feature] + b".was_" + feature if feature in _FEATURES else feature
        for feature in setting[2].split(b".")
    ]
    return setting[1] + b".".join(features)


def _built_in_as_shipped(found: re.Match[bytes]) -> bytes:
    script = re.sub(rb'\\(["\\])', rb"\1", found[2])
    shipped = _script_as_shipped(script)
    return found[0] if shipped == script else found[1] + re.sub(rb'["\\]', rb"\\\g<0>", shipped)


def _script_as_shipped(script: bytes) -> bytes:
    if not (_SINGLETON.search(script) or _METHOD.search(script) or b"_draw" in script):
        return script
    parts, done = [], 0
    for start, end, text in sorted([*_edits(script), *drawing.switch_edits(script)]):
        parts += [script[done:start], text]
        done = end
    return b"".join([*parts, script[done:]])


def _edits(script: bytes) -> Iterator[tuple[int, int, bytes]]:
    code = code_of(script)
    keeps_build = EXPORTED_NAMES.search(script)
    for found in _SINGLETON.finditer(code):
        if not (keeps_build and _OF_THE_BUILD.match(code, found.start())):
            yield *found.span(), _FILE_ACCESS if found[0] == b"FileAccess" else _SHIPPED
    for found in _METHOD.finditer(code):
        call = b"%s.%s(" % (_SHIPPED, found["name"])
        if found["dot"]:
            start = start_of_receiver(code, found.start())
            if code[start : found.start()] != b"super":
                yield start, start, b" " * code[start - 1 : start].isalpha() + call
                yield *found.span(), b", "
        elif not re.search(rb"\bfunc\s+%s\b" % found["name"], code):
            yield *found.span(), call + b"self, "
