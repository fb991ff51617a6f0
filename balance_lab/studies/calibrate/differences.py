"""The model's runs minus the engine's, seed for seed. The model is the baseline of each pair."""

import numpy as np
from numpy.typing import NDArray

from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.pairing import LOST, UNFINISHED, WON, PairedRuns
from balance_lab.stats.interval import Interval
from balance_lab.stats.means import Moments, if_enough, t_interval
from balance_lab.stats.paired_rates import tango


def differences(pair: PairedRuns, name: str) -> NDArray[np.float64]:
    """For each run. Their mean is the model's mean minus the engine's.

    A metric may be reported by one side alone. To drop such runs would hide a model that, say,
    reaches the boss in other runs than the game does. So each side's mean is over its own
    runs, and a run's entry is its pull on the difference (the delta method). Where both sides
    report the same runs, that is the plain difference.
    """
    model, engine = pair.values(name)
    absent = np.isnan(model), np.isnan(engine)
    lone = min(np.count_nonzero(~one) for one in absent) < 2  # its spread is unknown
    if name == WIN_RATE or lone or np.array_equal(*absent):
        return np.asarray(model - engine)
    either = ~(absent[0] & absent[1])

    def pulls(values: NDArray[np.float64]) -> NDArray[np.float64]:
        mean = float(np.nanmean(values))
        weight = np.count_nonzero(either) / np.count_nonzero(~np.isnan(values))
        return mean + weight * np.nan_to_num(values - mean)

    return np.where(either, pulls(model) - pulls(engine), np.nan)


def differing(pair: PairedRuns, name: str) -> NDArray[np.intp]:
    """The runs that disagree by more than rounding, the furthest apart first."""
    model, engine = pair.values(name)
    runs = np.flatnonzero(~np.isclose(model, engine, rtol=1e-6, atol=1e-9, equal_nan=True))
    return runs[np.argsort(-np.abs(model - engine)[runs], kind="stable")]


def difference_interval(pair: PairedRuns, name: str, alpha: float) -> Interval:
    if name != WIN_RATE:
        found = differences(pair, name)
        sample = Moments.of(found[~np.isnan(found)])
        return if_enough(t_interval(sample, alpha), sample.n)
    ended = pair.endings.tolist()
    ahead, behind, neither = ended[WON][LOST], ended[LOST][WON], ended[UNFINISHED][UNFINISHED]
    # Two unfinished runs agree. One alone is a fault of the model in no known direction.
    n = pair.n - neither
    unsure = n - (pair.n - pair.unfinished_pairs)
    return Interval(
        tango(ahead, behind, n, alpha).estimate,
        tango(ahead, behind + unsure, n, alpha).low,
        tango(ahead + unsure, behind, n, alpha).high,
    )
