"""`run.choose` in a model. `engine/harness/chooser.gd` is its twin, draw for draw.

Names are 64-bit keys here. A choice is first written into the log, and taken out again once it is
made unless it is to be kept.
"""

import math
from typing import Any

from balance_lab.jit import kernel, with_native
from balance_lab.model import Data, Pool, Record, Stream, Table, capacity, note
from balance_lab.model.declare import ModelError
from balance_lab.runners import choosing
from balance_lab.runners.choosing import (
    FIRST_FEW,
    LOGGED_IN_FULL,
    MAX_DECISIONS,
    MAX_LOGGED,
    MAX_NUMBERS,
    MAX_OPTIONS,
    MAX_TERMS,
    RESERVED,
    Entry,
)
from balance_lab.runners.seeds import name_key

STREAM_KEY = name_key("player.choices")
_HINT, _SCALED_HINT, _TOP_HINT, _COUNT, _REPEATS = map(
    name_key,
    (choosing.HINT, choosing.SCALED_HINT, choosing.TOP_HINT, choosing.COUNT, choosing.REPEATS),
)
_DECISION, _STATE, _OPTION, _BEST_OPTION, _NUMBER = map(int, Entry)
_TOO_MANY = f"run.choose was given over {MAX_OPTIONS:,} options: split it into two choices"


class NoPolicyError(Exception):
    """A run came to a choice without a policy. It takes no message, as a kernel raises it."""


class Rows(Data):
    """Rows of weights, by their sorted keys. Row i is `weights[ends[i - 1]:ends[i]]`."""

    keys: Table[int]
    ends: Table[int]
    weights: Table[float]


class PackedRule(Data):
    """A `Rule`, with keys for its names."""

    decision: int
    state: Table[int]
    scaling: Table[float]
    hidden: Table[float]
    units: Table[float]
    terms: Table[float]
    names: Rows
    numbers: Rows
    gap: float
    odds: float
    banned: Table[int]


class PackedPolicy(Data):
    """A `Policy`. The first rule is for any decision that has none."""

    rules: Table[PackedRule]
    logs: bool


class Logged(Record):
    kind: int
    key: int
    value: float


class Offered(Record):
    entry: int  # its place in the log
    hint: float
    score: float
    weight: float


class History(Record):
    """Of one decision, in this run."""

    decision: int
    count: int
    last: int
    repeats: int


class Chooser(Record):
    """The memory that one thread chooses in. It is no part of a run's state, so never copied."""

    policy: PackedPolicy
    draws: Stream
    start: int  # of the choice in hand
    histories: Pool[History] = capacity(MAX_DECISIONS)
    terms: Pool[float] = capacity(MAX_TERMS)
    hidden: Pool[float] = capacity(MAX_TERMS)
    options: Pool[Offered] = capacity(MAX_OPTIONS)
    log: Pool[Logged] = capacity(MAX_LOGGED + 2 * (MAX_OPTIONS + 1) * (MAX_NUMBERS + 3))


def chooser_of(run: Any) -> Chooser:
    return Chooser._at(run._chooser)


def policy_of(run: Any) -> PackedPolicy:
    return PackedPolicy._at(run._policy)


def offer(chooser: Chooser, option: Any) -> None:
    from balance_lab.runners.kernel.options import describer

    kind: type = type(option)
    describer(kind)(chooser, option)


@kernel
def _write(chooser: Chooser, kind: int, key: int, value: float) -> None:
    if not math.isfinite(value):
        raise ModelError("run.choose was given a number that is NaN or infinite")
    entry = chooser.log.add()
    entry.kind, entry.key, entry.value = kind, key, value


@kernel
def begin(run: Any, decision: int) -> Chooser:
    if run._policy == 0:
        raise NoPolicyError
    run._chose = True
    chooser = chooser_of(run)
    chooser.start = len(chooser.log)
    chooser.options.clear()
    _write(chooser, _DECISION, decision, 0.0)
    return chooser


@kernel
def with_state(chooser: Chooser, key: int, value: float) -> Chooser:
    _write(chooser, _STATE, key, float(value))
    return chooser


@kernel
def with_option(chooser: Chooser, key: int) -> Chooser:
    if len(chooser.options) == MAX_OPTIONS:
        raise ModelError(_TOO_MANY)
    chooser.options.add().entry = len(chooser.log)
    _write(chooser, _OPTION, key, 0.0)
    return chooser


@kernel
def with_number(chooser: Chooser, key: int, value: float) -> Chooser:
    if value != 0:
        _write(chooser, _NUMBER, key, float(value))
        if key == _HINT:
            chooser.options[len(chooser.options) - 1].hint = float(value)
    return chooser


@kernel
def with_options(chooser: Chooser, options: Any) -> Chooser:
    for option in options:
        offer(chooser, option)
    return chooser


@kernel
def _history(chooser: Chooser) -> History:
    decision = chooser.log[chooser.start].key
    for history in chooser.histories:
        if history.decision == decision:
            return history
    history = chooser.histories.add()
    history.decision = decision
    return history


@kernel
def with_own_state(chooser: Chooser) -> Chooser:
    history = _history(chooser)
    return with_state(with_state(chooser, _COUNT, history.count), _REPEATS, history.repeats)


