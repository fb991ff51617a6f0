"""`sweep`: the same cells at many values of some knobs."""

from collections.abc import Sequence
from typing import cast

from balance_lab.lab.lab import Lab, study
from balance_lab.lab.monitor import Partial
from balance_lab.plan.cells import choose
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.runners.base import OnProgress
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.documents import mean_of, series_of, with_untargeted
from balance_lab.sampling.judging import is_miss, level_verdict
from balance_lab.sampling.pairing import (
    PairedRuns,
    in_step,
    lopsided_notices,
    resampled,
)
from balance_lab.sampling.sample import Sample, touched
from balance_lab.sampling.stopping import decide, rules_for
from balance_lab.sampling.subject import Subject, asked_sizes
from balance_lab.sampling.unfinished import troubles
from balance_lab.stats.interval import ALPHA
from balance_lab.studies.knobs.knob import (
    Knob,
    Number,
    Point,
    assignments,
    at_ends,
    moved,
    today_of,
)
from balance_lab.studies.knobs.resolving import knobs_and_cells
from balance_lab.studies.subjects import Names, Selection, chosen_subjects, listed_names
from balance_lab.studies.sweep import designs
from balance_lab.studies.sweep.documents import Probe, Shift, SweepPoint, SweepResult

PROBE_SHARE = 0.05


@study
def sweep(
    lab: Lab,
    knobs: Names = None,
    *,
    method: str | None = None,
    points: int | None = None,
    metrics: Names = None,
    on: Names = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
    rule: str | None = None,
    precision: float | None = None,
) -> SweepResult:
    """Every point is played on the same search seeds. `metrics` are means to record as well."""
    lab = lab.judging(rule, precision)
    found, chosen = knobs_and_cells(lab, knobs, Selection(levels, styles, inputs, loadouts))
    (name,) = choose("method", method or designs.usual_method(found), designs.METHODS)
    planned = designs.design(found, cast(designs.Method, name), points, lab.seed)
    today = today_of(found)
    probed = [_probed(knob) for knob in found]
    axes = [
        [moved(today, axis, value) for value in dict.fromkeys([*probed[axis], *_axis(found, knob)])]
        for axis, knob in enumerate(found)
    ]
    player = _Player(lab, chosen_subjects(lab, on, chosen), found, listed_names(metrics), runs)
    everything = dict.fromkeys([today, *planned, *(point for axis in axes for point in axis)])
    total = (len(everything) + len(found)) * sum(player.sizes.values())
    with lab.monitor.task("Sweeping", None if lab.is_sequential else total) as advance:
        player.play(today, advance).check_metrics(measure for _, measure in player.series)
        probes = [player.probe(axis, *ends, advance) for axis, ends in enumerate(probed)]
        for point in everything:
            if point not in player.points:
                player.play(point, advance)
    return {
        **lab.play_header("sweep"),
        "method": cast(designs.Method, name),
        "runs": max(looks.sizes[-1] for looks in player.rules.values()),
        "verdict_rule": player.rule,
        "knobs": [knob.info() for knob in found],
        "series": [series_of(subject.fields, measure) for subject, measure in player.series],
        "today": player.points[today],
        "points": [player.points[point] for point in planned],
        "axis_points": [player.points[p] for p in sorted(everything.keys() - {today, *planned})],
        "probes": [probe | {"dead": player.is_dead(axis)} for axis, probe in enumerate(probes)],
        "unfinished": troubles(lab),
    }


def _axis(knobs: Sequence[Knob], knob: Knob) -> list[Number]:
    return knob.spread(designs.AXIS_POINTS) if len(knobs) > 1 else []


def _probed(knob: Knob) -> tuple[Number, Number]:
    """About 5% or one step to each side of today's value, as far as the range allows."""
    centre = knob.index(knob.today)
    steps = max(1, round(abs(knob.today) * PROBE_SHARE / float(knob.step)))
    return knob.at(centre - steps), knob.at(centre + steps)


def _shift(paired: PairedRuns, measure: Target) -> Shift:
    gap = paired.gap(measure)
    middle, least, most = map(finite, gap.interval)
    return Shift(difference=middle, ci_low=least, ci_high=most, p_value=gap.p_value)


