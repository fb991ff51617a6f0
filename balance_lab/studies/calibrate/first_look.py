"""What a few runs can tell the user before the engine plays for hours. No verdict rests on them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from balance_lab.lab.lab import Lab
from balance_lab.notices import notice
from balance_lab.sampling.batching import Request, play_blocks
from balance_lab.sampling.first_runs import unreported
from balance_lab.stats.looks import CALIBRATION_LOOKS
from balance_lab.studies.calibrate.cells_file import WIN_RATE, CellsFile
from balance_lab.studies.calibrate.paired_runs import SIDES, PairedRuns

FIRST_RUNS = 10  # of each cell
UNPAIRED_SHARE = 0.1  # past it, a model that is right on average cannot pass at the first look


def take_first_look(lab: Lab, asked: CellsFile) -> None:
    requests = [Request(cell, lab.setup(cell), range(FIRST_RUNS)) for cell in asked.cells]
    pair = PairedRuns()  # of all the cells together
    with lab.monitor.task("Playing the first runs", 2 * FIRST_RUNS * len(requests)) as advance:
        for side in SIDES:
            on_side = replace(lab.preview(), asked_runner=side)
            blocks = play_blocks(on_side, lab.data, requests, "signoff", advance)
            pair.blocks[side] = [block.outcomes for block in blocks]
    both = np.flatnonzero(~np.isnan(pair.differences(WIN_RATE)))
    if not both.size:
        return
    for name in asked.tolerances:
        if name in pair.names("kernel") - pair.names("engine"):
            lab.notify(unreported("metric", name, pair.names("engine")))
    apart = {
        name: np.intersect1d(pair.differing(name), both).size
        for name in asked.tolerances
        if name in pair.names("kernel") & pair.names("engine")
    }
    name = max(apart, key=lambda name: apart[name])
    if apart[name] > UNPAIRED_SHARE * both.size:
        message = (
            f"the model and the bot do not play the same runs: {apart[name]} of the first "
            f"{both.size} differ in {'who wins' if name == WIN_RATE else name}. Unless the model "
            f"fails sooner, expect up to {CALIBRATION_LOOKS.sizes[-1]:,} runs a cell, not "
            f"{CALIBRATION_LOOKS.first}. To pair them, draw from the same streams in the same "
            "order; `replay --run 0` on each runner shows where they part."
        )
        lab.notify(notice("RUNS_NOT_PAIRED", message))


def warn_if_no_cell_is_close(lab: Lab, pairs: Sequence[PairedRuns], asked: CellsFile) -> None:
    """A cell that is always won, or always lost, agrees under a wrong model too."""
    wins = [pair.values("engine", WIN_RATE) for pair in pairs]
    if len(asked.tolerances) == 1 and not any(0 in won and 1 in won for won in wins):
        lab.notify(
            notice(
                "CELLS_TOO_CERTAIN",
                "every cell is always won or always lost, so a wrong model would pass too. "
                f"In {asked.name}, choose closer cells or add `metrics`.",
            )
        )