@kernel
def _add_layer(weights: Table[float], inputs: Pool[float], outputs: Pool[float]) -> None:
    width, first = len(weights) // len(inputs), len(outputs)
    for _ in range(width):
        outputs.append(0.0)
    for row, value in enumerate(inputs):
        if value != 0.0:
            for column in range(width):
                outputs[first + column] += value * weights[row * width + column]
    for at in range(first, len(outputs)):
        outputs[at] = max(outputs[at], 0.0)


@kernel
def _find_terms(chooser: Chooser, rule: PackedRule) -> None:
    terms, scaling, made = chooser.terms, rule.scaling, rule.terms
    terms.clear()
    terms.append(1.0)
    for index in range(len(rule.state)):
        value = 0.0
        for entry in range(chooser.start + 1, chooser.options[0].entry):
            if chooser.log[entry].key == rule.state[index]:
                value = chooser.log[entry].value
        at = 4 * index
        terms.append(
            (min(max(value, scaling[at]), scaling[at + 1]) - scaling[at + 2]) * scaling[at + 3]
        )
    chooser.hidden.clear()
    chooser.hidden.append(1.0)
    _add_layer(rule.hidden, terms, chooser.hidden)
    _add_layer(rule.units, chooser.hidden, terms)
    for at in range(0, len(made), 6):
        one, other = terms[1 + int(made[at])], terms[1 + int(made[at + 1])]
        fold = abs(made[at + 2] * one + made[at + 3] * other + made[at + 4])
        terms.append(fold + made[at + 5] * one * other)


@kernel
def _row(rows: Rows, key: int, terms: Pool[float]) -> float:
    low, high = 0, len(rows.keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows.keys[middle] < key else (low, middle)
    total = 0.0
    if low < len(rows.keys) and rows.keys[low] == key:
        first = rows.ends[low - 1] if low else 0
        for term in range(rows.ends[low] - first):
            total += rows.weights[first + term] * terms[term]
    return total


@kernel
def _score(chooser: Chooser, rule: PackedRule) -> None:
    log, terms = chooser.log, chooser.terms
    lowest, highest, allowed = math.inf, -math.inf, 0
    for option in chooser.options:
        lowest, highest = min(lowest, option.hint), max(highest, option.hint)
        allowed += log[option.entry].key not in rule.banned
    of_scaled, of_top = (
        _row(rule.numbers, _SCALED_HINT, terms),
        _row(rule.numbers, _TOP_HINT, terms),
    )
    for option in chooser.options:
        name, entry = log[option.entry].key, option.entry + 1
        score = _row(rule.names, name, terms)
        while entry < len(log) and log[entry].kind == _NUMBER:
            score += log[entry].value * _row(rule.numbers, log[entry].key, terms)
            entry += 1
        if highest > lowest:
            score += (option.hint - lowest) / (highest - lowest) * of_scaled
            score += of_top if option.hint == highest else 0.0
        option.score = -math.inf if allowed and name in rule.banned else score


@kernel
def _draw(chooser: Chooser, rule: PackedRule) -> int:
    options = chooser.options
    best, ties, allowed, plausible = -math.inf, 0, 0, 0.0
    for option in options:
        best = max(best, option.score)
    for option in options:
        distance = (best - option.score) / rule.gap
        root = 1.0 / (1.0 + distance * distance)
        option.weight = 0.0 if option.score == best else root * root
        plausible += option.weight
        ties += option.score == best
        allowed += option.score > -math.inf
    odds = rule.odds * plausible
    departs = min(odds / (1.0 + odds), 1.0 - ties / allowed)
    for option in options:
        entry = chooser.log[option.entry]
        if option.score == best:
            entry.kind, entry.value = _BEST_OPTION, (1.0 - departs) / ties
        elif plausible > 0.0:
            entry.value = departs * option.weight / plausible
    left, picked = chooser.draws.randf(), 0
    # The others come first, so that a style that blunders more blunders wherever a better one does.
    for kind in (_OPTION, _BEST_OPTION):
        for index in range(len(options)):
            entry = chooser.log[options[index].entry]
            if entry.kind == kind and entry.value > 0.0 and left >= 0.0:
                left, picked = left - entry.value, index
    return picked


def _stay_silent() -> None:
    pass


@with_native(_stay_silent)
def _hold_place_in_notes() -> None:
    note(choosing.CHOICE_NOTE)


@kernel
def pick(chooser: Chooser) -> int:
    if len(chooser.options) == 0:
        raise ModelError("run.choose was given no options")
    history, rule = _history(chooser), chooser.policy.rules[0]
    for known in chooser.policy.rules:
        if known.decision == history.decision:
            rule = known
    _find_terms(chooser, rule)
    _score(chooser, rule)
    picked = _draw(chooser, rule)
    chooser.log[chooser.start].value = float(picked)
    name = chooser.log[chooser.options[picked].entry].key
    history.repeats = history.repeats + 1 if history.count and name == history.last else 1
    history.last = name
    is_due = history.count % (1 + history.count // LOGGED_IN_FULL) == 0
    room = MAX_LOGGED - RESERVED * (history.count >= FIRST_FEW)
    history.count += 1
    if chooser.policy.logs and is_due and chooser.start < room:
        _hold_place_in_notes()
    else:
        chooser.log._count = chooser.start
    return picked
