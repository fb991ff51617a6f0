"""Checks the values that a plan reads, and the formulas that a model runs, against Godot's own."""

import math
import random
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.rng import Generator
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Scalar, in_json
from balance_lab.lab.lab import Lab
from balance_lab.runners.engine.questions import formula_question, value_question
from balance_lab.runners.engine.runner import EngineRunner

SAMPLES = 64


class Mismatch(TypedDict):
    """A value or a formula that Godot reads differently."""

    address: str
    arguments: dict[str, Scalar]  # of a formula
    extracted: Scalar
    engine: Scalar


class Unchecked(TypedDict):
    """A value or a formula that Godot could not be asked for."""

    address: str
    reason: str


class ExtractionCheck(TypedDict):
    """The plan's values and formulas against Godot's own."""

    values_checked: int
    formulas_checked: int
    mismatches: list[Mismatch]
    unchecked: list[Unchecked]


class _Trial(NamedTuple):
    """One question for Godot, with the answers that are expected."""

    address: str
    question: Mapping[str, Any] | str  # or why there can be none
    expected: list[tuple[dict[str, Scalar], Scalar]]  # for each of the engine's answers
    precision: float


def check_extraction(
    lab: Lab, engine: EngineRunner, argument_types: Mapping[str, Mapping[str, type]]
) -> ExtractionCheck:
    """`argument_types` names the formulas to check, each with the types that it is compiled for."""
    trials = list(_value_trials(lab.data))
    trials += [_formula_trial(lab, name, one) for name, one in argument_types.items()]
    questions = [trial.question for trial in trials if not isinstance(trial.question, str)]
    answers = iter(engine.ask(lab.data, questions))
    check = ExtractionCheck(values_checked=0, formulas_checked=0, mismatches=[], unchecked=[])
    for trial in trials:
        address, question = trial.address, trial.question
        answer = {"error": question} if isinstance(question, str) else next(answers)
        given = zip(trial.expected, answer.get("values", ()), strict=False)
        pairs = [(*expected, found) for expected, found in given if found is not None]
        if isinstance(question, str) or not pairs:
            reason = answer.get("error") or "Godot gave no plain, repeatable value for it"
            check["unchecked"].append(Unchecked(address=address, reason=reason))
            continue
        check["values_checked" if question["kind"] == "value" else "formulas_checked"] += 1
        for arguments, ours, theirs in pairs:
            if not _same(ours, theirs, trial.precision):
                ours, theirs = in_json(ours), in_json(theirs)
                check["mismatches"].append(
                    Mismatch(address=address, arguments=arguments, extracted=ours, engine=theirs)
                )
                break
    return check


def _value_trials(data: GameData) -> Iterator[_Trial]:
    # A number inside a formula is checked with that formula.
    inside = {
        value.address
        for formula in data.formulas.values()
        for value in formula.coefficients.values()
        if "#" in value.address
    }
    for value in data.values():
        if value.value is not None and value.origin != "fallback" and value.address not in inside:
            precision = 1e-6 if "@" in value.address else 1e-12  # a Curve is sampled in float32
            question = value_question(value.address)
            yield _Trial(value.address, question, [({}, value.value)], precision)


def _formula_trial(lab: Lab, name: str, types: Mapping[str, type]) -> _Trial:
    formula, at = lab.data.formulas[name], lab.plan.extraction.formulas[name].at
    compiled = formula.compile(types)
    rng = random.Random(formula.address)
    expected, calls = [], []
    for seed in range(SAMPLES):
        arguments = {key: _sample(rng, kind, seed) for key, kind in types.items()}
        try:
            ours = compiled.function(
                compiled.ints, compiled.floats, Generator(seed), *arguments.values()
            )
        except (ArithmeticError, LookupError, ValueError, BalanceLabError):
            continue  # outside what the formula is for. In a model it would break the run.
        expected.append((arguments, ours))
        calls.append((seed, arguments))
    question = formula_question(lab.data.project, at, formula, types, calls)
    return _Trial(formula.address, question, expected, 1e-6)


def _sample(rng: random.Random, kind: type, number: int) -> Scalar:
    """Mostly small, as levels, indexes and shares are."""
    scale = (1, 3, 10, 100)[number % 4]
    if kind is bool:
        return rng.random() < 0.5
    return rng.randint(0, scale) if kind is int else round(rng.random() * scale, 3)


def _same(ours: Scalar, theirs: Scalar, precision: float) -> bool:
    if isinstance(ours, str) or isinstance(theirs, str) or type(ours) is type(theirs) is int:
        return ours == theirs
    both_nan = math.isnan(ours) and math.isnan(theirs)
    return both_nan or math.isclose(ours, theirs, rel_tol=precision, abs_tol=precision * 1e-3)
