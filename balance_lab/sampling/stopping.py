"""The one loop that adds replicates until a study can decide."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import cast

from balance_lab.lab.lab import Lab
from balance_lab.lab.monitor import Decided
from balance_lab.plan.targets import WIN_RATE
from balance_lab.runners.base import OnProgress
from balance_lab.sampling.documents import mean_of
from balance_lab.sampling.judging import Judgement, judge_target
from balance_lab.sampling.pairing import PairedSample
from balance_lab.sampling.sample import Of, Sample
from balance_lab.sampling.subject import asked_sizes, rule_at
from balance_lab.stats.looks import MOST_LOOKS, FixedLooks, SequentialLooks, StoppingRule
from balance_lab.stats.verdicts import Rule, rule_for

# Without --runs, the sequential rule may take this many times the usual size. A study that plays
# many games has more of them near an edge, and gives each less.
REACH, REACH_IN_MANY_GAMES = 16, 4


def sample_until_decided(
    sample: Sample[Of] | PairedSample[Of],
    rules: Mapping[Of, StoppingRule],
    undecided: Callable[[list[Of]], Iterable[Of]],
    task: str | OnProgress,
) -> None:
    """After each look, `undecided` is given the subjects that had it, and says which go on.

    It must judge with the rule's `alpha`: that is what pays for looking again. `task` is a title,
    or the progress of a larger task.
    """
    sizes = {subject: rule.first for subject, rule in rules.items()}
    # Dozens of small looks are one task, whose end is not known.
    with ExitStack() as tasks:
        if isinstance(task, str) and any(
            isinstance(one, SequentialLooks) for one in rules.values()
        ):
            task = tasks.enter_context(sample.lab.monitor.task(task))
        while sizes:
            if isinstance(task, str):
                grow(sample, sizes, f"{task} to {max(sizes.values()):,}")
            else:
                sample.play_to(sizes, task)
            later = {one: rules[one].next_size(sizes[one]) for one in undecided(list(sizes))}
            sizes = {one: size for one, size in later.items() if size}
    if isinstance(sample, Sample):
        sample.tell_of_doubts_about_players()


def grow(sample: Sample[Of] | PairedSample[Of], sizes: Mapping[Of, int], title: str) -> None:
    if total := sample.missing(sizes):
        with sample.lab.monitor.task(title, total) as advance:
            sample.play_to(sizes, advance)


def decide(
    sample: Sample[Of], rules: Mapping[Of, StoppingRule], alpha: float, task: str | OnProgress
) -> None:
    """Plays each subject until its own targets are decided."""

    def undecided(played: list[Of]) -> list[Of]:
        return [one for one in played if plays_on(sample, one, alpha)]

    sample_until_decided(sample, rules, undecided, task)


def most_runs(lab: Lab, runs: int | None) -> int | None:
    """The limit that the user has set on a cell. An asked precision outranks the plan's."""
    return runs or (None if lab.precision else lab.plan.matrix.most_runs)


def looks_for(
    lab: Lab, size: int, most: int | None = None, reach: int = REACH
) -> tuple[StoppingRule, Rule]:
    """A sign-off goes on from this size until it has decided. Any other request looks once.

    The sequential rule starts at once, and goes on to `most` where the user has set that.
    """
    if lab.is_sequential:
        precise = math.ceil(5 / lab.precision**2) if lab.precision else 0  # enough for any rate
        return SequentialLooks(most or max(reach * size, precise)), "sequential"
    if lab.signs_off:
        return FixedLooks(size, MOST_LOOKS), "signoff"
    return FixedLooks(size, 1), rule_for(size)


def rules_for(
    lab: Lab, subjects: Iterable[Of], runs: int | None
) -> tuple[dict[Of, StoppingRule], Rule]:
    """For a study that plays several games. `runs` is what the user asked for."""
    sizes = asked_sizes(subjects, runs)
    rules = {
        one: looks_for(
            lab, size, most_runs(lab, runs) if one.has_wins else runs, REACH_IN_MANY_GAMES
        )[0]
        for one, size in sizes.items()
    }
    return cast(dict[Of, StoppingRule], rules), rule_at(lab, sizes)


def signoff_looks(lab: Lab, fixed: FixedLooks) -> StoppingRule:
    """These, or the sequential rule's up to the same size."""
    return SequentialLooks(fixed.sizes[-1]) if lab.is_sequential else fixed


def plays_on(sample: Sample[Of], subject: Of, alpha: float) -> bool:
    """Whether more replicates are wanted for its verdict, its precision or its figures."""
    lab, tally = sample.lab, sample.tallies[subject]
    if sample.may_be_decided(subject, alpha):
        return True
    if not lab.is_sequential or tally.broken or not tally.finished:
        return False
    if lab.precision and subject.has_wins:
        measures = (mean_of(WIN_RATE), *subject.targets)
        found = (judge_target(tally, one, "sequential", alpha) for one in measures)
        return any(_is_rough(one, lab.precision) for one in found)
    return not subject.is_judged and tally.n < subject.replicates


def still_undecided(sample: Sample[Of], played: Iterable[Of], alpha: float) -> list[Of]:
    """Those that play on. By the sequential rule, the monitor is told each other verdict."""
    left = []
    for one in played:
        if plays_on(sample, one, alpha):
            left.append(one)
        elif sample.lab.is_sequential and (verdict := sample.verdict(one, "sequential", alpha)):
            sample.lab.monitor.emit(Decided(one.label, verdict, sample.sizes[one]))
    return left


def _is_rough(found: Judgement, precision: float) -> bool:
    """Precision is in points for a rate. Otherwise it is a share of the figure, or of its band."""
    value, low, high = found.interval
    sizes = [abs(one) for one in (value, *found.target.band) if math.isfinite(one)]
    scale = 1.0 if found.target.statistic == "rate" else max(sizes, default=0.0)
    return found.n > 0 and max(value - low, high - value) > precision * scale
