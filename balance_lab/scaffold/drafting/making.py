"""Makes a draft: reads the game, and then tries what it read."""

import math
from contextlib import closing
from dataclasses import replace

from balance_lab.errors import BalanceLabError
from balance_lab.godot import locate_godot
from balance_lab.lab.monitor import Monitor
from balance_lab.plan.plan import Plan
from balance_lab.runners.engine.instruments import UNSEEDED
from balance_lab.runners.engine.script_text import code_of
from balance_lab.scaffold.drafting import starting, weighing
from balance_lab.scaffold.drafting.controls import find_controls
from balance_lab.scaffold.drafting.draft import Draft
from balance_lab.scaffold.drafting.ends import Sign, find_signs
from balance_lab.scaffold.drafting.levels import find_selectors
from balance_lab.scaffold.drafting.menus import Route, read_route
from balance_lab.scaffold.drafting.numbers import find_numbers
from balance_lab.scaffold.drafting.source import Script, Source
from balance_lab.scaffold.drafting.trial import Trial
from balance_lab.scaffold.findings import Findings


def draft_bot(
    found: Findings, plan: Plan, tries: bool, godot: str | None, monitor: Monitor
) -> Draft | None:
    """None where there is no main scene, or no GDScript, to go by."""
    source = Source(found.project, found.survey.aside)
    if found.main_scene not in source.scenes or not source.scripts:
        return None
    route = read_route(source, found.main_scene)
    selectors = find_selectors(source, found.levels)
    central = _central(source, route)
    signs, numbers = find_signs(source, central), find_numbers(source, central)
    draft = Draft(
        starting.read_starts(source, route, selectors, found.levels),
        find_controls(source, starting.with_scene(source, route)),
        *weighing.weigh(signs, []),
        weighing.progress_of(numbers, []),
        weighing.state_of(numbers, []),
        any(UNSEEDED.search(code_of(one.text.encode())) for one in source.scripts.values()),
    )
    if not tries:
        draft = replace(draft, untried="trial runs were turned off")
    elif not locate_godot(godot):
        draft = replace(draft, untried="Godot was not found")
    else:
        try:
            with closing(Trial(source, plan, signs, draft.seed_all, godot, monitor)) as trial:
                names = list(selectors[0].values if selectors else found.levels.places)
                route = starting.walk_menus(source, trial, found.main_scene, names)
                starts = starting.tried_starts(source, trial, route, selectors, found.levels)
                draft = _tried(source, trial, replace(draft, starts=starts), route, signs)
        except BalanceLabError as error:
            draft = replace(draft, untried="Godot could not play the game", failures=[str(error)])
    has_levels = found.levels.catalog not in ("battles", "encounters", "tiers", "milestones")
    if has_levels and not draft.start.levels:
        draft = replace(draft, unplayed_levels=list(found.levels.places))
    return draft


def _central(source: Source, route: Route) -> list[Script]:
    played = source.script_of(starting.with_scene(source, route).scene)
    return [*source.autoloads.values(), *filter(None, [played])]


def _tried(source: Source, trial: Trial, draft: Draft, route: Route, signs: list[Sign]) -> Draft:
    numbers = find_numbers(source, _central(source, route))
    controls = find_controls(source, starting.with_scene(source, route))
    if draft.start.next_level:
        signs = [*signs, Sign("won", draft.start.next_level, 4, "the next level has begun")]
    best_loss = max((one.score for one in signs if one.side != "won"), default=0)
    # After a win in a game with no levels, the scout plays on, to learn whether it was the end.
    final = {
        one: one.score >= (4 if draft.start.levels else math.inf)
        if one.side == "won"
        else one.score >= best_loss
        for one in signs
    }
    owners = [one.owner for one in signs] + [one.owner for one in numbers]
    played = trial.play(draft.start, controls, final, weighing.readings(numbers), owners)
    reports = [one for one in played if one.started is not None]
    failures = [
        f"{one.failure.message} ({one.failure.file}:{one.failure.line})"
        if one.failure.line
        else one.failure.message
        for one in played
        if one.failure
    ]
    draft = replace(draft, controls=controls, failures=failures)
    if not reports:
        return replace(
            draft,
            untried="no trial run got past its start" if not failures else "every trial run broke",
        )
    wins, losses = weighing.weigh(signs, reports)
    onward = next((one for one in wins if one.sign.test == draft.start.next_level), None)
    draft = replace(draft, onward=onward)
    wins = [one for one in wins if one is not onward]
    progress, state = weighing.progress_of(numbers, reports), weighing.state_of(numbers, reports)
    return replace(draft, wins=wins, losses=losses, progress=progress, state=state, reports=reports)
