"""What a few runs can tell the user before the engine plays for hours. No verdict rests on them."""

from collections.abc import Sequence

import numpy as np

from balance_lab.gamedata.extraction import Place
from balance_lab.lab.lab import Lab
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.first_runs import unreported
from balance_lab.sampling.judging import reported_metrics, require_reported
from balance_lab.sampling.pairing import PairedSample
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import grow
from balance_lab.stats.looks import FixedLooks
from balance_lab.studies.calibrate.cells_file import CellsFile
from balance_lab.studies.calibrate.differences import differences, differing

LOOKS = FixedLooks(200)
FIRST_RUNS = 10  # of each cell
UNPAIRED_SHARE = 0.1  # past it, a model that is right on average cannot pass at the first look


def take_first_look(
    model: Lab, engine: Lab, cells: Sequence[CellSubject], asked: CellsFile
) -> None:
    both = PairedSample(
        Sample(model.preview(), cells), Sample(engine.preview(), cells), keeps_all=True
    )
    grow(both, dict.fromkeys(cells, FIRST_RUNS), "Playing the first runs")
    both.baseline.play_to(dict.fromkeys(cells, LOOKS.first))
    check_metrics(both.baseline, asked)
    finished = {pair: ~np.isnan(differences(pair, WIN_RATE)) for pair in both.pairs.values()}
    if not (count := sum(int(rows.sum()) for rows in finished.values())):
        return
    of_bot = reported_metrics(both.variant.tallies.values())
    for name in sorted(asked.tolerances.keys() - of_bot):
        engine.remark(unreported("metric", name, of_bot))
    apart = {
        name: sum(int(rows[differing(pair, name)].sum()) for pair, rows in finished.items())
        for name in asked.tolerances
        if name in of_bot
    }
    name = max(apart, key=lambda name: apart[name])
    if apart[name] > UNPAIRED_SHARE * count:
        engine.remark(
            f"the model and the bot do not play the same runs: {apart[name]} of the first "
            f"{count} differ in {'who wins' if name == WIN_RATE else name}. Unless the model "
            f"fails sooner, expect up to {LOOKS.sizes[-1]:,} runs a cell, not {LOOKS.first}. "
            "To pair them, draw from the same streams in the same order; `replay --run 0` on each "
            "runner shows where they part."
        )


def check_metrics(sample: Sample[CellSubject], asked: CellsFile) -> None:
    tallies = sample.tallies.values()
    if any(one.finished for one in tallies) and not any(one.broken for one in tallies):
        who = "of the model" if sample.lab.runner_name == "kernel" else "of the bot"
        known, place = reported_metrics(tallies), Place(asked.name, None)
        for name in asked.tolerances:
            require_reported("metric", name, known, place, who)
