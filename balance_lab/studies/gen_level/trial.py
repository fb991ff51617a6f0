"""A lab in which a proposed row can be played and tuned, with no file on disk changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.lab import Lab
from balance_lab.plan.plan import Choice, Plan
from balance_lab.plan.population import PopulationSettings
from balance_lab.sampling.sample import touched
from balance_lab.sampling.unfinished import refuse_broken
from balance_lab.studies.gen_level.proposal import Proposal
from balance_lab.studies.knobs.knob import at_ends
from balance_lab.studies.knobs.resolving import resolve_knobs
from balance_lab.studies.subjects import Selection, chosen_subjects
from balance_lab.studies.tune.confirmation import TOUCH_RUNS


def narrowed(lab: Lab, styles: Choice, inputs: Choice) -> Plan:
    """The plan of a trial. A fix is confirmed on all of a plan's cells, so it has only these."""
    cells, plan = lab.plan.cells(lab.data, None, styles, inputs), lab.plan
    matrix = replace(
        plan.matrix,
        styles=tuple(dict.fromkeys(cell.style for cell in cells)),
        inputs=tuple(dict.fromkeys(cell.input_model for cell in cells)),
    )
    # These name levels and files that a trial lacks, or judge more than the one row.
    return replace(plan, matrix=matrix, knobs={}, career=None, population=PopulationSettings())


def as_new_level(lab: Lab, plan: Plan, proposal: Proposal, project: Project) -> Lab:
    """The game with one more row. The level has its template's loadout and targets."""
    old, new = proposal.template, proposal.id
    loadouts = {
        name: replace(one, levels=(new,) if old in one.levels else ())
        for name, one in plan.loadouts.items()
    }
    rules = tuple(
        replace(rule, filters={**rule.filters, "level": (new,)})
        if "level" in rule.filters
        else rule
        for rule in plan.target_rules
        if old in rule.filters.get("level", [old])
    )
    matrix = replace(plan.matrix, levels=(new,))
    if lab.workspace.scheduler:
        lab.remark("a level that is not on disk is played on this machine, not the cluster")
    trial = lab.apart(replace(plan, loadouts=loadouts, target_rules=rules, matrix=matrix))
    trial.workspace.project, trial.workspace.scheduler = project, None
    return trial


def as_stand_in(lab: Lab, plan: Plan, proposal: Proposal, values: Mapping[str, Scalar]) -> Lab:
    """The game with the new row's values in the template, so wherever that is used."""
    in_template = {proposal.at(path): one for path, one in values.items()}
    return lab.apart(plan, asked_overrides={**lab.overrides, **in_template})


def levels_reached(trial: Lab, knobs: Sequence[str]) -> list[str]:
    """The levels where the knobs change some run.

    A level that never meets the row would confirm it whatever it held.
    """
    ends = at_ends(resolve_knobs(trial, knobs, []))
    cells, title = chosen_subjects(trial, None, Selection()), "Finding where it is played"
    if not (subjects := touched(trial, cells, [{}, *ends], "search", TOUCH_RUNS, title)):
        refuse_broken(
            trial, hint="The model or bot must be able to play a row that it has not met before."
        )
        raise BalanceLabError(
            "no run changes with the new row's knobs, so play could not confirm it",
            hint="Name a field that matters with --knob. A bot must load a level by its id.",
        )
    return list(dict.fromkeys(str(subject.level) for subject in subjects))