class _Player:
    """The points of one sweep that have been played, with their readings."""

    def __init__(
        self,
        lab: Lab,
        subjects: list[Subject],
        knobs: Sequence[Knob],
        metrics: list[str],
        runs: int | None,
    ) -> None:
        self.lab, self.knobs = lab, knobs
        self.sizes = asked_sizes(subjects, runs)
        self.rules, self.rule = rules_for(lab, subjects, runs)
        self.series: list[tuple[Subject, Target]] = []
        for subject in self.sizes:
            wins = [WIN_RATE] if subject.has_wins and not subject.targets else []
            others = map(mean_of, dict.fromkeys(wins + metrics))
            self.series += [(subject, one) for one in with_untargeted(subject.targets, others)]
        self.points: dict[Point, SweepPoint] = {}
        self._digests: dict[Point, int] = {}
        self._could_play = True
        for knob in knobs:
            lab.monitor.emit(Partial("knobs", knob.name, knob.info()))
        for index, (subject, measure) in enumerate(self.series):
            lab.monitor.emit(Partial("series", str(index), series_of(subject.fields, measure)))

    def _fresh(self, point: Point) -> Sample[Subject]:
        return Sample(self.lab, self.sizes, "search", assignments(self.knobs, point))

    def play(self, point: Point, on_progress: OnProgress) -> Sample[Subject]:
        sample = self._fresh(point)
        if self.lab.is_sequential:
            decide(sample, self.rules, ALPHA, on_progress)
        else:
            sample.play_to(self.sizes, on_progress)
        self._keep(point, sample)
        return sample

    def probe(self, axis: int, low: Number, high: Number, on_progress: OnProgress) -> Probe:
        """Each side of today's value is measured too: at a cap, the two have other slopes."""
        knob = self.knobs[axis]
        steps = {
            "shifts": (low, high),
            "shifts_up": (knob.today, high),
            "shifts_down": (low, knob.today),
        }
        steps = {name: (a, b) for name, (a, b) in steps.items() if low <= a < b <= high}
        values = sorted({value for ends in steps.values() for value in ends})
        points = {value: moved(today_of(self.knobs), axis, value) for value in values}
        samples = {value: self._fresh(point) for value, point in points.items()}
        kept = resampled(measure for _, measure in self.series)
        pairs = {ends: {one: PairedRuns(kept) for one in self.sizes} for ends in steps.values()}
        for blocks in in_step(samples.values(), self.sizes, on_progress):
            at = dict(zip(values, blocks, strict=True))
            for (a, b), paired in pairs.items():
                paired[at[a].key].add(at[a].outcomes, at[b].outcomes)
        for value, sample in () if self.lab.is_sequential else samples.items():
            self._keep(points[value], sample)
        sides = f"{{}} did not finish with the knob at {low} and {{}} at {high}"
        for subject, both in pairs[low, high].items():
            self.lab.notify(*lopsided_notices(subject, both, sides))
        shifts = {
            name: [_shift(pairs[ends][subject], measure) for subject, measure in self.series]
            for name, ends in steps.items()
        }
        return cast(Probe, {"knob": knob.name, "low": low, "high": high, "dead": False, **shifts})

    def is_dead(self, axis: int) -> bool:
        """Whether no two points that differ in this knob alone differ in any run."""
        seen: dict[Point, int] = {}
        seems_dead = self._could_play and all(
            seen.setdefault(moved(point, axis, 0), digest) == digest
            for point, digest in self._digests.items()
        )
        if not (seems_dead and self.lab.is_sequential):
            return seems_dead
        # The few runs that decide a cell far out of its band cannot show that.
        games, usual = [{}, *at_ends([self.knobs[axis]])], [max(self.sizes.values())]
        return not touched(self.lab, [*self.sizes], games, "search", usual, "Trying a knob's ends")

    def _keep(self, point: Point, sample: Sample[Subject]) -> None:
        readings = [sample.reading(subject, measure, self.rule) for subject, measure in self.series]
        soft = (r for (_, one), r in zip(self.series, readings, strict=True) if not one.hard)
        self.points[point] = SweepPoint(
            values=list(point),
            verdict=level_verdict(sample.verdict(subject, self.rule) for subject in self.sizes),
            soft_misses=sum(is_miss(reading["verdict"]) for reading in soft),
            readings=readings,
        )
        self._digests[point] = hash(sample.digests())
        self.lab.monitor.emit(Partial("points", repr(point), self.points[point]))
        self._could_play &= any(tally.finished for tally in sample.tallies.values())
