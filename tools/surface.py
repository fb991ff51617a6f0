"""Adds today's public names to the list of those that must keep working: `python -m tools.surface`.

It never takes one off.
"""

import inspect
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import balance_lab
import balance_lab.model
from balance_lab.jobs.request import COMMON_OPTIONS
from balance_lab.jobs.table import COMMANDS
from balance_lab.model.layout import layout_of
from balance_lab.model.memory import View

PACKAGE = Path(balance_lab.__file__).parent
PROMISED = Path(__file__).parents[1] / "tests" / "promises" / "surface.txt"

Name = tuple[str, str]  # what it is a part of, and the name


def current() -> set[Name]:
    return {*_python(), *_command_line(), *_schemas("plan"), *_schemas("results")}


def promised() -> set[Name]:
    lines = (line.split(": ") for line in PROMISED.read_text(encoding="utf-8").splitlines())
    return {(owner, name) for owner, names in lines for name in names.split()}


def _python() -> Iterator[Name]:
    for module in (balance_lab, balance_lab.model):
        for name in module.__all__:
            yield module.__name__, name
            item = getattr(module, name)
            if inspect.isfunction(item) or item is balance_lab.model.Model:
                yield from _parameters(name, item)
            elif issubclass(item, View):
                methods = dict(inspect.getmembers(item, inspect.isfunction))
                for member in (*layout_of(item).fields, *methods):
                    if not member.startswith("_"):
                        yield name, member
                        if member in methods:
                            yield from _parameters(f"{name}.{member}", methods[member])


def _parameters(owner: str, function: Callable[..., Any]) -> Iterator[Name]:
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_name = parameter.kind is parameter.KEYWORD_ONLY
        if parameter.name != "self":
            yield f"{owner}()", parameter.name if by_name else f"{position}={parameter.name}"


def _command_line() -> Iterator[Name]:
    yield from (("every command", one.flag) for one in COMMON_OPTIONS)
    for name, command in COMMANDS.items():
        yield "commands", name.replace(" ", "/")
        yield from ((f"command {name}", one.flag) for one in command.parameters if one.flag)


def _schemas(package: str) -> Iterator[Name]:
    for file in (PACKAGE / package / "schemas").glob("*.json"):
        yield f"{package} schemas", file.stem
        yield from _keys(json.loads(file.read_bytes()), f"{package} {file.stem}")


def _keys(schema: Any, owner: str) -> Iterator[Name]:
    if isinstance(schema, list):
        for choice in schema:
            yield from _keys(choice, owner)
    elif isinstance(schema, dict):
        for keyword, inner in schema.items():
            if keyword == "properties":
                for key, below in inner.items():
                    yield owner, key
                    yield from _keys(below, f"{owner}.{key}")
            elif keyword == "$defs":
                for name, below in inner.items():
                    yield from _keys(below, f"{owner.split()[0]} {below.get('title', name)}")
            else:
                yield from _keys(inner, owner)


def main() -> None:
    names = defaultdict(list)
    for owner, name in sorted(current() | promised()):
        names[owner].append(name)
    lines = (f"{owner}: {' '.join(parts)}\n" for owner, parts in names.items())
    PROMISED.write_bytes("".join(lines).encode())


if __name__ == "__main__":
    main()
