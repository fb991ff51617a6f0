"""`compare`: two versions of a game on the same seeds."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import cast

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.value import in_json
from balance_lab.lab.documents import ValueChange
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.pairing import Paired, play_paired
from balance_lab.sampling.sample import NO_BAND, Bench, Sample, group_key, measure_key
from balance_lab.sampling.subject import Group
from balance_lab.sampling.tally import GRADE, TIME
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
    bench = old_bench = Bench(chosen_subjects(lab, on, chosen, has_knobs=False))
    with ExitStack() as cleanup:
        if revision is None:
            old_data = extract(lab.project, lab.plan.extraction)
        else:
            past = cleanup.enter_context(lab_at(lab, revision))
            cleanup.enter_context(_blaming(revision))
            old_data, old_bench = past.data, Bench(chosen_subjects(past, on, chosen))
        sizes = {group: n for group, n in bench.sizes(runs).items() if group in old_bench.targets}
        if not sizes:
            raise BalanceLabError("the two games have no cell in common")
        before, after = Sample(old_bench, sizes, "signoff"), Sample(bench, sizes, "signoff")
        with lab.monitor.task("Playing both", 2 * sum(sizes.values())) as advance:
            paired = play_paired((before, old_data), (after, lab.data), sizes, advance)
        changes = _changes(old_data, lab.data)
    after.check_metrics()
    rule = bench.rule(sizes)
    cells = [_cell(group, before, after, paired[group], rule) for group in sizes]
    _correct([measure for cell in cells for measure in cell["measures"]])
    benches = list(dict.fromkeys([bench, old_bench]))
    unfinished = list(bench.unfinished)
    for trouble in old_bench.unfinished if revision else ():
        trouble.pop("replay", None)  # it would play today's game
        unfinished.append({**trouble, "label": f"{trouble['label']} at {revision}"})
    return {
        **lab.play_header("compare", sum(one.total_runs for one in benches)),
        "before": revision or "today",
        "after": "the what-if" if lab.overrides else "today",
        "before_hash": old_data.hash,
        "runs": max(sizes.values()),
        "verdict_rule": rule,
        "changes": changes,
        "cells": cells,
        "verdict_changes": [
            _verdict_change(group, cell)
            for group, cell in zip(sizes, cells, strict=True)
            if cell["verdict_before"] != cell["verdict_after"]
        ],
        "only_before": [group.label for group in old_bench.targets if group not in sizes],
        "only_after": [group.label for group in bench.targets if group not in sizes],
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
    olds, news = ({one.address: one.value for one in data.values()} for data in (old, new))
    for edit in new.project.edits:
        olds.setdefault(edit.address, edit.old)
        news.setdefault(edit.address, edit.new)
    changes: dict[Hashable, ValueChange] = {}
    for at in olds | news:
        was, now = in_json(olds.get(at)), in_json(news.get(at))
        if was != now:
            place = at if was is None or now is None else new.place(at)
            fresh = ValueChange(address=at, old=was, new=now)
            change = changes.setdefault((place, was, now), fresh)
            change["address"] = min(change["address"], at, key=len)
    return list(changes.values())


def _cell(group: Group, before: Sample, after: Sample, paired: Paired, rule: Rule) -> ComparedCell:
    measures = []
    for measure in _measures(group, before, after):
        gap = paired.gap(measure)
        difference, low, high = map(finite, gap.interval)
        found = {
            **measure_key(measure),
            "before": before.reading(group, measure, rule),
            "after": after.reading(group, measure, rule),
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
        **group_key(group),
        "verdict_before": before.verdict(group, rule),
        "verdict_after": after.verdict(group, rule),
        "runs_changed": paired.changed,
        "measures": measures,
    }


def _measures(group: Group, before: Sample, after: Sample) -> list[Target]:
    """The targets, then everything else that either game reports."""
    measures = list(after.bench.targets[group])
    tallies = [before.tallies[group], after.tallies[group]]
    others = [Target(WIN_RATE, "rate", NO_BAND)] if after.bench.subjects[group].has_wins else []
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


def _verdict_change(group: Group, cell: ComparedCell) -> VerdictChange:
    return {
        **group_key(group),
        "before": cell["verdict_before"],
        "after": cell["verdict_after"],
        "significant": any(one["significant"] for one in cell["measures"] if one.get("hard")),
    }
