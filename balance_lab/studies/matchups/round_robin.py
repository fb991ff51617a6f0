"""Judges a round robin: each pair, each pick against the field, the seats and the draws.

Run i of every seating has the same seed, so the unit of evidence is the seed: scores are averaged
within one before any interval is made.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import Literal, NotRequired, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from balance_lab.plan.matchups import Fairness
from balance_lab.runners.base import Outcomes, Status
from balance_lab.sampling.outcome_digest import outcome_digest
from balance_lab.stats.interval import Interval
from balance_lab.stats.means import Moments
from balance_lab.stats.scores import score_interval
from balance_lab.stats.verdicts import Band, BandVerdict, Rule, judge_either_way

DRAW = "draw"  # the metric that is 1 for a draw

# Two rows with a score for each seed: every unfinished run counted as 0, then as 1.
Scores = NDArray[np.float64]
Seating = tuple[str, str]  # the pick in each seat


class Score(TypedDict):
    """A mean score with its interval, judged against its band."""

    score: float | None  # a draw is half a win. Null when a run did not finish
    ci_low: float
    ci_high: float
    verdict: BandVerdict


class Tally(TypedDict):
    """How the runs of one seating ended for one pick."""

    wins: int
    draws: int
    losses: int
    unfinished: int


class Pairing(Score):
    """One pick against another, from both seats."""

    pick: str
    against: str
    seated_first: Tally
    seated_second: Tally


class Standing(Score):
    """One pick against all the others."""

    pick: str


class MatchupFlag(TypedDict):
    """A sign that the picks or the seats are not fair."""

    flag: Literal["DOMINANT", "USELESS", "SEAT_ADVANTAGE", "STALEMATE", "NO_EFFECT"]
    message: str
    picks: NotRequired[list[str]]


class Standings(TypedDict):
    """All that a round robin showed."""

    verdict: Literal["OK", "INCONCLUSIVE", "UNBALANCED"]
    matchups: list[Pairing]
    picks: list[Standing]
    first_seat: Score
    draw_rate: float | None  # null where no run reports the metric `draw`
    broken: int
    timed_out: int
    flags: list[MatchupFlag]


class RoundRobin:
    """The standings of one cell. It takes each seating's runs in blocks, and keeps only sums."""

    def __init__(self, picks: Sequence[str], fairness: Fairness) -> None:
        self._picks, self._fairness = picks, fairness
        # By seating, and of its first seat.
        self._tallies: defaultdict[Seating, Counter[str]] = defaultdict(Counter)
        self._digests: defaultdict[Seating, bytes] = defaultdict(bytes)
        self._pairs: defaultdict[Seating, list[Moments]] = defaultdict(lambda: [Moments()] * 2)
        # By a block's first run: its scores until the other seating's come, and their sums.
        self._waiting: dict[tuple[Seating, int], Scores] = {}
        self._against_field: dict[str, dict[int, Scores]] = {pick: {} for pick in picks}
        self._first_seat: dict[int, Scores] = {}
        self._statuses = np.zeros(len(Status), np.int64)
        self._reports_draws = False

    def add(self, seating: Seating, first_run: int, outcomes: Outcomes) -> None:
        finished = outcomes.status == Status.FINISHED
        reported = outcomes.metrics.get(DRAW, np.full(len(outcomes), np.nan))
        self._reports_draws |= bool((finished & ~np.isnan(reported)).any())
        drawn = finished & (reported > 0)
        won = finished & outcomes.won & ~drawn
        lost = finished & ~won & ~drawn
        ways = {"wins": won, "draws": drawn, "losses": lost, "unfinished": ~finished}
        self._tallies[seating].update({name: int(rows.sum()) for name, rows in ways.items()})
        self._digests[seating] = outcome_digest(outcomes, self._digests[seating])
        self._statuses += np.bincount(outcomes.status, minlength=len(Status))
        scores = np.stack([won + drawn / 2, won + drawn / 2 + ~finished])
        self._first_seat[first_run] = self._first_seat.get(first_run, 0) + scores
        other, one = seating
        if ((one, other), first_run) in self._waiting:
            scores = (self._waiting.pop(((one, other), first_run)) + _opposite(scores)) / 2
            for pair, its in (((one, other), scores), ((other, one), _opposite(scores))):
                self._pairs[pair] = list(map(Moments.__add__, self._pairs[pair], _moments(its)))
                field = self._against_field[pair[0]]
                field[first_run] = field.get(first_run, 0) + its
        elif one != other:
            self._waiting[seating, first_run] = scores

    def standings(self, seats: tuple[str, str], rule: Rule, alpha: float) -> Standings:
        picks, fairness = self._picks, self._fairness
        judged = partial(_judged, rule=rule, alpha=alpha)
        field = {pick: _mean_of(by, len(picks) - 1) for pick, by in self._against_field.items()}
        pairings = [
            self._pairing(pick, other, judged(self._pairs[pick, other], fairness.band))
            for pick in picks
            for other in self._others(pick)
        ]
        rows = [Standing(pick=pick, **judged(field[pick], fairness.pick_band)) for pick in picks]
        seat = judged(_mean_of(self._first_seat, len(picks) ** 2), fairness.seat_band)
        flags = [
            *(flag for pick in picks for flag in self._pick_flags(pick, field[pick], alpha)),
            *self._seat_flags(seat),
            *self._stalemates(alpha),
            *self._inert_seats(seats),
        ]
        verdicts = {row["verdict"] for row in (*pairings, *rows, seat)}
        draws = sum(tally["draws"] for tally in self._tallies.values())
        verdict: Literal["OK", "INCONCLUSIVE", "UNBALANCED"] = "OK"
        if verdicts & {"TOO_LOW", "TOO_HIGH"} or any(f["flag"] != "NO_EFFECT" for f in flags):
            verdict = "UNBALANCED"
        elif flags or "INCONCLUSIVE" in verdicts:
            verdict = "INCONCLUSIVE"
        finished = int(self._statuses[Status.FINISHED])
        return Standings(
            verdict=verdict,
            matchups=pairings,
            picks=rows,
            first_seat=seat,
            draw_rate=draws / finished if self._reports_draws else None,
            broken=int(self._statuses[Status.BROKEN]),
            timed_out=int(self._statuses[Status.TIMED_OUT]),
            flags=flags,
        )

    def _others(self, pick: str) -> list[str]:
        return [other for other in self._picks if other != pick]

    def _pairing(self, pick: str, against: str, score: Score) -> Pairing:
        ours, theirs = self._tallies[pick, against], self._tallies[against, pick]
        turned = {**theirs, "wins": theirs["losses"], "losses": theirs["wins"]}
        seated = {"seated_first": dict(ours), "seated_second": turned}
        return cast(Pairing, {"pick": pick, "against": against, **score, **seated})

    def _pick_flags(self, pick: str, field: list[Moments], alpha: float) -> Iterator[MatchupFlag]:
        """Every condition must be shown. Only the field's test is repeated over the picks."""
        low, high = self._fairness.pick_band
        overall = _widest(field, alpha / len(self._picks))
        pairs = [_widest(self._pairs[pick, other], alpha) for other in self._others(pick)]
        if overall.low > high and all(pair.low > low for pair in pairs):
            message = f"{pick} scores over {high:.0%} against the field, and nothing counters it"
            yield MatchupFlag(flag="DOMINANT", message=message, picks=[pick])
        if overall.high < low and all(pair.high < high for pair in pairs):
            message = f"{pick} scores under {low:.0%} against the field, and counters nothing"
            yield MatchupFlag(flag="USELESS", message=message, picks=[pick])

    def _seat_flags(self, seat: Score) -> Iterator[MatchupFlag]:
        if favoured := {"TOO_HIGH": "first", "TOO_LOW": "second"}.get(seat["verdict"]):
            text = f"the {favoured} seat has the advantage, which pulls every matchup towards 50%"
            if favoured == "second" and not self._reports_draws:
                text += f". If the game has draws, report the metric '{DRAW}'"
            yield MatchupFlag(flag="SEAT_ADVANTAGE", message=text)

    def _stalemates(self, alpha: float) -> Iterator[MatchupFlag]:
        pairs = list(combinations_with_replacement(self._picks, 2))
        for pick, other in pairs:
            both = self._tallies[pick, other] + self._tallies[other, pick]
            # A seed's two seatings count as one run: they may well be drawn together.
            rate, runs = both["draws"] / both.total(), both.total() // 2
            spread = Moments(runs, rate, runs * rate * (1 - rate))
            if score_interval(spread, alpha / len(pairs)).low > self._fairness.max_draws:
                message = f"{pick} against {other} is a draw {rate:.0%} of the time"
                yield MatchupFlag(flag="STALEMATE", message=message, picks=[pick, other])

    def _inert_seats(self, seats: tuple[str, str]) -> Iterator[MatchupFlag]:
        """A bot that never reads a seat's input would otherwise look perfectly balanced."""
        for seat, name in enumerate(seats):
            distinct = {(key[1 - seat], one) for key, one in self._digests.items()}
            if len(distinct) == len(self._picks) and self._statuses[Status.FINISHED]:
                message = f"the pick in '{name}' changed no run: does the game read that input?"
                yield MatchupFlag(flag="NO_EFFECT", message=message)


def _opposite(scores: Scores) -> Scores:
    return 1 - scores[::-1]


def _moments(scores: Scores) -> list[Moments]:
    return [Moments.of(row) for row in scores]


def _mean_of(sums: Mapping[int, Scores], count: int) -> list[Moments]:
    return _moments(np.hstack(list(sums.values())) / count)


def _widest(either_way: list[Moments], alpha: float) -> Interval:
    least, most = (score_interval(scores, alpha) for scores in either_way)
    return Interval(least.estimate, least.low, most.high)


def _judged(either_way: list[Moments], band: Band, rule: Rule, alpha: float) -> Score:
    least, most = intervals = [score_interval(scores, alpha) for scores in either_way]
    return Score(
        score=least.estimate if least.estimate == most.estimate else None,
        ci_low=least.low,
        ci_high=most.high,
        verdict=judge_either_way(intervals, band, rule, either_way[0].n),
    )
