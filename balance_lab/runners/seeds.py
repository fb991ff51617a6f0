"""How seeds are derived. Stored results depend on this, so it never changes.

Style, input, loadout and tuned values stay out of a run's seed, so that runs which differ only in
those meet the same luck. `gdscript/streams.gd` is the twin of `mix` and `name_key`.
"""

from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from balance_lab.formulas.runtime.machine import shift_in_zeros, wrap64
from balance_lab.jit import kernel

Phase: TypeAlias = Literal["search", "confirm", "signoff"]

# SplitMix64's constants, as signed integers.
_GOLDEN = wrap64(0x9E3779B97F4A7C15)
_FIRST = wrap64(0xBF58476D1CE4E5B9)
_SECOND = wrap64(0x94D049BB133111EB)


@kernel
def mix(seed: int, key: int) -> int:
    """Output number `key` of the SplitMix64 generator that starts at `seed`."""
    value = wrap64(seed + (key + 1) * _GOLDEN)
    value = wrap64((value ^ shift_in_zeros(value, 30)) * _FIRST)
    value = wrap64((value ^ shift_in_zeros(value, 27)) * _SECOND)
    return value ^ shift_in_zeros(value, 31)


def mix_many(seeds: int | NDArray[np.int64], keys: int | NDArray[np.int64]) -> NDArray[np.int64]:
    """`mix`, for arrays of seeds, of keys or of both."""
    value = np.atleast_1d(np.asarray(keys, np.int64)) + 1
    value = np.asarray(seeds, np.int64) + value * _GOLDEN
    for bits, factor in ((30, _FIRST), (27, _SECOND), (31, 1)):
        value = (value ^ (value.view(np.uint64) >> np.uint64(bits)).view(np.int64)) * factor
    return value


@lru_cache(maxsize=4096)
def name_key(name: str) -> int:
    """The 64-bit FNV-1a hash of a name's UTF-8 bytes."""
    key = wrap64(0xCBF29CE484222325)
    for byte in name.encode():
        key = wrap64((key ^ byte) * 0x100000001B3)
    return key


def stream_seed(run_seed: int, purpose: str) -> int:
    return mix(run_seed, name_key(purpose))


def run_seeds(
    seed: int, phase: Phase | Literal["train"], level: str, start: int, stop: int
) -> NDArray[np.int64]:
    """The seeds of a level's runs, from number `start` up to but not including `stop`."""
    level_seed = mix(mix(wrap64(seed), name_key(phase)), name_key(level))
    return mix_many(level_seed, np.arange(start, stop, dtype=np.int64))
