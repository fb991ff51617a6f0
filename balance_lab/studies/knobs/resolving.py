"""From the plan's [knob.NAME] tables and `--knob` texts to the knobs of one game."""

import math
import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from decimal import Decimal

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.address import split, split_assignment
from balance_lab.gamedata.assignments import split_sign
from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.groups import is_group, members, place_of
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.relative import is_written_whole, quantities
from balance_lab.gamedata.term_values import shortest_float32
from balance_lab.gamedata.value import Limits, Value
from balance_lab.lab.lab import Lab
from balance_lab.lab.model_notices import edit_notices
from balance_lab.notices import notice
from balance_lab.plan.cells import choose
from balance_lab.studies.knobs.knob import Knob, Number, at_ends
from balance_lab.studies.subjects import Names, Selection, listed_names

LEVEL = "{level}"
MAX_KNOBS = 500
MAX_NOTES = 2  # of whom else a knob changes
MAX_STEPS = 10**9
DEFAULT_STEPS = 50  # a step that nobody gave is a power of ten that makes at least this many

_COEFFICIENT = re.compile(r"formula\.([^:]+)\.([^.:]+)")
HOW = (
    "Give --knob data/goblin.tres::hp=10:60, or add to the plan:\n"
    '[knob.goblin_hp]\naddress = "data/goblin.tres::hp"\nrange = [10, 60]'
)


@dataclass(frozen=True)
class KnobSpec:
    """A knob as the plan or `--knob` asks for it, before it is found in the game."""

    name: str
    address: str
    ends: tuple[float, float] | None = None
    step: float | None = None
    levels: tuple[str, ...] = ()
    place: Place | None = None
    multiplies: bool = False  # as the knob of a group always does


def knobs_and_cells(lab: Lab, asked: Names, chosen: Selection) -> tuple[list[Knob], Selection]:
    """Where every knob belongs to a level, only those levels are played unless some are chosen."""
    levels = list(dict.fromkeys(cell.level for cell in lab.plan.cells(lab.data, chosen.levels)))
    knobs = resolve_knobs(lab, asked, levels)
    owners = {knob.level for knob in knobs}
    if not chosen.levels and None not in owners:
        chosen = replace(chosen, levels=[level for level in levels if level in owners])
    return knobs, chosen


def resolve_knobs(lab: Lab, asked: Names, levels: Sequence[str]) -> list[Knob]:
    """The knobs asked for, or else the plan's. Those of other levels are left out."""
    declared = {name: _declared(lab, name) for name in lab.plan.knobs}
    texts = listed_names(asked)
    specs = [_typed(lab, text, declared) for text in texts] or list(declared.values())
    found: dict[frozenset[Hashable], tuple[KnobSpec, Knob]] = {}  # by the values that each moves
    owners: dict[Hashable, frozenset[Hashable]] = {}
    for spec in dict.fromkeys(specs):
        with spec.place.blamed() if spec.place else nullcontext():
            knobs = list(_knobs(lab, spec, levels))
            if texts and not knobs:
                raise BalanceLabError(f"the knob {spec.name} belongs to none of the chosen levels")
            for knob in knobs:
                spots = places_of(lab, knob)
                key = frozenset(spots)
                is_twin = key in found and found[key][0] == spec
                if not is_twin and (both := next((one for one in spots if one in owners), None)):
                    other = found[owners[both]][1]
                    how = f"both move {spots[both]}" if knob.members or other.members else ""
                    raise BalanceLabError(
                        f"the knobs {other.name} and {knob.name} {how or 'are the same value'}"
                    )
                owners |= dict.fromkeys(spots, key)
                # Levels that reach one resource share its value.
                shared = is_twin and replace(found[key][1], name=spec.name, level=None)
                found[key] = (spec, shared or knob)
    if not found:
        where = " for these levels" if declared else ""
        raise BalanceLabError(f"there is no knob{where}", hint=HOW)
    if len(found) > MAX_KNOBS:
        raise BalanceLabError(f"a study takes {MAX_KNOBS} knobs at most, not {len(found)}")
    # That levels share a resource is plain from their one knob.
    plain = {knob for spec, knob in found.values() if LEVEL in spec.address}
    return adopt(lab, [knob for _, knob in found.values()], plain)


def adopt(lab: Lab, found: Sequence[Knob], plain: Container[Knob] = ()) -> list[Knob]:
    """Gives each a name of its own, and tells whom else it changes, unless that is `plain`."""
    for knob in (one for one in found if one not in plain):
        notes = [note for address in knob.olds for note in lab.project.reach_notes(address)]
        if notes := list(dict.fromkeys(notes)):
            more = f" So it is with {len(notes) - MAX_NOTES} more." if notes[MAX_NOTES:] else ""
            lab.remark(f"the knob {knob.name}: {' '.join(notes[:MAX_NOTES])}{more}")
    names = Counter(knob.name for knob in found)
    knobs = [knob if names[knob.name] == 1 else replace(knob, name=knob.address) for knob in found]
    _warn_of(lab, knobs)
    return knobs


