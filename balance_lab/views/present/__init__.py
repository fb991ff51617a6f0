"""One presenter for each command: from its result to a `View`, with no markup."""

import pkgutil

from balance_lab.format import Fields
from balance_lab.views.blocks import View
from balance_lab.views.present import caveats, common

# Each of these has a module, and a function in it, of its own name.
_ALONE = (
    *("ablate", "calibrate", "career", "compare", "diff", "disttest", "drift", "gate", "init"),
    *("inspect", "matchups", "population", "replay", "simulate", "sweep", "train", "curve"),
    *("choices", "profile"),
)
_PLACES = {name: f"{name}:{name}" for name in _ALONE} | {
    **dict.fromkeys(("bruteforce", "tune"), "fix:fix"),
    **dict.fromkeys(("params import", "set"), "files:edits"),
    **dict.fromkeys(("project check", "project pack", "project unpack"), "files:archive"),
    "gen-dungeon": "generated:gen_dungeon",
    "gen-level": "generated:gen_level",
    "history diff": "history:diff",
    "history list": "history:entries",
    "history save": "history:saved",
    "gen-map": "gen_map:gen_map",
    "mode": "simulate:mode",
    "params export": "files:params_export",
    "query": "files:query",
    "recommend": "sweep:recommend",
    "report": "files:report",
}
# Imported on use, since a study's documents bring the study, and `inspect` has to start quickly.
PRESENTERS = {command: f"{__name__}.{place}" for command, place in _PLACES.items()}


def present(result: Fields) -> View:
    """The command's own view, with what any result may hold: its origin and its caveats."""
    view: View = pkgutil.resolve_name(PRESENTERS[result["command"]])(result)
    view.provenance, view.what_if = common.provenance(result), common.what_if(result)
    view.strategy = common.strategy(result)
    caveats.add_unfinished(view, result)
    if view.section:
        caveats.add_defaults(view, result.get("defaults_used", []))
    caveats.add_override_notes(view, result.get("override_notes", {}))
    caveats.add_notices(view, result.get("notices", []))
    return view
