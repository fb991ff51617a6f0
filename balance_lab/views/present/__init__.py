"""One presenter for each command: from its result to a `View`, with no markup."""

import pkgutil

from balance_lab.format import Fields
from balance_lab.views.blocks import View
from balance_lab.views.present import caveats, common

# Imported on use, since a study's documents bring the study, and `inspect` has to start quickly.
PRESENTERS = {
    command: f"{__name__}.{place}"
    for command, place in {
        "ablate": "ablate:ablate",
        "bruteforce": "fix:fix",
        "calibrate": "calibrate:calibrate",
        "career": "career:career",
        "compare": "compare:compare",
        "diff": "diff:diff",
        "disttest": "disttest:disttest",
        "drift": "drift:drift",
        "gate": "gate:gate",
        "gen-dungeon": "generated:gen_dungeon",
        "gen-level": "generated:gen_level",
        "init": "init:init",
        "inspect": "inspect:inspect",
        "matchups": "matchups:matchups",
        "mode": "simulate:mode",
        "params export": "files:params_export",
        "params import": "files:edits",
        "population": "population:population",
        "project check": "files:archive",
        "project pack": "files:archive",
        "project unpack": "files:archive",
        "query": "files:query",
        "recommend": "sweep:recommend",
        "replay": "replay:replay",
        "report": "files:report",
        "set": "files:edits",
        "simulate": "simulate:simulate",
        "sweep": "sweep:sweep",
        "tune": "fix:fix",
    }.items()
}


def present(result: Fields) -> View:
    """The command's own view, with what any result may hold: its origin and its caveats."""
    view: View = pkgutil.resolve_name(PRESENTERS[result["command"]])(result)
    view.provenance, view.what_if = common.provenance(result), common.what_if(result)
    caveats.add_unfinished(view, result)
    if view.section:
        caveats.add_defaults(view, result.get("defaults_used", []))
    caveats.add_notices(view, result.get("notices", []))
    return view
