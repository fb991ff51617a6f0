"""Calls one random function over and over in the interpreter, on an object that keeps its state."""

from collections.abc import Iterator, Sequence
from typing import Any

from balance_lab.formulas.analysis.static_types import Scope
from balance_lab.formulas.interpreter.frame import GENERATOR, Random
from balance_lab.formulas.interpreter.objects import instantiate
from balance_lab.formulas.interpreter.random_calls import RandomCalls
from balance_lab.formulas.interpreter.script import Function, Instance, ScriptClass
from balance_lab.formulas.interpreter.statements import Interpreter
from balance_lab.formulas.runtime.rng import Generator
from balance_lab.formulas.runtime.values import UnsupportedError

STREAM = Random()  # as an argument, the generator that the calls draw from


def takes_generator(function: Function, position: int) -> bool:
    return Scope(function.owner).declared(function.parameters[position]).class_name == GENERATOR


def roll(
    script: ScriptClass,
    function: Function,
    owner: Instance | None,
    arguments: Sequence[Any],
    seed: int,
) -> Iterator[Any]:
    """Results without end. It changes `owner`, as the game would."""
    if owner is None and not function.is_static:
        owner = instantiate(script)
    random_calls = RandomCalls(Generator(seed))

    def call(called: Function, passed: Sequence[Any]) -> Any:
        run = Interpreter(owner, strict=True, random_calls=random_calls, own_class=script)
        return run.call(called, owner, passed)

    if owner is not None:
        for name, member in script.members.items():
            if "onready" in member.annotations:
                raise UnsupportedError(f"'{name}' is set by @onready, in the scene tree")
        for name in ("_enter_tree", "_ready"):
            if callback := script.function(name):
                call(callback, ())
    while True:
        yield call(function, arguments)
