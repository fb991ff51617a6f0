"""`compare`: two versions of a game on the same seeds."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import cast

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import in_json
from balance_lab.lab.documents import ValueChange, value_changes
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import NO_BAND, measure_key
from balance_lab.sampling.pairing import PairedSample
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import grow
from balance_lab.sampling.subject import Subject, asked_sizes, rule_at
from balance_lab.sampling.tally import GRADE, TIME
from balance_lab.sampling.unfinished import troubles
from balance_lab.stats.holm import holm
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.compare.documents import (
    ComparedCell,
    CompareResult,
    Difference,
    VerdictChange,
)
from balance_lab.studies.compare.revision import lab_at
from balance_lab.studies.knobs.scope import Names
from balance_lab.studies.subjects import Selection, chosen_subjects


@study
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
) -> CompareResult:
    """The game with the lab's overrides, against the one on disk or at a git `revision`."""
    if revision is None and not lab.overrides:
        raise BalanceLabError(
            "there is nothing to compare today's game with",
            hint="Give --set ADDRESS=VALUE, or a git revision such as HEAD.",
        )
    chosen = Selection(levels, styles, inputs, loadouts)
    subjects = olds = chosen_subjects(lab, on, chosen, has_knobs=False)
    today = lab.scoped()
    with ExitStack() as cleanup:
        past = replace(today, asked_overrides={})
        if revision is not None:
            past = cleanup.enter_context(lab_at(lab.scoped(), revision))
            cleanup.enter_context(_blaming(revision))
            olds = chosen_subjects(past, on, chosen)
        sizes = {one: n for one, n in asked_sizes(subjects, runs).items() if one in olds}
        if not sizes:
            raise BalanceLabError("the two games have no cell in common")
        before, after = Sample(past, [one for one in olds if one in sizes]), Sample(today, sizes)
        both = PairedSample(before, after)
        grow(both, sizes, "Playing both")
        changes = _changes(past.data, lab.data)
    after.check_metrics()
    rule = rule_at(sizes)
    cells = [_cell(subject, both, rule) for subject in sizes]
    _correct([measure for cell in cells for measure in cell["measures"]])
    unfinished = troubles(today)
    for trouble in troubles(past) if revision else ():
        trouble.pop("replay", None)  # it would play today's game
        unfinished.append({**trouble, "label": f"{trouble['label']} at {revision}"})
    return {
        **lab.play_header("compare"),
        "before": revision or "today",
        "after": "the what-if" if lab.overrides else "today",
        "before_hash": past.data.hash,
        "runs": max(sizes.values()),
        "verdict_rule": rule,
        "changes": changes,
        "cells": cells,
        "verdict_changes": [
            _verdict_change(subject, cell)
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


def _cell(subject: Subject, both: PairedSample[Subject], rule: Rule) -> ComparedCell:
    before, after, paired = both.baseline, both.variant, both.pairs[subject]
    measures = []
    for measure in _measures(subject, before, after):
        gap = paired.gap(measure)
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
        "measures": measures,
    }


def _measures(subject: Subject, before: Sample[Subject], after: Sample[Subject]) -> list[Target]:
    """The targets, then everything else that either game reports."""
    measures = list(subject.targets)
    tallies = [before.tallies[subject], after.tallies[subject]]
    others = [Target(WIN_RATE, "rate", NO_BAND)] if subject.has_wins else []
    for name in sorted({name for tally in tallies for name in tally.measures}):
        if found := [measure for tally in tallies if (measure := tally.measure(name))]:
            is_rate = name not in (GRADE, TIME) and all(measure.is_flag for measure in found)
            others.append(Target(name, "rate" if is_rate else "mean", NO_BAND))
    covered = {target.metric for target in measures if target.quantile is None}
    return measures + [other for other in others if other.metric not in covered]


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


def _verdict_change(subject: Subject, cell: ComparedCell) -> VerdictChange:
    return {
        **subject.fields,
        "before": cell["verdict_before"],
        "after": cell["verdict_after"],
        "significant": any(one["significant"] for one in cell["measures"] if one.get("hard")),
    }
