"""What each option is worth: the same runs with it, and with the players denied it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from balance_lab.errors import check_count
from balance_lab.format import listed, percent
from balance_lab.lab.adapting import adapting, suited
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.players_in_use import trained_on
from balance_lab.lab.training import BLOCK_RUNS
from balance_lab.learning.players import Option, Players
from balance_lab.notices import Notice, notice
from balance_lab.plan.cells import Cell, cell_key
from balance_lab.plan.choices import choice_cells
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import grow
from balance_lab.sampling.unfinished import unfinished_cells
from balance_lab.stats.looks import FixedLooks
from balance_lab.stats.paired_rates import tango
from balance_lab.stats.verdicts import judge
from balance_lab.studies.choices.census import Census, Count, even, turns
from balance_lab.studies.choices.confirming import MUCH, NOTHING, Confirmation, Measured, matters
from balance_lab.studies.choices.documents import (
    ChoicesResult,
    DecisionWorth,
    OptionFlag,
    OptionWorth,
    Push,
)
from balance_lab.studies.choices.targets import worth_targets
from balance_lab.studies.choices.trial import ban, loss, option_label
from balance_lab.studies.choices.universe import learned_options, missing_rows

FIRST_LOOK = {"kernel": 2000, "engine": 500}
LOOKS = 4
SCREENING_RUNS = {"kernel": 200_000, "engine": 4000}  # for all the options together
MAX_RUNS = 100_000
MAX_SCREENED = 300


@study
@adapting
def choices(
    lab: Lab,
    *,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
) -> ChoicesResult:
    """Measure what each option of `run.choose` is worth, and whether each decision matters.

    `runs` is the pairs that screen each option, and the first of a confirmation's four looks.
    """
    if runs is not None:
        check_count("runs", runs, MAX_RUNS)
    cells = choice_cells(lab.plan, lab.data, levels, styles, inputs, loadouts)
    saved = lab.players
    lab = suited(lab, lab.data, cells)
    census = _count(lab, cells, runs)
    targets = worth_targets(lab, census.options)
    # Only the counted runs are saved: the others would pass for more runs of the same players.
    screening, confirming = (replace(lab, alpha=a, observer=None) for a in lab.alpha.split(1, 1))
    looks = FixedLooks(even(runs or FIRST_LOOK[lab.runner_name], cells), LOOKS)
    found = Confirmation(confirming, cells, census, _screen(screening, cells, census), looks)
    options = [
        _option(one, count, found, targets.get(one)) for one, count in census.options.items()
    ]
    options.sort(key=lambda one: (one["worth"] is None, -(one["worth"] or 0), -one["picked"]))
    options += _not_offered(lab, census, saved)
    win_rate = census.wins.total() / census.finished.total() if census.finished else None
    # Cell by cell: one that is always won and one that is never won are no close game together.
    rates = census.win_rates
    is_certain = bool(rates) and not any(NOTHING <= rate <= 1 - NOTHING for rate in rates)
    lab.notify(*_too_certain(rates) if is_certain else (), *_outplayed(found))
    header = lab.play_header("choices")
    header["trained_players"]["adapted"] = lab.players is not saved  # to the game, not to a ban
    # Players that never win, or never learned a decision, cannot show that it does not matter.
    is_hopeless = not rates or (is_certain and min(rates) < NOTHING)
    able = lab.players.each if lab.players and not is_hopeless else [{}]
    # Nor can those that do worse than they could.
    changes = [*found.worths.items(), *found.pushes.items()]
    misplayed = {decision for (decision, _), one in changes if _gains(one)}
    result: ChoicesResult = {
        **header,  # type: ignore[typeddict-item]
        "cells": list(map(cell_key, cells)),
        "counted_runs": census.runs,
        "win_rate": win_rate,
        "options": options,
        "decisions": [
            _decision(name, census, one, name not in misplayed and all(name in own for own in able))
            for name, one in found.decisions.items()
        ],
        "unfinished": unfinished_cells(lab),
        "defaults_used": defaults_used(lab),
    }
    if needed := _runs_needed(found):
        result["runs_needed"] = needed
    return result


def _runs_needed(found: Confirmation) -> int | None:
    """An interval narrows with the root of its runs. None where no open one is too wide."""
    needs = [
        n * ((worth.high - worth.low) / MUCH) ** 2
        for option, (worth, n) in found.worths.items()
        if found.is_open(option)
        and worth.high - worth.low > MUCH
        and finite(worth.estimate) is not None
    ]
    return min(100 * math.ceil(max(needs) / 100), MAX_RUNS) if needs else None


def _count(lab: Lab, cells: Sequence[Cell], runs: int | None) -> Census:
    """Its first runs show how many the screening can afford."""
    census, runner = Census(), lab.runner_name
    with lab.monitor.task("Counting picks") as advance:
        first = even(runs or BLOCK_RUNS, cells)
        census.play(lab, lab.data, turns(lab, cells, "search", range(first)), advance)
        census.require_choices(lab)
        if runs is None:
            again = sum(len(census.reached(one, by_ban=True)) for one in census.options)
            affordable = int(SCREENING_RUNS[runner] / (2 + again / first))
            size = even(min(affordable, 2 * FIRST_LOOK[runner]), cells)
            if size > first:
                census.play(lab, lab.data, turns(lab, cells, "search", range(first, size)), advance)
    return census


def _screen(lab: Lab, cells: Sequence[Cell], census: Census) -> dict[Option, Measured]:
    """Bans one option at a time from the counted runs. The players do not adapt."""
    counts = census.options
    # A ban cannot take away the only option of a choice, so it would find no worth in one.
    contested = (option for option, count in counts.items() if count.contested)
    most = sorted(contested, key=lambda one: (-counts[one].taken, -counts[one].offered))
    trials = {option: ban(cells, option) for option in most[:MAX_SCREENED]}
    sample = Sample(lab, trials.values(), "search")
    grow(sample, dict.fromkeys(trials.values(), census.runs), "Banning each option")
    return {
        option: Measured(loss(sample.tallies[trial], lab.alpha.total / len(trials)), census.runs)
        for option, trial in trials.items()
    }


def _option(
    option: Option, count: Count, found: Confirmation, target: Target | None
) -> OptionWorth:
    worth = found.worths.get(option)
    value, low, high = map(finite, worth.interval) if worth else (None, None, None)
    claims: dict[OptionFlag, bool | None] = {
        "MUST_PICK": found.is_must_pick(option),
        "NEVER_WORTH_IT": found.is_never_worth_it(option),
    }
    row = OptionWorth(
        decision=option[0],
        name=option[1],
        offered=count.offered,
        picked=count.picked,
        pick_rate=count.pick_rate,
        n=worth.n if worth else 0,
        worth=value,
        worth_ci_low=low,
        worth_ci_high=high,
        adapted=option in found.adapted,
        flags=[flag for flag, holds in claims.items() if holds],
        unproven=[flag for flag, holds in claims.items() if holds is None],
    )
    if found.is_open(option):
        row["undecided"] = True
    if pushed := found.pushes.get(option):
        cost = pushed.interval
        row["pushed"] = Push(
            always=option in found.strong,
            n=pushed.n,
            cost=finite(cost.estimate),
            cost_ci_low=cost.low,
            cost_ci_high=cost.high,
        )
    if target and worth:
        verdict = judge(worth.interval, target.band, "signoff", worth.n)
        row["max_worth"] = target.band[1]
        row["verdict"] = verdict if verdict == "OK" or row["adapted"] else "INCONCLUSIVE"
    return row


def _not_offered(lab: Lab, census: Census, saved: Players | None) -> Iterator[OptionWorth]:
    """One that another decision has, or that players met in this very game, can be offered."""
    learned = learned_options(saved)
    is_same_game = saved and trained_on(lab, saved, lab.data)
    met = {name for _, name in (*census.options, *(learned if is_same_game else ()))}
    gone = {one for one in learned if one[0] in census.choices} - census.options.keys()
    # A ban would have changed none of the counted runs.
    worth = tango(0, 0, census.runs, lab.alpha.total)
    for decision, name in sorted({*gone, *missing_rows(lab.data, census.options)}):
        yield OptionWorth(
            decision=decision,
            name=name,
            offered=0,
            picked=0,
            pick_rate=None,
            n=census.runs,
            worth=worth.estimate,
            worth_ci_low=worth.low,
            worth_ci_high=worth.high,
            adapted=False,
            flags=[] if name in met else ["NEVER_OFFERED"],
            unproven=["NEVER_OFFERED"] if name in met else [],
        )


def _too_certain(rates: Sequence[float]) -> Iterator[Notice]:
    shares = " or ".join(dict.fromkeys(map(percent, (min(rates), max(rates)))))
    yield notice(
        "CELLS_TOO_CERTAIN",
        f"the players win {shares} of each cell's runs, which leaves an option little "
        "room to show its worth. Choose a closer cell, with --level or --style.",
    )


def _gains(change: Measured) -> bool:
    return change.interval.high < 0 and change.interval.estimate < -NOTHING


def _outplayed(found: Confirmation) -> Iterator[Notice]:
    ways = {f"never taking {option_label(one)}": own for one, own in found.worths.items()}
    ways |= {f"favouring {option_label(one)}": own for one, own in found.pushes.items()}
    ways |= {f"choosing {name} at random": own for name, own in found.decisions.items()}
    if better := [way for way, change in ways.items() if _gains(change)]:
        yield notice(
            "PLAYERS_OUTPLAYED",
            f"the players win more by {listed(better)}, so a worth may be far from that to a "
            "good player. Unless their style's blunders are why, run `balance_lab train --resume`.",
        )


def _decision(name: str, census: Census, worth: Measured, is_learned: bool) -> DecisionWorth:
    verdict = matters(worth.interval)
    return DecisionWorth(
        decision=name,
        choices=census.choices[name],
        sampled=name in census.sampled,
        n=worth.n,
        worth=finite(worth.interval.estimate),
        worth_ci_low=worth.interval.low,
        worth_ci_high=worth.interval.high,
        matters=verdict if is_learned else verdict or None,
    )
