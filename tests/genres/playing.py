import dataclasses

from balance_lab.runners.base import Batch
from balance_lab.runners.seeds import run_seeds


def play(lab, level, style, runs, *, runner=None, inputs=(), player=(), columns=(), what_if=()):
    """The outcomes of one cell, with some of its inputs, figures or game values replaced."""
    setup = lab.setup(lab.plan.cells(lab.data, level, style)[0])
    setup = dataclasses.replace(
        setup, inputs={**setup.inputs, **dict(inputs)}, player={**setup.player, **dict(player)}
    )
    batch = Batch.of([(setup, run_seeds(lab.seed, "signoff", setup.level, 0, runs))])
    batch = dataclasses.replace(batch, columns=dict(columns))
    data = lab.what_if(dict(what_if)) if what_if else lab.data
    return lab.workspace.runner(runner or lab.runner_name).play(data, batch)
