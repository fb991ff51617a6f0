"""Confirming a fix on seeds that no search has used, on every cell that it touches."""

from collections.abc import Iterable, Sequence

from balance_lab.gamedata.data import GameData
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.studies.lab import Lab
from balance_lab.studies.matrix.judging import Verdict
from balance_lab.studies.tuning.bench import Bench, Sample, group_key, is_miss, measure_key
from balance_lab.studies.tuning.documents import CheckedCell, CheckedTarget, Confirmation
from balance_lab.studies.tuning.subject import Group
from balance_lab.studies.tuning.subjects import judged_subjects

# A cell is untouched when every one of these runs ends exactly as before. After 300, a fix changes
# under 1% of its runs, with 95% confidence.
TOUCH_EFFORTS = (20, 300)
BEFORE_EFFORT = 300


def touched(
    bench: Bench,
    groups: Iterable[Group],
    games: Sequence[GameData],
    phase: Phase,
    efforts: Sequence[int],
    on_progress: OnProgress | None = None,
) -> list[Group]:
    """The groups where some run does not end the same in all these games."""
    groups = same = list(groups)
    samples = [Sample(bench, groups, phase) for _ in games]
    for effort in efforts:
        for sample, data in zip(samples, games, strict=True):
            sample.play_to(data, bench.scaled(same, effort), on_progress)
        same = [group for group in same if len({one.digests[group] for one in samples}) == 1]
    return [group for group in groups if group not in same]


def confirm(lab: Lab, bench: Bench, chosen: Sequence[Group], fixed: GameData) -> Confirmation:
    """`fixed` against the lab's own game.

    The chosen groups must pass sign-off, and so must any other of their subjects that the fix
    touches. A touched group of another subject must not go out of its band.
    """
    chosen = [group for group in chosen if bench.is_judged(group)]
    others = [g for g in bench.add(judged_subjects(lab)) if bench.is_judged(g) and g not in chosen]
    with lab.progress.task("Confirming") as advance:
        reached = []
        if fixed.project.patched_files != lab.data.project.patched_files:
            reached = touched(bench, others, [lab.data, fixed], "confirm", TOUCH_EFFORTS, advance)
        groups, subjects = [*chosen, *reached], {group.subject for group in chosen}
        required = {group for group in groups if group.subject in subjects}
        before, after = Sample(bench, groups, "confirm"), Sample(bench, groups, "confirm")
        before.play_to(lab.data, bench.scaled(groups, BEFORE_EFFORT), advance)
        _play_looks(after, fixed, required, advance)
        # Whether the fix broke a cell is fair to ask only of samples of one size.
        missed = [g for g in groups if g not in required and is_miss(_verdict(after, g))]
        before.play_to(lab.data, {g: after.tallies[g].n for g in missed}, advance)
    new_warnings = _new_warnings(lab, before, after)
    cells = [_cell(g, before, after, g in required, new_warnings) for g in groups]
    return Confirmation(
        passed=all(c["verdict_after"] == "OK" if c["required"] else not c["broke"] for c in cells),
        runs=sum(tally.n for tally in after.tallies.values()),
        confidence=min(1 - bench.subjects[group].looks.alpha for group in groups),
        cells=cells,
        untouched=[group.label for group in others if group not in reached],
    )


def _verdict(sample: Sample, group: Group) -> Verdict | None:
    return sample.verdict(group, "signoff", sample.bench.subjects[group].looks.alpha)


def _play_looks(sample: Sample, data: GameData, required: set[Group], advance: OnProgress) -> None:
    """Only undecided groups get the next look, and none does once the fix has failed."""
    sizes = {group: list(sample.bench.subjects[group].looks.sizes) for group in sample.tallies}
    while sizes:
        sample.play_to(data, {group: left.pop(0) for group, left in sizes.items()}, advance)
        verdicts = {group: _verdict(sample, group) for group in sizes}
        if any(is_miss(verdicts[group]) for group in required & sizes.keys()):
            return
        sizes = {g: left for g, left in sizes.items() if left and verdicts[g] == "INCONCLUSIVE"}


def _new_warnings(lab: Lab, before: Sample, after: Sample) -> set[tuple[Group, str]]:
    """More runs raise more warnings, so one is new only if as many runs lacked it before."""
    raised = after.warnings() - before.warnings()
    if not raised:
        return raised
    levels = {group.level for group, _ in raised}
    again = Sample(after.bench, after.tallies, "confirm")
    again.play_to(lab.data, {g: one.n for g, one in after.tallies.items() if g.level in levels})
    return raised - again.warnings()


def _cell(
    group: Group, before: Sample, after: Sample, required: bool, warnings: set[tuple[Group, str]]
) -> CheckedCell:
    bench = after.bench
    alpha = bench.subjects[group].looks.alpha
    rule = bench.rule({group: before.tallies[group].n})
    targets: list[CheckedTarget] = [
        {
            **measure_key(target),
            "before": before.reading(group, target, rule),
            "after": after.reading(group, target, "signoff", alpha),
        }
        for target in bench.targets[group]
    ]
    return {
        **group_key(group),
        "required": required,
        "broke": any(_broke(target) for target in targets if target["hard"]),
        "verdict_before": before.verdict(group, rule),
        "verdict_after": _verdict(after, group),
        "targets": targets,
        "new_warnings": sorted(code for warned, code in warnings if warned == group),
    }


def _broke(target: CheckedTarget) -> bool:
    """It is out of its band now and was not before, or it has no runs left to judge by."""
    before, after = target["before"], target["after"]
    is_lost = before["n"] > 0 and after["n"] == 0
    return is_lost or (is_miss(after["verdict"]) and before["verdict"] != after["verdict"])
