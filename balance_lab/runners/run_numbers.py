"""From a run's seed back to its number. Each step of the mix can be undone."""

import numpy as np
from numpy.typing import NDArray

from balance_lab.formulas.runtime.machine import wrap64
from balance_lab.runners.seeds import _FIRST, _GOLDEN, _SECOND, Phase, mix, name_key

# A seed made some other way gives a number under this once in 2^32 times.
_MAX_RUN = 2**32


def run_numbers(seed: int, phase: Phase, level: str, seeds: NDArray[np.int64]) -> NDArray[np.int64]:
    """The inverse of `run_seeds`, with -1 for a seed that it does not make."""
    value = seeds
    for bits, factor in ((31, _SECOND), (27, _FIRST), (30, 1)):
        plain = value.view(np.uint64)
        plain = plain ^ (plain >> np.uint64(bits)) ^ (plain >> np.uint64(2 * bits))
        value = plain.view(np.int64) * _inverse(factor)
    level_seed = mix(mix(wrap64(seed), name_key(phase)), name_key(level))
    numbers = (value - level_seed) * _inverse(_GOLDEN) - 1
    return np.where((numbers >= 0) & (numbers < _MAX_RUN), numbers, -1)


def _inverse(factor: int) -> int:
    return wrap64(pow(factor, -1, 2**64))
