"""Random calls in the interpreter. They draw from one stream, unless the script seeds its own."""

from collections.abc import Sequence
from typing import Any

from balance_lab.formulas.interpreter.frame import Random
from balance_lab.formulas.runtime import rng
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.conversion import coerce
from balance_lab.formulas.runtime.library import GENERATOR_METHODS, GLOBAL_RANDOM
from balance_lab.formulas.runtime.values import INT, Array, Type, UnsupportedError


class RandomCalls:
    """The interpreter's random functions, and the generators that they draw from."""

    def __init__(self, stream: rng.HasState | None = None) -> None:
        self._stream = stream
        self._seeded: rng.Generator | None = None  # after the script's own `seed()`

    def _source(self, own: rng.Generator | None) -> rng.HasState:
        if source := own or self._stream:
            return source
        raise UnsupportedError(
            "it is random", hint="Call formula.seeded(N) for a formula that draws from a stream."
        )

    def call_global(self, name: str, arguments: Sequence[Any]) -> Any:
        if name in GLOBAL_RANDOM:
            return ops.apply(name, GLOBAL_RANDOM[name], arguments, self._source(self._seeded))
        self._seeded = rng.Generator(coerce(arguments[0], INT)) if arguments else None
        return None

    def call_method(self, receiver: Any, name: str, arguments: Sequence[Any]) -> Any:
        if isinstance(receiver, Random):
            return self._call_generator(receiver, name, arguments)
        if not isinstance(receiver, Array) or (name == "pick_random" and not receiver):
            raise UnsupportedError(f"{name}() needs an array with something in it")
        if name == "pick_random":
            return rng.pick_random(self._source(self._seeded), receiver.items)
        ops.check_writable(receiver)
        rng.shuffle(self._source(self._seeded), receiver.items)
        return None

    def _call_generator(self, generator: Random, name: str, arguments: Sequence[Any]) -> Any:
        if name in GENERATOR_METHODS:
            return ops.apply(name, GENERATOR_METHODS[name], arguments, self._source(generator.own))
        if name == "rand_weighted" and len(arguments) == 1:
            weights = coerce(ops.fully_known(arguments[0]), Type("PackedFloat32Array"))
            return rng.rand_weighted(self._source(generator.own), weights.items)
        if name not in ("set_seed", "randomize"):
            raise UnsupportedError(f"RandomNumberGenerator.{name} is not evaluated")
        generator.own = rng.Generator(coerce(arguments[0], INT)) if arguments else None
        return None
