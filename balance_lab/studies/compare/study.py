"""`compare`: two versions of a game on the same seeds."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import NotRequired, cast

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import in_json
from balance_lab.lab.adapting import adapted, adapting
from balance_lab.lab.documents import PlayHeader, ValueChange, value_changes
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.cell_subject import cells_of
from balance_lab.sampling.documents import (
    NO_BAND,
    GroupKey,
    MeasureKey,
    Reading,
    mean_of,
    measure_key,
    with_untargeted,
)
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.pairing import Gap, PairedRuns, PairedSample, lopsided_notices
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import plays_on, rules_for, sample_until_decided
from balance_lab.sampling.subject import Subject
from balance_lab.sampling.tally import GRADE, TIME
from balance_lab.sampling.unfinished import Trouble, troubles
from balance_lab.stats.holm import holm
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.means import MIN_SEQUENTIAL_RUNS
from balance_lab.stats.sequential import sequence_p_value
from balance_lab.stats.verdicts import Rule, alpha_at
from balance_lab.studies.compare.revision import lab_at
from balance_lab.studies.subjects import Names, Selection, chosen_subjects


class Difference(MeasureKey):
    """One measure, after minus before. `pairs` counts the seeds on which both reported it.

    A rate's interval and test count unfinished runs both ways. Where one game has clearly more of
    them, `difference` is null. `p_value` has Holm's correction: over the measures with targets, or
    over all for the others.
    `effect_size` is Cohen's h for a rate, and otherwise the difference over the spread of runs.
    """

    before: Reading
    after: Reading
    pairs: int
    difference: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    effect_size: float | None
    p_value: float
    significant: bool


class ComparedCell(GroupKey):
    """One subject in both games."""

    verdict_before: Verdict | None
    verdict_after: Verdict | None
    runs_changed: int  # those whose outcome differs in any way
    unfinished_before: NotRequired[int]
    unfinished_after: NotRequired[int]
    measures: list[Difference]


class VerdictChange(GroupKey):
    """A subject whose verdict changed."""

    before: Verdict | None
    after: Verdict | None
    significant: bool  # a hard target's measure moved by more than noise


class CompareResult(PlayHeader):
    """Two games compared. `game_data_hash` is that of the game after."""

    before: str  # "today", or a git revision
    after: str
    before_hash: str
    runs: int
    verdict_rule: Rule
    changes: list[ValueChange]
    cells: list[ComparedCell]
    verdict_changes: list[VerdictChange]
    only_before: list[str]  # the labels of cells that one game lacks
    only_after: list[str]
    unfinished: list[Trouble]


@study
@adapting
def compare(
    lab: Lab,
    revision: str | None = None,
    *,
    on: Names = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
    rule: str | None = None,
    precision: float | None = None,
) -> CompareResult:
    """The game with the lab's overrides, against the one on disk or at a git `revision`."""
    if revision is None and not lab.overrides:
        raise BalanceLabError(
            "there is nothing to compare today's game with",
            hint="Give --set ADDRESS=VALUE, or a git revision such as HEAD.",
        )
    lab, chosen = lab.judging(rule, precision), Selection(levels, styles, inputs, loadouts)
    subjects = olds = chosen_subjects(lab, on, chosen, has_knobs=False)
    today = lab.scoped()
    with ExitStack() as cleanup:
        past = replace(lab.scoped(), asked_overrides={})
        if revision is not None:
            past = cleanup.enter_context(lab_at(lab.scoped(), revision))
            cleanup.enter_context(_blaming(revision))
            olds = chosen_subjects(past, on, chosen)
        rules, verdict_rule = rules_for(lab, (one for one in subjects if one in olds), runs)
        if not rules:
            raise BalanceLabError("the two games have no cell in common")
        # Both sides train on for as long, so that more practice is not taken for the change.
        focus, players = cells_of(rules), lab.players
        past, today = (
            adapted(replace(side, asked_players=players), side.data, focus)
            for side in (past, today)
        )
        before, after = Sample(past, [one for one in olds if one in rules]), Sample(today, rules)
        both = PairedSample(before, after)
        sample_until_decided(both, rules, partial(_undecided, both), "Playing both")
        changes = _changes(past.data, lab.data)
    after.check_metrics()
    after.tell_of_doubts_about_players()
    sizes = after.sizes
    cells = [_cell(subject, both, verdict_rule) for subject in sizes]
    _correct([measure for cell in cells for measure in cell["measures"]])
    for side in (past, today):
        side.tell_of_alike_runs()
    unfinished = troubles(today if revision else lab)
    for trouble in troubles(past) if revision else ():
        trouble.pop("replay", None)  # it would play today's game
        unfinished.append({**trouble, "label": f"{trouble['label']} at {revision}"})
    return {
        **lab.play_header("compare"),
        "before": revision or "today",
        "after": "the what-if" if lab.overrides else "today",
        "before_hash": past.data.hash,
        "runs": max(sizes.values()),
        "verdict_rule": verdict_rule,
        "changes": changes,
        "cells": cells,
        "verdict_changes": [
            {
                **subject.fields,
                "before": cell["verdict_before"],
                "after": cell["verdict_after"],
                "significant": any(m["significant"] for m in cell["measures"] if m.get("hard")),
            }
            for subject, cell in zip(sizes, cells, strict=True)
            if cell["verdict_before"] != cell["verdict_after"]
        ],
        "only_before": [subject.label for subject in olds if subject not in sizes],
        "only_after": [subject.label for subject in subjects if subject not in sizes],
        "unfinished": unfinished,
    }


