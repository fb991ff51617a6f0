"""Addresses: `FILE::PATH`, the one name that every number in a game has."""

import json
import posixpath
import re
from dataclasses import dataclass
from typing import TypeAlias

from balance_lab.errors import BalanceLabError

MAX_LENGTH = 4096
EXAMPLE = "An address looks like data/goblin.tres::hp."


@dataclass(frozen=True)
class Sample:
    """`@0.25`: a Curve's value at an offset."""

    offset: float


class InText(str):
    """`damage#2`: the name, in a listing, of a number inside the text at another step."""

    step: str | int
    ordinal: int

    def __new__(cls, step: str | int, ordinal: int) -> "InText":
        made = super().__new__(cls, f"{step}#{ordinal}")
        made.step, made.ordinal = step, ordinal
        return made


Step: TypeAlias = str | int | Sample

QUOTED = r'"(?:[^"\\]|\\.)*+"'
_STEP = re.compile(
    rf"\[ *(-?[0-9]{{1,19}}) *\]|\[ *({QUOTED}) *\]|\[ *'([^']*)' *\]"
    r"|@(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\Z|(?:\A|\.)([^.\[\]@]+)"
)
_BARE = re.compile(r'[^.\[\]@"=#:\s\x00-\x1f]++(?: [^.\[\]@"=#:\s\x00-\x1f]++)*+')
_LAST_STEP = re.compile(rf'(?:\[(?:-?[0-9]+|{QUOTED})\]|\.?[^.\[\]:"]++)\Z')
_ASSIGNMENT = re.compile(rf'(.*?::(?:{QUOTED}|[^="])*+)=(.*)', re.DOTALL)


def resource_path(file: str) -> str:
    """A file's name as it is printed: `res://`, forward slashes, no `..`."""
    path = posixpath.normpath(file.strip().replace("\\", "/").removeprefix("res://"))
    if path.startswith(("/", "../")) or path == ".." or ":" in path or "\0" in path:
        raise BalanceLabError(
            f"'{file}' is not inside the Godot project",
            hint="Give the path from the folder that holds project.godot.",
        )
    return "res://" + ("" if path == "." else path)


def split(address: str) -> tuple[str, str]:
    """The file, as it is printed, and what follows `::`."""
    if len(address) > MAX_LENGTH:
        raise BalanceLabError(f"an address may have {MAX_LENGTH} characters at most")
    file, _, path = address.partition("::")
    return resource_path(file), path.strip()


def parse_steps(path: str) -> tuple[Step, ...]:
    """`waves[1].enemy.hp` as ("waves", 1, "enemy", "hp")."""
    steps: list[Step] = []
    position = 0
    while position < len(path):
        found = _STEP.match(path, position)
        try:
            if found is None:
                raise ValueError(path)
            index, quoted, single, offset, name = found.groups()
            if index or offset:
                steps.append(int(index) if index else Sample(float(offset)))
            else:
                steps.append(json.loads(quoted) if quoted else name or single)
        except ValueError:
            raise BalanceLabError(
                f"cannot read '{path[position:]}' in the address '{path}'",
                hint='The steps of a path are .name, [3], ["any.text"] and, on a Curve, @0.25.',
            ) from None
        position = found.end()
    return tuple(steps)


def join(address: str, step: Step) -> str:
    """The address one step further. A file's own address ends in `::`, and a node's in `:`."""
    if isinstance(step, Sample):
        return f"{address}@{step.offset!r}"
    if isinstance(step, InText):
        return f"{join(address, step.step)}#{step.ordinal}"
    if isinstance(step, int):
        return f"{address}[{step}]"
    if not _BARE.fullmatch(step):
        return f"{address}[{json.dumps(step, ensure_ascii=False)}]"
    return f"{address}{step}" if address.endswith(":") else f"{address}.{step}"


def inside(address: str, path: str) -> str:
    """The address at a path, such as `waves[0].count`, from another."""
    return address + path if address.endswith(":") or path.startswith("[") else f"{address}.{path}"


def parent_of(address: str) -> str:
    """A printed address without its last step."""
    return _LAST_STEP.sub("", address, count=1)


def split_assignment(assignment: str) -> tuple[str, str]:
    """`ADDRESS=VALUE` as its two texts."""
    found = _ASSIGNMENT.fullmatch(assignment)
    if found is None:
        raise BalanceLabError(
            f"expected ADDRESS=VALUE, found '{assignment}'",
            hint="For example: data/goblin.tres::hp=30",
        )
    return found[1].strip(), found[2].strip()