def places_of(lab: Lab, knob: Knob) -> dict[Hashable, str]:
    """The values that it moves, each with its address."""
    project = lab.data.project
    return {place_of(project, project.location(address)): address for address in knob.olds}


def _declared(lab: Lab, name: str) -> KnobSpec:
    document = lab.plan.document
    knob, place = lab.plan.knobs[name], document.place("knob", name)
    if re.search("[=@]|::", name):
        raise place.error("a knob's name cannot hold '=', '@' or '::'")
    with document.place("knob", name, "level").blamed():
        levels = choose("level", knob.level, lab.plan.levels(lab.data))
    if len(levels) > 1 and LEVEL not in knob.address:
        hint = f"Put {LEVEL} in the address, or leave 'level' out to share the knob."
        raise document.error(("knob", name, "level"), "one value has one level at most", hint)
    return KnobSpec(name, knob.address, knob.range, knob.step, tuple(levels), place)


def _typed(lab: Lab, text: str, declared: dict[str, KnobSpec]) -> KnobSpec:
    """`NAME`, `NAME@LEVEL` or an address, then perhaps `=LOW:HIGH` or `=LOW:HIGH:STEP`."""
    name, _, numbers = (part.strip() for part in text.partition("="))
    if "::" in name:
        try:
            name, numbers = split_assignment(text)
        except BalanceLabError:
            name, numbers = text.strip(), ""
        address, sign = split_sign(lab.project, lab.project.from_here(name))
        if sign not in ("", "*"):
            raise BalanceLabError(f"a knob is a value or a multiplier, so it takes no {sign}=")
        spec = KnobSpec(address.rpartition("::")[2], address, multiplies=bool(sign))
    elif name not in declared and _COEFFICIENT.fullmatch(name):
        spec = KnobSpec(name.removeprefix("formula."), name)
    else:
        name, _, level = name.partition("@")
        if not declared:
            raise BalanceLabError(f"unknown knob '{name}'", hint=HOW)
        spec = declared[choose("knob", name, declared)[0]]
        if level:
            if LEVEL not in spec.address and not spec.levels:
                raise BalanceLabError(f"the knob {spec.name} is shared, so it takes no @{level}")
            known = spec.levels or lab.plan.levels(lab.data)
            spec = replace(spec, levels=tuple(choose("level", level, known)))
    if not numbers:
        return spec
    try:
        low, high, *step = map(float, numbers.split(":"))
        (chosen_step,) = step if step else (spec.step,)
    except ValueError:
        raise BalanceLabError(
            f"cannot read the range '{numbers}' of the knob {spec.name}",
            hint="Write LOW:HIGH or LOW:HIGH:STEP with decimal points, as in 0.5:2:0.05.",
        ) from None
    return replace(spec, ends=(low, high), step=chosen_step, place=None)


def _knobs(lab: Lab, spec: KnobSpec, levels: Sequence[str]) -> Iterator[Knob]:
    if LEVEL not in spec.address and not spec.levels:
        yield make_knob(lab, spec, spec.name, spec.address, None)
        return
    for level in levels:
        if level in spec.levels or not spec.levels:
            name = f"{spec.name}@{level}" if LEVEL in spec.address else spec.name
            yield make_knob(lab, spec, name, spec.address.replace(LEVEL, level), level)


def make_knob(lab: Lab, spec: KnobSpec, name: str, address: str, level: str | None) -> Knob:
    project, address = lab.data.project, _coefficient_address(lab, address)
    is_many = is_group(project, address)
    if is_many or spec.multiplies:
        found = members(project, address) if is_many else [project.location(address)]
        group = tuple(quantities(found, is_group=True))
        if not any(one.today for one in group):
            raise BalanceLabError(
                f"{address} is 0 throughout, so a multiplier would change nothing"
            )
        if spec.ends and spec.ends[0] < 0:
            raise BalanceLabError(f"{name} is a multiplier, so its range starts at 0 or above")
        _refuse_dead(name, [one.as_value() for one in found])
        knob = _stepped(
            spec, name, "::".join(split(address)), level, 1.0, Limits(None, None), False
        )
        knob = replace(knob, members=group)
    else:
        knob = _of_one_value(project, spec, name, address, level)
    for values in at_ends([knob]):
        project.edited(values)  # refuses what cannot be written back
    return knob


def _of_one_value(
    project: Project, spec: KnobSpec, name: str, address: str, level: str | None
) -> Knob:
    value, today = project.read(address), project.value(address)
    if isinstance(today, bool | str) or value.label or not math.isfinite(today):
        raise BalanceLabError(
            f"{value.address} holds {value.label or repr(today)}, and a knob must be a quantity",
            hint="To try another value there, use compare --set.",
        )
    _refuse_dead(name, [value])
    today = shortest_float32(today) if isinstance(today, float) else today
    # JSON makes every number a float, but one that is written whole is often a count.
    is_count = is_written_whole(project.location(address))
    is_count &= all(end % 1 == 0 for end in spec.ends or ())
    limits = value.limits or Limits(None, None)
    return _stepped(spec, name, value.address, level, today, limits, is_count)


