"""Every command, as `--help` lists them. All load at start-up, so each imports its study late."""

from balance_lab.cli.commands import (
    ablate,
    calibrate,
    career,
    diff,
    disttest,
    drift,
    gate,
    gen_dungeon,
    gen_level,
    init,
    inspect,
    matchups,
    mode,
    params,
    population,
    project,
    query,
    replay,
    report,
    set_values,
    simulate,
    tuning,
)
from balance_lab.cli.frame import Menu

COMMANDS: Menu = {
    "Set up and read": [
        init.init,
        inspect.inspect,
        set_values.set_values,
        params.export_params,
        params.import_params,
    ],
    "Play": [
        simulate.simulate,
        mode.mode,
        replay.replay,
        career.career,
        population.population,
        matchups.matchups,
        ablate.ablate,
        drift.drift,
        disttest.disttest,
    ],
    "Tune": [
        tuning.compare,
        tuning.sweep,
        tuning.recommend,
        tuning.bruteforce,
        tuning.tune,
        gen_level.gen_level,
        gen_dungeon.gen_dungeon,
    ],
    "Trust": [calibrate.calibrate, gate.gate, diff.diff],
    "Share": [report.report, query.query, project.pack, project.unpack, project.check],
}
