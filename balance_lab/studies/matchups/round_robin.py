"""Judges a round robin: each pair, each pick against the field, the seats and the draws.

Run i of every seating has the same seed, so the unit of evidence is the seed: scores are averaged
within one before any interval is made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from balance_lab.plan.matchups import Fairness
from balance_lab.runners.base import Outcomes, Status
from balance_lab.sampling.outcome_digest import endings_digest
from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.means import Moments
from balance_lab.stats.scores import score_interval
from balance_lab.stats.verdicts import Band, BandVerdict, judge_either_way, rule_for

DRAW = "draw"  # the metric that is 1 for a draw

# Two rows with a score for each seed: every unfinished run counted as 0, then as 1.
Scores = NDArray[np.float64]


class Score(TypedDict):
    score: float | None  # a draw is half a win. Null when a run did not finish
    ci_low: float
    ci_high: float
    verdict: BandVerdict


class Tally(TypedDict):
    wins: int
    draws: int
    losses: int
    unfinished: int


class Pairing(Score):
    pick: str
    against: str
    seated_first: Tally
    seated_second: Tally


class Standing(Score):
    pick: str


class MatchupFlag(TypedDict):
    flag: Literal["DOMINANT", "USELESS", "SEAT_ADVANTAGE", "STALEMATE", "NO_EFFECT"]
    message: str
    picks: NotRequired[list[str]]


class Standings(TypedDict):
    verdict: Literal["OK", "INCONCLUSIVE", "UNBALANCED"]
    matchups: list[Pairing]
    picks: list[Standing]
    first_seat: Score
    draw_rate: float | None  # null where no run reports the metric `draw`
    broken: int
    timed_out: int
    flags: list[MatchupFlag]


@dataclass(frozen=True)
class _Seating:
    tally: Tally  # of the first seat
    digest: bytes  # equal for two seatings whose runs all went the same way


class RoundRobin:
    """Takes the runs pair by pair, and keeps only what the standings need."""

    def __init__(self, picks: Sequence[str], runs: int, fairness: Fairness) -> None:
        self._picks, self._runs, self._fairness = picks, runs, fairness
        self._seatings: dict[tuple[str, str], _Seating] = {}
        self._pairs: dict[tuple[str, str], list[Moments]] = {}
        self._against_field = {pick: np.zeros((2, runs)) for pick in picks}
        self._first_seat = np.zeros((2, runs))
        self._statuses = np.zeros(len(Status), np.int64)
        self._reports_draws = False

    def add_mirror(self, pick: str, outcomes: Outcomes) -> None:
        self._add_seating(pick, pick, outcomes)

    def add_pair(self, one: str, other: str, one_first: Outcomes, other_first: Outcomes) -> None:
        seated_first = self._add_seating(one, other, one_first)
        seated_second = _opposite(self._add_seating(other, one, other_first))
        scores = (seated_first + seated_second) / 2
        for pick, against, its in ((one, other, scores), (other, one, _opposite(scores))):
            self._pairs[pick, against] = _moments(its)
            self._against_field[pick] += its

    def _add_seating(self, first: str, second: str, outcomes: Outcomes) -> Scores:
        finished = outcomes.status == Status.FINISHED
        reported = outcomes.metrics.get(DRAW, np.full(len(outcomes), np.nan))
        self._reports_draws |= bool((finished & ~np.isnan(reported)).any())
        drawn = finished & (reported > 0)
        won = finished & outcomes.won & ~drawn
        tally = Tally(
            wins=int(won.sum()),
            draws=int(drawn.sum()),
            losses=int((finished & ~won & ~drawn).sum()),
            unfinished=int((~finished).sum()),
        )
        self._seatings[first, second] = _Seating(tally, endings_digest(outcomes))
        self._statuses += np.bincount(outcomes.status, minlength=len(Status))
        least = won + drawn / 2
        scores = np.stack([least, least + ~finished])
        self._first_seat += scores
        return scores

    def standings(self, seats: tuple[str, str]) -> Standings:
        picks, fairness = self._picks, self._fairness
        field = {
            pick: _moments(scores / (len(picks) - 1))
            for pick, scores in self._against_field.items()
        }
        pairings = [self._pairing(pick, other) for pick in picks for other in self._others(pick)]
        rows: list[Standing] = [
            {"pick": pick, **_judged(field[pick], fairness.pick_band)} for pick in picks
        ]
        seat = _judged(_moments(self._first_seat / len(picks) ** 2), fairness.seat_band)
        flags = [
            *(flag for pick in picks for flag in self._pick_flags(pick, field[pick])),
            *self._seat_flags(seat),
            *self._stalemates(),
            *self._inert_seats(seats),
        ]
        verdicts = {row["verdict"] for row in (*pairings, *rows, seat)}
        draws = sum(seating.tally["draws"] for seating in self._seatings.values())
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

    def _pairing(self, pick: str, against: str) -> Pairing:
        theirs = self._seatings[against, pick].tally
        return {
            "pick": pick,
            "against": against,
            **_judged(self._pairs[pick, against], self._fairness.band),
            "seated_first": self._seatings[pick, against].tally,
            "seated_second": {**theirs, "wins": theirs["losses"], "losses": theirs["wins"]},
        }

    def _pick_flags(self, pick: str, field: list[Moments]) -> list[MatchupFlag]:
        """Every condition must be shown. Only the field's test is repeated over the picks."""
        low, high = self._fairness.pick_band
        overall = _widest(field, ALPHA / len(self._picks))
        pairs = [_widest(self._pairs[pick, other], ALPHA) for other in self._others(pick)]
        if overall.low > high and all(pair.low > low for pair in pairs):
            message = f"{pick} scores over {high:.0%} against the field, and nothing counters it"
            return [{"flag": "DOMINANT", "message": message, "picks": [pick]}]
        if overall.high < low and all(pair.high < high for pair in pairs):
            message = f"{pick} scores under {low:.0%} against the field, and counters nothing"
            return [{"flag": "USELESS", "message": message, "picks": [pick]}]
        return []

    def _seat_flags(self, seat: Score) -> list[MatchupFlag]:
        if seat["verdict"] not in ("TOO_LOW", "TOO_HIGH"):
            return []
        favoured = "first" if seat["verdict"] == "TOO_HIGH" else "second"
        message = f"the {favoured} seat has the advantage, which pulls every matchup towards 50%"
        if favoured == "second" and not self._reports_draws:
            message += f". If the game has draws, report the metric '{DRAW}'"
        return [{"flag": "SEAT_ADVANTAGE", "message": message}]

    def _stalemates(self) -> list[MatchupFlag]:
        flags: list[MatchupFlag] = []
        count = len(self._picks) * (len(self._picks) + 1) // 2
        for index, pick in enumerate(self._picks):
            for other in self._picks[index:]:
                both = (self._seatings[pick, other], self._seatings[other, pick])
                # A seed's two seatings count as one run: they may well be drawn together.
                rate = sum(seating.tally["draws"] for seating in both) / (2 * self._runs)
                spread = Moments(self._runs, rate, self._runs * rate * (1 - rate))
                if score_interval(spread, ALPHA / count).low > self._fairness.max_draws:
                    message = f"{pick} against {other} is a draw {rate:.0%} of the time"
                    flags.append({"flag": "STALEMATE", "message": message, "picks": [pick, other]})
        return flags

    def _inert_seats(self, seats: tuple[str, str]) -> list[MatchupFlag]:
        """A bot that never reads a seat's input would otherwise look perfectly balanced."""
        flags: list[MatchupFlag] = []
        for seat, name in enumerate(seats):
            distinct = {(key[1 - seat], one.digest) for key, one in self._seatings.items()}
            if len(distinct) == len(self._picks) and self._statuses[Status.FINISHED]:
                message = f"the pick in '{name}' changed no run: does the game read that input?"
                flags.append({"flag": "NO_EFFECT", "message": message})
        return flags


def _opposite(scores: Scores) -> Scores:
    return 1 - scores[::-1]


def _moments(scores: Scores) -> list[Moments]:
    return [Moments.of(row) for row in scores]


def _widest(either_way: list[Moments], alpha: float) -> Interval:
    least, most = (score_interval(scores, alpha) for scores in either_way)
    return Interval(least.estimate, least.low, most.high)


def _judged(either_way: list[Moments], band: Band) -> Score:
    least, most = intervals = [score_interval(scores) for scores in either_way]
    n = either_way[0].n
    return Score(
        score=least.estimate if least.estimate == most.estimate else None,
        ci_low=least.low,
        ci_high=most.high,
        verdict=judge_either_way(intervals, band, rule_for(n), n),
    )