@contextmanager
def _blaming(revision: str) -> Iterator[None]:
    try:
        yield
    except BalanceLabError as error:
        error.message = f"comparing with {revision}: {error.message}"
        raise


def _changes(old: GameData, new: GameData) -> list[ValueChange]:
    """Among the values that the plan reads, and those of the what-if."""
    olds, news = ({one.address: in_json(one.value) for one in data.values()} for data in (old, new))
    for edit in new.project.edits:
        olds.setdefault(edit.address, in_json(edit.old))
        news.setdefault(edit.address, in_json(edit.new))
    return [change for change, _ in value_changes(olds, news, new)]


def _undecided(both: PairedSample[Subject], played: Sequence[Subject]) -> Iterator[Subject]:
    """Those with an open verdict. "No change" rests on the usual runs, unless none differed."""
    tests = sum(len(one.targets) for one in both.pairs)
    olds = {one: one for one in both.baseline.sizes}  # another revision's have other targets
    for one in played if both.lab.is_sequential else ():
        paired = both.pairs[one]
        enough = one.replicates if paired.changed else min(one.replicates, MIN_SEQUENTIAL_RUNS)
        gaps = (_gap(paired, target, "sequential") for target in one.targets)
        if (
            plays_on(both.baseline, olds[one], ALPHA)
            or plays_on(both.variant, one, ALPHA)
            or (paired.n < enough and any(gap.p_value * tests > ALPHA for gap in gaps))
        ):
            yield one


def _gap(paired: PairedRuns, measure: Target, rule: Rule) -> Gap:
    gap = paired.gap(measure, alpha_at(paired.n, rule))
    if rule == "sequential":
        return gap._replace(p_value=sequence_p_value(gap.p_value, paired.n))
    return gap


def _cell(subject: Subject, both: PairedSample[Subject], rule: Rule) -> ComparedCell:
    before, after, paired = both.baseline, both.variant, both.pairs[subject]
    both.lab.notify(*lopsided_notices(subject, paired, "{} did not finish before and {} after"))
    measures = []
    for measure in _measures(subject, before, after):
        gap = _gap(paired, measure, rule)
        difference, low, high = map(finite, gap.interval)
        found = {
            **measure_key(measure),
            "before": before.reading(subject, measure, rule),
            "after": after.reading(subject, measure, rule),
            "pairs": gap.pairs,
            "difference": difference,
            "diff_ci_low": low,
            "diff_ci_high": high,
            "effect_size": finite(gap.effect_size),
            "p_value": gap.p_value,
            "significant": False,
        }
        measures.append(cast(Difference, found))
    return {
        **subject.fields,
        "verdict_before": before.verdict(subject, rule),
        "verdict_after": after.verdict(subject, rule),
        "runs_changed": paired.changed,
        "unfinished_before": paired.unfinished[0],
        "unfinished_after": paired.unfinished[1],
        "measures": measures,
    }


def _measures(subject: Subject, before: Sample[Subject], after: Sample[Subject]) -> list[Target]:
    """The targets, then everything else that either game reports."""
    tallies = [before.tallies[subject], after.tallies[subject]]
    others = [mean_of(WIN_RATE)] if subject.has_wins else []
    for name in sorted({name for tally in tallies for name in tally.measures}):
        if found := [measure for tally in tallies if (measure := tally.measure(name))]:
            is_rate = name not in (GRADE, TIME) and all(measure.is_flag for measure in found)
            others.append(Target(name, "rate" if is_rate else "mean", NO_BAND))
    return with_untargeted(subject.targets, others)


def _correct(measures: Sequence[Difference]) -> None:
    """Targets are corrected among themselves, so that reporting more metrics costs them nothing."""
    targeted = [measure for measure in measures if "band" in measure]
    adjusted = [
        (measure, p_value)
        for family in (measures, targeted)
        for measure, p_value in zip(family, holm([one["p_value"] for one in family]), strict=True)
    ]
    for measure, p_value in adjusted:
        measure["p_value"], measure["significant"] = p_value, p_value <= ALPHA
