"""Puts a draft together: the guesses that were chosen, their alternatives, and what is in doubt."""

import math
import os
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from balance_lab.errors import BalanceLabError
from balance_lab.godot import locate_godot
from balance_lab.lab.monitor import Monitor
from balance_lab.plan.plan import Plan
from balance_lab.runners.engine.instruments import UNSEEDED
from balance_lab.runners.engine.script_text import code_of
from balance_lab.scaffold.drafting import starting, weighing
from balance_lab.scaffold.drafting.controls import Controls, find_controls
from balance_lab.scaffold.drafting.ends import Sign, find_signs
from balance_lab.scaffold.drafting.levels import Start, find_selectors
from balance_lab.scaffold.drafting.menus import Route, read_route
from balance_lab.scaffold.drafting.numbers import find_numbers
from balance_lab.scaffold.drafting.source import Script, Source
from balance_lab.scaffold.drafting.trial import PLAY_SECONDS, Report, Trial
from balance_lab.scaffold.drafting.weighing import Weighed
from balance_lab.scaffold.findings import Findings

SURVIVAL = 120  # seconds that stand in for a win, in a game that seems to have none
FIRST_VERDICT = 150  # real seconds that training is given, and as many for the table
SIZES = (20, 30, 50, 100, 200, 300, 500, 1000, 2000)  # that a budget of runs is rounded down to


@dataclass(frozen=True)
class Draft:
    """All that the bot's text is made from. In each list the first is the one that is used."""

    starts: Sequence[Start]
    controls: Controls
    wins: Sequence[Weighed]
    losses: Sequence[Weighed]
    progress: Sequence[tuple[str, str]]
    state: Mapping[str, str]
    seed_all: bool
    reports: Sequence[Report] = ()  # of the trial runs that were played to their end
    untried: str = ""  # why there are none
    failures: Sequence[str] = field(default_factory=list)  # of the trial runs that broke
    unplayed_levels: Sequence[str] = ()  # which the game seems to have, and the draft cannot start

    @property
    def start(self) -> Start:
        return self.starts[0]

    @property
    def survives(self) -> bool:
        """Whether lasting is all that there is to win."""
        return bool(self.losses) and not self.wins and not self.start.next_level

    @property
    def measures(self) -> list[tuple[str, str]]:
        """Of progress, each as a name and GDScript."""
        return [("time", f"run.time / {SURVIVAL}")] * self.survives + list(self.progress)

    def outcomes(self) -> list[tuple[str, float]]:
        """How each trial run would have ended under the draft, and when. "" is not at all."""
        found = []
        for row, report in enumerate(self.reports):
            won, lost = (side[0].times[row] if side else None for side in (self.wins, self.losses))
            if self.survives and report.seconds >= SURVIVAL:
                won = SURVIVAL
            if won is not None and (lost is None or won <= lost + 2):
                found.append(("won", won))
            else:
                found.append(("", report.seconds) if lost is None else ("lost", lost))
        return found

    def doubts(self) -> Iterator[str]:
        """Each says what to do about it."""
        ends = [end for end, _ in self.outcomes()]
        if self.untried:
            yield f"The draft has not been tried, as {self.untried}. Read a replay of it."
        if self.start.doubt:
            yield f"{self.start.doubt} Check setup()."
        if self.unplayed_levels:
            yield "The draft cannot choose among the game's levels. Do so in setup()."
        if self.survives:
            yield f"No win was found, so lasting {SURVIVAL} seconds counts as one. Write has_won()."
        for side, name, function in ((self.wins, "win", "won"), (self.losses, "loss", "lost")):
            check = f"Check has_{function}()."
            if not side and not (name == "win" and self.survives):
                yield f"No sign of a {name} was found. Write has_{function}()."
            elif side and side[0].flaw:
                yield f"The sign of a {name} may be a decoy: {side[0].flaw}. {check}"
            elif side and self.reports and not side[0].seen:
                yield f"No trial run saw a {name}, so its sign is only a guess. {check}"
        if self.losses and self.losses[0].seen and not self.losses[0].flaw:
            score = self.losses[0].sign.score
            if any(one.sign.score > score and not one.seen for one in self.losses):
                yield "A likelier sign of a loss never came with this one. Check has_lost()."
        if ends and not any(ends):
            yield "The draft never saw a run end. Find out why with `balance_lab replay --run 0`."
        elif stalled := sum(
            one.ending != "time" for one, end in zip(self.reports, ends, strict=True) if not end
        ):
            yield f"{stalled} of {len(ends)} trial runs stalled. A move or an end may be missing."
        if ends and not any(one.moves for one in self.reports):
            yield "The draft found nothing that a player can do. Add the moves to CONTROLS."
        if "hold" in self.controls:
            yield "The players steer without seeing where things are. Add what they see to state()."

    def settings(self) -> dict[str, int]:
        """Limits for the plan, so that the first verdict takes some minutes on this machine."""
        ends = self.outcomes()
        if not ends:
            return {"max_time": PLAY_SECONDS}
        costs = [
            one.real_seconds * min((time + (one.started or 0)) / one.seconds, 1)
            for one, (_, time) in zip(self.reports, ends, strict=True)
        ]
        runs = FIRST_VERDICT * (os.cpu_count() or 1) / max(statistics.mean(costs), 0.001)
        longest = max((time for end, time in ends if end), default=0)
        if longest and any(one.ending == "time" for one in self.reports):
            longest = PLAY_SECONDS
        cells = 4 * max(len(self.start.levels), 1)
        return {
            "max_time": max(300 * math.ceil(4 * longest / 300), PLAY_SECONDS),
            "training_runs": _size(runs),
            "runs": min(_size(runs / cells), 300),
        }


def _size(runs: float) -> int:
    return max((one for one in SIZES if one <= runs), default=SIZES[0])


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
    progress, state = weighing.progress_of(numbers, reports), weighing.state_of(numbers, reports)
    return replace(draft, wins=wins, losses=losses, progress=progress, state=state, reports=reports)
