"""The one metric of maps that takes two runs: how different their maps are."""

from dataclasses import replace

import numpy as np

from balance_lab.runners.base import Batch, Outcomes
from balance_lab.runners.maps import DIFFERENCE


def with_map_differences(batch: Batch, outcomes: Outcomes) -> Outcomes:
    """Each odd run gets its difference from the run before. No run is in two pairs, so the values
    are independent, as an interval needs them to be.
    """
    if not outcomes.maps or batch.runs is None:
        return outcomes
    column, runs, setups = np.full(len(batch), np.nan), batch.runs, batch.setup_of_row
    for row, maps in outcomes.maps.items():
        if runs[row] % 2 and (earlier := outcomes.maps.get(row - 1)):
            is_pair = runs[row - 1] == runs[row] - 1 and setups[row - 1] == setups[row]
            pairs = [
                two for two in zip(maps, earlier, strict=False) if two[0].tiles and two[1].tiles
            ]
            if is_pair and pairs:
                column[row] = np.mean([one.difference(other) for one, other in pairs])
    return replace(outcomes, metrics={**outcomes.metrics, DIFFERENCE: column})
