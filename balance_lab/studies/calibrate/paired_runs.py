"""One cell's runs on both runners, seed for seed, and whether the two are equivalent."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from balance_lab.runners.base import Outcomes, Status
from balance_lab.stats.equivalence import Equivalence
from balance_lab.stats.interval import Interval
from balance_lab.stats.means import Moments, t_interval
from balance_lab.stats.paired_rates import tango
from balance_lab.studies.calibrate.cells_file import WIN_RATE

Side: TypeAlias = Literal["kernel", "engine"]
SIDES: tuple[Side, Side] = ("kernel", "engine")


class PairedRuns:
    def __init__(self) -> None:
        self.blocks: dict[Side, list[Outcomes]] = {side: [] for side in SIDES}

    def __len__(self) -> int:
        return sum(map(len, self.blocks["engine"]))

    def names(self, side: Side) -> set[str]:
        return {name for block in self.blocks[side] for name in _columns(block)}

    def values(self, side: Side, name: str) -> NDArray[np.float64]:
        """NaN where a run did not finish, or did not report it."""
        parts = [
            np.where(block.status == Status.FINISHED, _columns(block).get(name, np.nan), np.nan)
            for block in self.blocks[side]
        ]
        return np.concatenate(parts)

    def differences(self, name: str) -> NDArray[np.float64]:
        """For each run. Their mean is the model's mean minus the engine's.

        A metric may be reported by one side alone. To drop such runs would hide a model that, say,
        reaches the boss in other runs than the game does. So each side's mean is over its own
        runs, and a run's entry is its pull on the difference (the delta method). Where both sides
        report the same runs, that is the plain difference.
        """
        model, engine = (self.values(side, name) for side in SIDES)
        absent = np.isnan(model), np.isnan(engine)
        lone = min(np.count_nonzero(~one) for one in absent) < 2  # its spread is unknown
        if name == WIN_RATE or lone or np.array_equal(*absent):
            return model - engine
        either = ~(absent[0] & absent[1])

        def pulls(values: NDArray[np.float64]) -> NDArray[np.float64]:
            mean = float(np.nanmean(values))
            weight = np.count_nonzero(either) / np.count_nonzero(~np.isnan(values))
            return mean + weight * np.nan_to_num(values - mean)

        return np.where(either, pulls(model) - pulls(engine), np.nan)

    def differing(self, name: str) -> NDArray[np.intp]:
        """The runs that disagree by more than rounding, the furthest apart first."""
        model, engine = (self.values(side, name) for side in SIDES)
        runs = np.flatnonzero(~np.isclose(model, engine, rtol=1e-6, atol=1e-9, equal_nan=True))
        return runs[np.argsort(-np.abs(model - engine)[runs], kind="stable")]

    def interval(self, name: str, alpha: float) -> Interval:
        """Of the model's mean minus the engine's."""
        if name != WIN_RATE:
            differences = self.differences(name)
            return t_interval(Moments.of(differences[~np.isnan(differences)]), alpha)
        model, engine = (self.values(side, name) for side in SIDES)
        ahead, behind = int(np.sum(model > engine)), int(np.sum(model < engine))
        # A run that only one side finished could have gone either way, so it counts both ways.
        unsure = int(np.sum(np.isnan(model) != np.isnan(engine)))
        n = int(np.sum(~(np.isnan(model) & np.isnan(engine))))
        return Interval(
            tango(ahead, behind, n, alpha).estimate,
            tango(ahead, behind + unsure, n, alpha).low,
            tango(ahead + unsure, behind, n, alpha).high,
        )


def worst(verdicts: Iterable[Equivalence]) -> Equivalence:
    return max(verdicts, key=("PASS", "INCONCLUSIVE", "FAIL").index)


def _columns(outcomes: Outcomes) -> dict[str, NDArray[np.generic]]:
    own = {WIN_RATE: outcomes.won, "time": outcomes.time, "grade": outcomes.grade}
    return {**outcomes.metrics, **{name: one for name, one in own.items() if one is not None}}