def _refuse_dead(name: str, values: Sequence[Value]) -> None:
    dead = [one.overwrite for one in values if one.overwrite and one.overwrite.is_certain]
    if len(dead) == len(values):
        raise BalanceLabError(
            f"the knob {name} would change nothing, as {dead[0].of_edit(values[0].address)}",
            file=dead[0].file,
            line=dead[0].line,
            hint=f"Put the knob on {dead[0].live[0]}, or remove the override.",
        )


def _stepped(
    spec: KnobSpec,
    name: str,
    address: str,
    level: str | None,
    today: Number,
    limits: Limits,
    is_count: bool,
) -> Knob:
    low, high = _ends(spec, name, today, limits)
    step = _step(spec, name, high - low, limits, isinstance(today, int), is_count)
    first = low if spec.ends and spec.step and low == _exact(spec.ends[0]) else _up_to(low, step)
    if limits.step:  # the inspector counts its steps from the bottom of the range
        bottom = _exact(limits.low or 0)
        first = bottom + _up_to(first - bottom, _exact(limits.step))
    if isinstance(today, int):
        first = _up_to(first, Decimal(1))
    last = math.floor((high - first) / step)
    if not 1 <= last <= MAX_STEPS:
        amount = "fewer than two" if last < 1 else f"over {MAX_STEPS:,}"
        raise BalanceLabError(f"{name} has {amount} values from {low} to {high} by {step}")
    return Knob(name, address, level, today, first, step, last)


def _coefficient_address(lab: Lab, address: str) -> str:
    """`formula.NAME.COEFFICIENT` stands for that number's place in the script."""
    found = _COEFFICIENT.fullmatch(address)
    if not found:
        return address
    (name,) = choose("formula", found[1], lab.data.formulas)
    coefficients = lab.data.formulas[name].coefficients
    if found[2] not in coefficients:
        message = f"the formula {name} has no coefficient '{found[2]}'"
        raise BalanceLabError(message, hint=suggest(found[2], coefficients))
    return coefficients[found[2]].address


def _ends(spec: KnobSpec, name: str, today: Number, limits: Limits) -> tuple[Decimal, Decimal]:
    if spec.ends is None and today == 0:
        raise BalanceLabError(f"{name} is 0 today, so it needs a range", hint=HOW)
    low, high = spec.ends or sorted((today / 2, today * 2))
    if not -1e15 <= low < high <= 1e15:
        raise BalanceLabError(f"the range of {name} must be two finite numbers, the lower first")
    least = low if limits.low is None else max(low, limits.low)
    most = high if limits.high is None else min(high, limits.high)
    if least >= most:
        raise BalanceLabError(f"the range of {name} lies outside its @export_range")
    return _exact(least), _exact(most)


def _step(
    spec: KnobSpec, name: str, width: Decimal, limits: Limits, is_int: bool, is_count: bool
) -> Decimal:
    least = _exact(limits.step) if limits.step else None
    if is_int and (least is None or least % 1):
        least = Decimal(1)
    if spec.step is None:
        step = Decimal(10) ** (width / DEFAULT_STEPS).adjusted()
        if least is None:
            return max(step, Decimal(1)) if is_count else step
        return _up_to(step, least)
    if not 1e-12 <= spec.step <= 1e15:
        raise BalanceLabError(f"the step of {name} must be a finite number above 0")
    step = _exact(spec.step)
    if least and _up_to(step, least) != step:
        why = "its @export_range" if limits.step else "a whole number"
        raise BalanceLabError(f"{name} cannot move by {step}: {why} moves by {least}")
    return step


def _exact(number: float) -> Decimal:
    return Decimal(int(number)) if number % 1 == 0 else Decimal(str(number))


def _up_to(value: Decimal, unit: Decimal) -> Decimal:
    return math.ceil(value / unit) * unit


def _warn_of(lab: Lab, knobs: Sequence[Knob]) -> None:
    """Of knobs that may not reach the game. A model sees only what the plan reads."""
    lab.notify(*edit_notices(lab.project, (address for knob in knobs for address in knob.olds)))
    if lab.runner_name != "kernel":
        return
    read = {value.address for value in lab.data.values()}
    for knob in knobs:
        others = [one for one in at_ends([knob]) if one != knob.olds][:1]
        is_unseen = (lab.what_if(one).hash == lab.data.hash for one in others)
        if read.isdisjoint(knob.olds) and any(is_unseen):
            message = (
                f"the plan does not read {knob.address}, so the model cannot see the knob "
                f"{knob.name}. Bind it in the plan, or use the engine runner."
            )
            lab.notify(notice("EDIT_NOT_READ", message))
