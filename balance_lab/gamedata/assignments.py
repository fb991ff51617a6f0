"""From what a user asks to set, with its groups and relative edits, to a value for each address."""

import json
import re
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.formats.numbers import DECIMAL
from balance_lab.gamedata.address import split_assignment
from balance_lab.gamedata.groups import is_group, members, names_one, place_of, slot_of
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.relative import OPERATIONS, Number, held_back, quantities
from balance_lab.gamedata.value import Scalar
from balance_lab.notices import Notice

_EVERY_LAST = re.compile(r"[.:]\*\Z")  # as in TOWERS.*=3


class _Asked(NamedTuple):
    """One assignment."""

    address: str
    sign: str  # of a relative edit
    value: Any
    is_text: bool  # as it was typed, and so still to be read


@dataclass
class Assignments:
    """The new values, and what casts doubt on them."""

    values: dict[str, Scalar] = field(default_factory=dict)  # by address as it is printed
    notices: list[Notice] = field(default_factory=list)


def as_typed(values: Mapping[str, Scalar]) -> list[str]:
    """The `ADDRESS=VALUE` texts that `resolve` reads back as these values."""
    return [
        f'{address}="{value}"' if isinstance(value, str) else f"{address}={json.dumps(value)}"
        for address, value in values.items()
    ]


def resolve(
    project: Project, asked: Mapping[str, Scalar] | Iterable[str], *, last_wins: bool = True
) -> Assignments:
    """Of `ADDRESS=VALUE` texts, or of `{address: value}`, where a key may end in `*=` or the like.

    A relative edit starts from the project's value, so it may not follow another of that value.
    Without `last_wins`, no plain address may be given two values.
    """
    edits, made = list(_read(project, asked)), Assignments()
    is_plain = [not one.sign and not is_group(project, one.address) for one in edits]
    may_overlap = len(edits) > 1 and not all(is_plain)
    # A scene that is given part of a vector, a table or a text no longer inherits the rest of it.
    cut_off = {slot_of(one) for edit in edits if may_overlap for one in _named(project, edit)}
    cut_off.discard(None)
    routes: dict[Hashable, str] = {}  # the address in `made` of each value
    plain: dict[str, Scalar] = {}
    for edit, alone in zip(edits, is_plain, strict=True):
        for address, value in _values(project, edit, cut_off, made.notices).items():
            if alone and not last_wins:
                if address in plain and plain[address] != value:
                    raise BalanceLabError(
                        f"{address} is given both {plain[address]!r} and {value!r}"
                    )
                plain[address] = value
            if may_overlap:
                place = place_of(project, project.location(address))
                if place in routes and edit.sign:
                    raise BalanceLabError(
                        f"{address} is changed twice, the second time by {edit.sign}=",
                        hint="Give it one edit. An exception to a group goes after it, with =.",
                    )
                made.values.pop(routes.get(place, ""), None)
                routes[place] = address
            made.values[address] = value
    return made


def split_sign(project: Project, left: str) -> tuple[str, str]:
    """What stands before `=`, as an address and the sign of a relative edit.

    A key may end in a sign, as a card named `strike+` does, and then keeps its address.
    """
    if left[-1:] not in OPERATIONS or _EVERY_LAST.search(left) or names_one(project, left):
        return left, ""
    return left[:-1].rstrip(), left[-1]


def _read(project: Project, asked: Mapping[str, Scalar] | Iterable[str]) -> Iterator[_Asked]:
    if isinstance(asked, Mapping):
        for key, value in asked.items():
            is_relative = (
                key[-1:] == "=" and key[-2:-1] in OPERATIONS and not names_one(project, key)
            )
            address, sign = (key[:-2].rstrip(), key[-2]) if is_relative else (key, "")
            yield _Asked(address, sign, value, is_text=False)
        return
    for text in [asked] if isinstance(asked, str) else asked:
        left, right = split_assignment(text)
        address = project.from_here(left)
        if _EVERY_LAST.search(address) and is_group(project, address):
            whole = address[:-1].removesuffix(".")
            raise BalanceLabError(
                f"'{text}' could set all these values, or multiply them",
                hint=f"Write {whole}[*]={right} or {whole}[*]*={right}",
            )
        yield _Asked(*split_sign(project, address), right, is_text=True)


def _named(project: Project, edit: _Asked, cut_off: Container[Hashable] = ()) -> list[Location]:
    if is_group(project, edit.address):
        return members(project, edit.address, cut_off)
    return [project.location(edit.address)]


def _values(
    project: Project, edit: _Asked, cut_off: Container[Hashable], notices: list[Notice]
) -> dict[str, Scalar]:
    many = is_group(project, edit.address)
    if not (many or edit.sign or edit.is_text):
        return {project.read(edit.address).address: edit.value}
    found = _named(project, edit, cut_off)
    if not edit.sign:
        return {
            one.address: project.parsed(one, edit.value) if edit.is_text else edit.value
            for one in found
        }
    amount, group = _amount(edit), quantities(found, is_group=many)
    if not group:
        raise BalanceLabError(f"the group {edit.address} matches only empty cells")
    notices += held_back(group, edit.sign, amount)
    return {one.address: one.after(edit.sign, amount) for one in group}


def _amount(edit: _Asked) -> Number:
    amount = edit.value.item() if hasattr(edit.value, "item") else edit.value  # a numpy number
    if edit.is_text and DECIMAL.fullmatch(text := amount.replace("\u2212", "-")):
        amount = int(text) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else float(text)
    if type(amount) not in (int, float) or not abs(amount) < 1e100:
        hint = "Write it with a decimal point: *=0.9 takes off 10%, and +=2 adds 2."
        raise BalanceLabError(f"{edit.sign}= takes a number, not {edit.value!r}", hint=hint)
    if edit.sign == "/" and amount == 0:
        raise BalanceLabError(f"{edit.address} cannot be divided by 0")
    number: Number = amount
    return number
