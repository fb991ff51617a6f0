"""Whether the real game's figures hang on the frame rate, which differs from player to player."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from balance_lab.lab.lab import Lab
from balance_lab.lab.monitor import Event, Monitor
from balance_lab.lab.study_log import StudyLog
from balance_lab.plan.cells import CellKey, cell_key
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.judging import Verdict, is_flip
from balance_lab.sampling.pairing import PairedSample
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import grow
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import Rule

FRAME_RATES = (30, 144)


class FrameRateShift(CellKey):
    """A cell whose verdict differs at another frame rate, or its win rate by more than luck."""

    fps: int
    n: int
    verdict: Verdict | None  # at the plan's frame rate
    shifted_verdict: Verdict | None
    win_rate: float | None
    shifted_win_rate: float | None
    beyond_luck: bool  # whichever way the unfinished runs would have gone


class FrameRates(TypedDict):
    """What playing at other frame rates showed."""

    plan_fps: int
    tried: list[int]
    above_cap: list[int]  # not played, since the game's `max_fps` is lower
    shifts: list[FrameRateShift]


class _Deaf(Monitor):
    """A listener that passes nothing on."""

    def emit(self, event: Event) -> None:
        pass


def try_frame_rates(plain: Sample[CellSubject], rule: Rule) -> FrameRates:
    lab = plain.lab
    found = FrameRates(plan_fps=lab.plan.engine.fps, tried=[], above_cap=[], shifts=[])
    others = [fps for fps in FRAME_RATES if fps != found["plan_fps"]]
    alpha = ALPHA / (len(others) * len(plain.sizes))  # so that many cells raise no false alarm
    for fps in others:
        with lab.at_fps(fps) as other:
            if _is_capped(other, next(iter(plain.sizes))):
                found["above_cap"].append(fps)
                continue
            # The plan's runs come again from the store, to be paired. They have been counted.
            again = Sample(lab.preview(), plain.sizes)
            both = PairedSample(again, Sample(replace(other, observer=None), plain.sizes))
            grow(both, plain.sizes, f"Playing at {fps} frames a second")
        found["tried"].append(fps)
        found["shifts"] += _shifts(both, fps, rule, alpha)
    return found


def _is_capped(lab: Lab, subject: CellSubject) -> bool:
    """Only a run can tell, since a script may set the cap."""
    unheard = replace(lab, log=StudyLog(), monitor=_Deaf(), observer=None)
    Sample(unheard, [subject]).play_to({subject: 1})
    return any(notice["code"] == "FRAME_RATE_CAPPED" for notice in unheard.log.notices)


def _shifts(
    both: PairedSample[CellSubject], fps: int, rule: Rule, alpha: float
) -> Iterator[FrameRateShift]:
    for subject, pairs in both.pairs.items():
        before, after = both.baseline.verdict(subject, rule), both.variant.verdict(subject, rule)
        change = pairs.rate_gap(WIN_RATE, alpha).interval
        beyond_luck = change.low > 0 or change.high < 0
        if beyond_luck or is_flip(before, after, rule):
            yield {
                **cell_key(subject.cell),
                "fps": fps,
                "n": pairs.n,
                "verdict": before,
                "shifted_verdict": after,
                "win_rate": both.baseline.tallies[subject].win_rate,
                "shifted_win_rate": both.variant.tallies[subject].win_rate,
                "beyond_luck": beyond_luck,
            }
