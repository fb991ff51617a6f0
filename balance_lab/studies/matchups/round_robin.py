"""Judges a round robin: each pair, each pick against the field, the seats and the draws.

Run i of every seating has the same seed, so the unit of evidence is the seed: scores are averaged
within one before any interval is made. Each score is that of one seat against another, so a table
of three or more is judged as the pairs at it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Literal, NotRequired, TypedDict, cast

import numpy as np

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.plan.matchups import Fairness
from balance_lab.runners.base import Column, Outcomes, Status
from balance_lab.sampling.outcome_digest import outcome_digest
from balance_lab.stats.means import Moments
from balance_lab.stats.scores import score_interval
from balance_lab.stats.verdicts import Band, BandVerdict, Rule, judge_either_way
from balance_lab.studies.matchups.metagame import Metagame, metagame
from balance_lab.studies.matchups.seating import Seating
from balance_lab.studies.matchups.seed_means import Scores, SeedMeans

DRAW = "draw"  # the metric that is 1 for a draw


class Mean(TypedDict):
    """A mean score with its interval."""

    score: float | None  # a draw is half a win. Null when a run did not finish
    ci_low: float
    ci_high: float


class Score(Mean):
    """A mean score, judged against its band."""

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
    seated_first: Tally  # or, of three or more, in an earlier seat than the other
    seated_second: Tally


class Standing(Score):
    """One pick against all the others."""

    pick: str
    win_share: NotRequired[Mean]  # with three or more seats. Those tied at the top share the win


class SeatScore(Score):
    """One seat against the others."""

    seat: str


class PickMean(Mean):
    """One pick in the hands of one style."""

    pick: str


class StyleScore(Mean):
    """One style against the others, on any pick and from any seat."""

    seat_style: str
    picks: list[PickMean]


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
    later_seats: NotRequired[list[SeatScore]]  # with three or more
    styles: NotRequired[list[StyleScore]]  # where the seats differ in style
    draw_rate: float | None  # null where no run reports the metric `draw`
    broken: int
    timed_out: int
    flags: list[MatchupFlag]


class RoundRobin:
    """The standings of one cell. It takes each seating's runs in blocks, and keeps only sums."""

    def __init__(
        self,
        picks: Sequence[str],
        seatings: Sequence[Seating],
        seats: Sequence[str],
        fairness: Fairness,
        only: str | None = None,
    ) -> None:
        """With `only`, the seatings are those of that pick, and the others get no standing."""
        self._seats, self._fairness, self._only = seats, fairness, only
        self._picks = picks
        self._judged = self._picks if only is None else [only]
        self._styles = list(dict.fromkeys(seatings[0].styles))
        self._means = SeedMeans(key for one in seatings for key, _, _ in self._parts(one))
        # By the picks in an earlier seat and a later one, and of the earlier.
        self._tallies: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._tables: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._digests: defaultdict[Seating, bytes] = defaultdict(bytes)
        self._statuses = np.zeros(len(Status), np.int64)
        self._reports_draws = len(seats) > 2

    def _parts(self, seating: Seating) -> Iterator[tuple[Hashable, int, int]]:
        """Each mean that a seating adds to, with a seat and its opponent, or itself for a win."""
        picks, styles = seating
        for seat, other in permutations(range(len(picks)), 2):
            pick = picks[seat]
            keys: list[Hashable] = [("seat", seat)]
            is_judged = self._only in (None, pick)
            if is_judged and pick != picks[other]:
                keys += [("pair", pick, picks[other]), ("field", pick)]
            if styles[seat] != styles[other]:
                keys += [("style", styles[seat]), *[("style", styles[seat], pick)] * is_judged]
            yield from ((key, seat, other) for key in keys)
        if len(picks) > 2:
            yield from ((("wins", pick), seat, seat) for seat, pick in enumerate(picks))

    def add(self, seating: Seating, first_run: int, outcomes: Outcomes) -> None:
        finished = outcomes.status == Status.FINISHED
        points = self._points(outcomes, finished)
        at_top = points == points.max(axis=0)
        for key, seat, other in self._parts(seating):
            score = (np.sign(points[seat] - points[other]) + 1) / 2
            score = (at_top[seat] / at_top.sum(axis=0) if seat == other else score) * finished
            scores: Scores = np.stack([score, score + ~finished])
            self._means.add(key, first_run, scores)
        for seat, other in permutations(range(len(points)), 2):
            if seat < other:
                lead = np.where(finished, points[seat] - points[other], np.nan)
                ways = {"wins": lead > 0, "draws": lead == 0, "losses": lead < 0}
                counts = {way: int(rows.sum()) for way, rows in ways.items()}
                tally = self._tallies[seating.picks[seat], seating.picks[other]]
                tally.update(counts, unfinished=int((~finished).sum()))
        drawn = int((at_top.all(axis=0) & finished).sum())
        table = tuple(sorted(seating.picks, key=self._picks.index))
        self._tables[table].update(draws=drawn, runs=len(outcomes))
        self._digests[seating] = outcome_digest(outcomes, self._digests[seating])
        self._statuses += np.bincount(outcomes.status, minlength=len(Status))

    def _points(self, outcomes: Outcomes, finished: Column) -> Scores:
        """A row for each seat, where more is better. An unfinished run has 0 for all."""
        missing = np.full(len(outcomes), np.nan)
        if len(self._seats) == 2:
            reported = outcomes.metrics.get(DRAW, missing)
            self._reports_draws |= bool((finished & ~np.isnan(reported)).any())
            wins = np.stack([outcomes.won, ~outcomes.won]) & finished & ~(reported > 0)
            return np.asarray(wins, np.float64)
        names = [f"{seat}_score" for seat in self._seats]
        points: Scores = np.where(
            finished, [outcomes.metrics.get(name, missing) for name in names], 0.0
        )
        for name in (name for name, row in zip(names, points, strict=True) if np.isnan(row).any()):
            raise BalanceLabError(
                f"with {len(names)} seats every run must report the metric '{name}'",
                hint="Give each seat its points, or 1 for the winner and 0 for the others. "
                + suggest(name, outcomes.metrics.keys() - set(names)),
            )
        return points

    def standings(self, rule: Rule, alpha: float, flags: Sequence[MatchupFlag] = ()) -> Standings:
        """`flags` are those that were found in another way."""
        picks, fairness, means = self._judged, self._fairness, self._means
        judged = partial(_judged, rule=rule, alpha=alpha)
        pairings = [
            self._pairing(pick, other, judged(means["pair", pick, other], fairness.band))
            for pick in picks
            for other in self._others(pick)
        ]
        rows = [
            cast(Standing, {"pick": pick, **judged(means["field", pick], fairness.pick_band)})
            for pick in picks
        ]
        # Of two seats, the second's score follows from the first's.
        places = range(len(self._seats) if len(self._seats) > 2 else 1)
        seats = [judged(means["seat", place], fairness.seat_band) for place in places]
        flags = [
            *(flag for pick in picks for flag in self._pick_flags(pick, alpha)),
            *self._seat_flags(seats),
            *self._stalemates(alpha),
            *self._inert_seats(),
            *flags,
        ]
        verdicts = {row["verdict"] for row in (*pairings, *rows, *seats)}
        draws = sum(table["draws"] for table in self._tables.values())
        verdict: Literal["OK", "INCONCLUSIVE", "UNBALANCED"] = "OK"
        if verdicts & {"TOO_LOW", "TOO_HIGH"} or any(f["flag"] != "NO_EFFECT" for f in flags):
            verdict = "UNBALANCED"
        elif flags or "INCONCLUSIVE" in verdicts:
            verdict = "INCONCLUSIVE"
        finished = int(self._statuses[Status.FINISHED])
        found = Standings(
            verdict=verdict,
            matchups=pairings,
            picks=rows,
            first_seat=seats[0],
            draw_rate=draws / finished if self._reports_draws and finished else None,
            broken=int(self._statuses[Status.BROKEN]),
            timed_out=int(self._statuses[Status.TIMED_OUT]),
            flags=flags,
        )
        if len(seats) > 1:
            later = zip(self._seats[1:], seats[1:], strict=True)
            found["later_seats"] = [SeatScore(seat=name, **score) for name, score in later]
            for row in rows:
                row["win_share"] = _mean(means["wins", row["pick"]], alpha)
        if len(self._styles) > 1:
            found["styles"] = [self._style(style, alpha) for style in self._styles]
        return found

    def metagame(self, alpha: float) -> Metagame:
        if self._only is not None or self._statuses.sum() > self._statuses[Status.FINISHED]:
            return {}
        return metagame(self._picks, self._means, len(self._seats), alpha)

    def _others(self, pick: str) -> list[str]:
        return [other for other in self._picks if other != pick]

    def _pairing(self, pick: str, against: str, score: Score) -> Pairing:
        ours, theirs = self._tallies[pick, against], self._tallies[against, pick]
        turned = {**theirs, "wins": theirs["losses"], "losses": theirs["wins"]}
        seated = {"seated_first": dict(ours), "seated_second": turned}
        return cast(Pairing, {"pick": pick, "against": against, **score, **seated})

    def _style(self, style: str, alpha: float) -> StyleScore:
        means = self._means
        picks = [
            PickMean(pick=one, **_mean(means["style", style, one], alpha)) for one in self._judged
        ]
        return StyleScore(seat_style=style, **_mean(means["style", style], alpha), picks=picks)

    def _pick_flags(self, pick: str, alpha: float) -> Iterator[MatchupFlag]:
        """Every condition must be shown. Only the field's test is repeated over the picks."""
        low, high = self._fairness.pick_band
        overall = self._means.widest(("field", pick), alpha / len(self._picks))
        pairs = [self._means.widest(("pair", pick, other), alpha) for other in self._others(pick)]
        if overall.low > high and all(pair.low > low for pair in pairs):
            message = f"{pick} scores over {high:.0%} against the field, and nothing counters it"
            yield MatchupFlag(flag="DOMINANT", message=message, picks=[pick])
        if overall.high < low and all(pair.high < high for pair in pairs):
            message = f"{pick} scores under {low:.0%} against the field, and counters nothing"
            yield MatchupFlag(flag="USELESS", message=message, picks=[pick])

    def _seat_flags(self, seats: Sequence[Score]) -> Iterator[MatchupFlag]:
        if len(seats) > 1:
            for name, seat in zip(self._seats, seats, strict=True):
                if edge := {"TOO_HIGH": "an advantage", "TOO_LOW": "a handicap"}.get(
                    seat["verdict"]
                ):
                    yield MatchupFlag(flag="SEAT_ADVANTAGE", message=f"the seat '{name}' is {edge}")
        elif favoured := {"TOO_HIGH": "first", "TOO_LOW": "second"}.get(seats[0]["verdict"]):
            text = f"the {favoured} seat has the advantage, which pulls every matchup towards 50%"
            if favoured == "second" and not self._reports_draws:
                text += f". If the game has draws, report the metric '{DRAW}'"
            yield MatchupFlag(flag="SEAT_ADVANTAGE", message=text)

    def _stalemates(self, alpha: float) -> Iterator[MatchupFlag]:
        # A seed's seatings count as one run: they may well be drawn together.
        runs = self._means["seat", 0][0].n
        for picks, table in self._tables.items():
            rate = table["draws"] / table["runs"]
            spread = Moments(runs, rate, runs * rate * (1 - rate))
            if score_interval(spread, alpha / len(self._tables)).low > self._fairness.max_draws:
                message = f"{' against '.join(picks)} is a draw {rate:.0%} of the time"
                yield MatchupFlag(flag="STALEMATE", message=message, picks=list(picks))

    def _inert_seats(self) -> Iterator[MatchupFlag]:
        """A bot that never reads a seat's input would otherwise look perfectly balanced."""
        for seat, name in enumerate(self._seats):
            rest = [(picks[:seat], picks[seat + 1 :], styles) for picks, styles in self._digests]
            distinct = set(zip(rest, self._digests.values(), strict=True))
            if len(distinct) == len(set(rest)) and self._statuses[Status.FINISHED]:
                message = f"the pick in '{name}' changed no run: does the game read that input?"
                yield MatchupFlag(flag="NO_EFFECT", message=message)


def _mean(either_way: list[Moments], alpha: float) -> Mean:
    least, most = (score_interval(scores, alpha) for scores in either_way)
    score = least.estimate if least.estimate == most.estimate else None
    return Mean(score=score, ci_low=least.low, ci_high=most.high)


def _judged(either_way: list[Moments], band: Band, rule: Rule, alpha: float) -> Score:
    intervals = [score_interval(scores, alpha) for scores in either_way]
    verdict = judge_either_way(intervals, band, rule, either_way[0].n)
    return Score(**_mean(either_way, alpha), verdict=verdict)
