"""Changes to the private copy's scripts that a plan or a bot asks for. Lines keep their numbers."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.gdscript.parsing import parse_script
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.engine.script_text import code_of, line_at

_LOOKOUT = f"preload('res://{HARNESS_FOLDER}/lookout.gd')"
_ASKS = re.compile(rb"\bgame\.called\(")
_WHICH = re.compile(rb'\s*"([^"\\]+)"\s*,\s*"([^"\\]+)"')
UNSEEDED = re.compile(
    rb"(?P<made>\bRandomNumberGenerator\.new\(\s*\))|(?<!func )(?P<dot>\.)?\brandomize\(\s*\)"
)


def instrumented(
    root: Path, names: Collection[str], patches: Mapping[str, bytes], bot: str, seed_all: bool
) -> dict[str, bytes]:
    """The patches, with those that `seed_all` and the bot's `game.called` need."""
    files = dict(patches)
    scripts = [name for name in names if name.endswith(".gd")]

    def read(name: str) -> bytes:
        return files[name] if name in files else (root / name).read_bytes()

    if (own := bot.removeprefix("res://")) in names:
        for what, function, line in _asked_for(read(own), bot):
            fitting = [name for name in scripts if f"res://{name}".endswith(f"/{what}")]
            if len(fitting) != 1:
                message = f"game.called needs one script, and '{what}' names {len(fitting)}"
                hint = "Give more of its path." if fitting else suggest(what, scripts)
                raise BalanceLabError(message, file=bot, line=line, hint=hint)
            files[fitting[0]] = with_calls_told(fitting[0], read(fitting[0]), what, [function])
    if seed_all:
        seeded = {name: _seeded(read(name)) for name in scripts}
        files |= {name: text for name, text in seeded.items() if text != read(name)}
    return files


def with_calls_told(name: str, content: bytes, what: str, functions: Iterable[str]) -> bytes:
    """Each of these functions first tells `run.game` that it was called."""
    text = content.decode("utf-8-sig")
    members = parse_script(text, f"res://{name}").children
    known = {one.value: one for one in members if one.kind == "func" and one.children[2].children}
    if lacking := [function for function in functions if function not in known]:
        message = f"the bot asks whether '{lacking[0]}' was called, and there is no such function"
        raise BalanceLabError(message, file=f"res://{name}", hint=suggest(lacking[0], known))
    for function in sorted({known[one].start: known[one] for one in functions}.items())[::-1]:
        parameters, _, body, _ = function[1].children
        arguments = ", ".join(one.value for one in parameters.children)
        told = json.dumps([what, function[1].value], ensure_ascii=False)
        start = body.children[0].start
        text = f"{text[:start]}{_LOOKOUT}.tell({told}, [{arguments}]); {text[start:]}"
    return text.encode()


def _asked_for(script: bytes, bot: str) -> list[tuple[str, str, int]]:
    lines: dict[tuple[str, str], int] = {}
    for asks in _ASKS.finditer(code_of(script)):
        line = line_at(script, asks.start())
        if not (which := _WHICH.match(script, asks.end())):
            message = "game.called needs its script and its function written out, in double quotes"
            raise BalanceLabError(message, file=bot, line=line)
        lines.setdefault((which[1].decode(), which[2].decode()), line)
    return [(*key, line) for key, line in lines.items()]


def _seeded(script: bytes) -> bytes:
    """Each seed is drawn from the global generator, which the harness has seeded."""
    code = code_of(script)
    has_its_own = re.search(rb"\bfunc\s+randomize\b", code)
    for found in reversed(list(UNSEEDED.finditer(code))):
        if found["made"]:
            new = f"preload('res://{HARNESS_FOLDER}/shipped.gd').seeded_generator()".encode()
        elif has_its_own:
            continue
        else:
            new = b".set_seed(randi())" if found["dot"] else b"seed(randi())"
        script = script[: found.start()] + new + script[found.end() :]
    return script
