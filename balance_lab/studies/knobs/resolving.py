"""From the plan's [knob.NAME] tables and `--knob` texts to the knobs of one game."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from decimal import Decimal

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.address import split_assignment
from balance_lab.gamedata.editing import destination
from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.term_values import shortest_float32
from balance_lab.gamedata.value import Limits
from balance_lab.lab.lab import Lab
from balance_lab.lab.model_notices import edit_notices
from balance_lab.notices import notice
from balance_lab.plan.cells import choose
from balance_lab.studies.knobs.knob import Knob, Number
from balance_lab.studies.subjects import Names, Selection, listed_names

LEVEL = "{level}"
MAX_KNOBS = 500
MAX_STEPS = 10**9
DEFAULT_STEPS = 50  # a step that nobody gave is a power of ten that makes at least this many

_COEFFICIENT = re.compile(r"formula\.([^:]+)\.([^.:]+)")
_HOW = (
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
    found: dict[Hashable, tuple[KnobSpec, Knob]] = {}
    for spec in dict.fromkeys(specs):
        with spec.place.blamed() if spec.place else nullcontext():
            knobs = list(_knobs(lab, spec, levels))
            if texts and not knobs:
                raise BalanceLabError(f"the knob {spec.name} belongs to none of the chosen levels")
            for knob in knobs:
                project = lab.data.project
                spot = destination(project.lookup, project.location(knob.address)) or knob.address
                if spot in found and found[spot][0] != spec:
                    other = found[spot][1].name
                    raise BalanceLabError(f"the knobs {other} and {knob.name} are the same value")
                # Levels that reach one resource share its value.
                shared = spot in found and replace(found[spot][1], name=spec.name, level=None)
                found[spot] = (spec, shared or knob)
    if not found:
        where = " for these levels" if declared else ""
        raise BalanceLabError(f"there is no knob{where}", hint=_HOW)
    if len(found) > MAX_KNOBS:
        raise BalanceLabError(f"a study takes {MAX_KNOBS} knobs at most, not {len(found)}")
    names = Counter(knob.name for _, knob in found.values())
    knobs = [k if names[k.name] == 1 else replace(k, name=k.address) for _, k in found.values()]
    lab.notify(*edit_notices(lab.project, (knob.address for knob in knobs)))
    # That levels share a resource is plain from their one knob.
    for knob in (k for spec, k in found.values() if LEVEL not in spec.address):
        for note in lab.project.reach_notes(knob.address):
            lab.remark(f"the knob {knob.name}: {note}")
    _warn_of_unseen(lab, knobs)
    return knobs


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
        spec = KnobSpec(name.rpartition("::")[2], lab.project.from_here(name))
    elif name not in declared and _COEFFICIENT.fullmatch(name):
        spec = KnobSpec(name.removeprefix("formula."), name)
    else:
        name, _, level = name.partition("@")
        if not declared:
            raise BalanceLabError(f"unknown knob '{name}'", hint=_HOW)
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
        yield _knob(lab, spec, spec.name, spec.address, None)
        return
    for level in levels:
        if level in spec.levels or not spec.levels:
            name = f"{spec.name}@{level}" if LEVEL in spec.address else spec.name
            yield _knob(lab, spec, name, spec.address.replace(LEVEL, level), level)


def _knob(lab: Lab, spec: KnobSpec, name: str, address: str, level: str | None) -> Knob:
    project = lab.data.project
    address = _coefficient_address(lab, address)
    value, today = project.read(address), project.value(address)
    if isinstance(today, bool | str) or value.label or not math.isfinite(today):
        raise BalanceLabError(
            f"{value.address} holds {value.label or repr(today)}, and a knob must be a quantity",
            hint="To try another value there, use compare --set.",
        )
    if (overwrite := value.overwrite) and overwrite.is_certain:
        raise BalanceLabError(
            f"the knob {name} would change nothing, as {overwrite.of_edit(value.address)}",
            file=overwrite.file,
            line=overwrite.line,
            hint=f"Put the knob on {overwrite.live[0]}, or remove the override.",
        )
    today = shortest_float32(today) if isinstance(today, float) else today
    limits = value.limits or Limits(None, None)
    low, high = _ends(spec, name, today, limits)
    spot = project.location(address)
    written = spot.source.text[spot.term.start : spot.term.end] if spot.source and spot.term else ""
    # JSON makes every number a float, but one that is written whole is often a count.
    is_count = written.lstrip("-").isdigit() and all(end % 1 == 0 for end in spec.ends or ())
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
    knob = Knob(name, value.address, level, today, first, step, last)
    for end in (0, last):
        project.edited({knob.address: knob.at(end)})  # refuses what cannot be written back
    return knob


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
        raise BalanceLabError(f"{name} is 0 today, so it needs a range", hint=_HOW)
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


def _warn_of_unseen(lab: Lab, knobs: Iterable[Knob]) -> None:
    """A model sees only what the plan reads, so any other knob would seem dead."""
    if lab.runner_name != "kernel":
        return
    read = {value.address for value in lab.data.values()}
    for knob in knobs:
        other = knob.at(0) if knob.at(0) != knob.today else knob.at(knob.last)
        if knob.address not in read and lab.what_if({knob.address: other}).hash == lab.data.hash:
            message = (
                f"the plan does not read {knob.address}, so the model cannot see the knob "
                f"{knob.name}. Bind it in the plan, or use the engine runner."
            )
            lab.notify(notice("EDIT_NOT_READ", message))
