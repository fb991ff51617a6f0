"""The scorer of one decision while it is fitted: what each option adds to the chance of winning.

Each pick is compared with what the player's own dice could have picked there. So the estimate is of
cause, whatever the critic gets wrong and whatever the state leaves out.
"""

from dataclasses import replace

import numpy as np

from balance_lab.learning.experience import CHUNK, Choices, Indexes
from balance_lab.learning.ridge import Ridge
from balance_lab.learning.scorer import Basis, Floats, Rows, Scorer, plausibility
from balance_lab.learning.tuning import H
from balance_lab.runners.choosing import HINT, SCALED_HINT, TOP_HINT

MAX_LEVELS = 12  # with more, a level's own numbers must be in the state
MAX_WEIGHTS = 400
_CURVED_ROWS = 12
_LATEST = 2000  # choices that show how the player now plays


class Actor:
    """It fits a correction to `start`, which is a hint's order or an earlier training."""

    def __init__(
        self, choices: Choices, start: Scorer, latest: Scorer, gap: float, greed: float, seed: int
    ) -> None:
        self._gap, self._greed = gap, greed
        self._choices, self._basis = choices, _basis(choices, start, seed)
        self._start = start if start.basis.state == self._basis.state else _constant_part(start)
        self._start_scores = choices.scores(self._start)
        self.scores = choices.scores(latest)
        self.regrets = self._regrets()
        surprise = -choices.chances
        surprise[choices.picked] += 1
        self._surprise = surprise

        features, names = choices.features, len(choices.names)
        self._scale = np.ones(features.shape[1])
        mean, square = features.mean(0)[names:], features.power(2).mean(0)[names:]
        self._scale[names:] = 0.5 / np.sqrt(np.maximum(square - mean**2, 1e-12 * square + 1e-300))
        self.surprises = choices.mixed(surprise).multiply(self._scale).tocsr().astype(np.float32)
        self._terms = choices.terms(self._basis)
        self._centre = np.r_[0, self._terms[:, 1:].mean(0)]
        self._terms -= self._centre
        self._widths = _widths(self.surprises.power(2).sum(0), self._basis)
        self._rows, self._columns = np.nonzero(np.arange(len(self._centre)) < self._widths[:, None])
        is_hint = [name in (HINT, SCALED_HINT, TOP_HINT) for name in choices.numbers]
        kind = np.r_[[0] * names, np.where(is_hint, 2, 1)].astype(int)
        # The last weight scales the start as a whole.
        self._ridge = Ridge(np.r_[5 * kind[self._rows] + self._basis.groups[self._columns], 15])
        self._start_surprise = choices.totals(surprise * self._start_scores)
        self._fitted = self._start_scores

    def _regrets(self) -> Floats:
        """What each pick gave up against a player that takes options within about `gap`."""
        choices = self._choices
        gaps = choices.gaps(self.scores)
        shares = plausibility(gaps, self._gap) + (gaps == 0)
        keen, as_played = (
            choices.totals(shares * gaps) / choices.totals(shares),
            choices.totals(choices.chances * gaps),
        )
        return gaps[choices.picked] - as_played + self._greed * (as_played - keen)

    def improve(self, errors: Floats, slopes: Floats, *, reweigh: bool) -> None:
        """`errors` are how much better each pick turned out than its score said."""
        choices, ridge = self._choices, self._ridge
        errors = errors + slopes * choices.totals(self._surprise * (self.scores - self._fitted))
        table = self.surprises.T @ np.multiply(
            self._terms, errors[:, None], dtype=np.float32, order="C"
        )
        moments = np.r_[table[self._rows, self._columns], self._start_surprise @ errors]
        if reweigh:
            ridge.reweigh(
                self._gram(slopes), moments, float(errors @ (errors / slopes)), len(errors)
            )
            self._information = float(slopes @ choices.totals(self._surprise**2))
        ridge.step(moments)
        corrections = choices.weighed(self._terms, self._weights())
        self.scores = self._fitted = (1 + ridge.weights[-1]) * self._start_scores + corrections
        self.regrets = self._regrets()

    @property
    def doubt(self) -> float:
        """The usual standard error of a gap between two scores."""
        ridge = self._ridge
        return float(np.sqrt(2 * ridge.noise * ridge.freedom / max(self._information, 1e-9)))

    def scorer(self) -> Scorer:
        choices, weights = self._choices, self._weights()
        weights[:, 0] -= weights @ self._centre
        rows = [row[:width] for row, width in zip(weights, self._widths, strict=True)]
        of_start, start = 1 + self._ridge.weights[-1], self._start
        gaps = choices.gaps(self.scores)
        leads = np.minimum.reduceat(np.where(gaps > 0, gaps, np.inf), choices.first)
        real = np.flatnonzero(np.isfinite(leads))[-_LATEST:]
        gap = float(np.median(leads[real])) if len(real) else start.gap
        plausible = choices.totals(plausibility(gaps, gap))[real].mean() if len(real) else 1.0
        names = dict(zip(choices.names, rows, strict=False))
        numbers = dict(zip(choices.numbers, rows[len(names) :], strict=True))
        return Scorer(
            self._basis,
            _added(names, start.names, of_start),
            _added(numbers, start.numbers, of_start),
            gap,
            float(plausible),
        )

    def _weights(self) -> Floats:
        weights = np.zeros((len(self._scale), len(self._centre)))
        weights[self._rows, self._columns] = self._ridge.weights[:-1]
        return weights * self._scale[:, None]

    def _gram(self, slopes: Floats) -> Floats:
        gram = np.zeros((len(self._rows) + 1,) * 2)
        for start in range(0, len(slopes), CHUNK):
            span, root = (
                slice(start, start + CHUNK),
                np.sqrt(slopes[start : start + CHUNK], dtype=np.float32),
            )
            surprises = self.surprises[span].toarray("F") * root[:, None]
            design = np.empty((len(root), len(gram)), np.float32, "F")
            design[:, -1], column = self._start_surprise[span] * root, 0
            terms = self._terms[span]
            for row, width in enumerate(self._widths.tolist()):
                np.multiply(
                    surprises[:, row, None], terms[:, :width], design[:, column : column + width]
                )
                column += width
            gram += design.T @ design
        return gram


def _basis(choices: Choices, start: Scorer, seed: int) -> Basis:
    """The start's own where the state is still the same, so that its rows keep their meaning."""
    if start.basis.state and start.basis.state == choices.state_names:
        scaling = start.basis.scaling.copy()
        scaling[:, 0] = np.minimum(scaling[:, 0], choices.state.min(0))
        scaling[:, 1] = np.maximum(scaling[:, 1], choices.state.max(0))
        return replace(start.basis, scaling=scaling)
    levels = tuple(choices.level_names) if 1 < len(choices.level_names) <= MAX_LEVELS else ()
    return Basis.over(levels, choices.state_names, choices.state, H.m, seed)


def _constant_part(scorer: Scorer) -> Scorer:
    names, numbers = (
        {name: row[:1] for name, row in of.items()} for of in (scorer.names, scorer.numbers)
    )
    return replace(scorer, basis=Basis(), names=names, numbers=numbers)


def _widths(masses: Floats, basis: Basis) -> Indexes:
    """How many terms each feature gets. Those that picks differ in most get the most."""
    order = np.argsort(-masses, kind="stable")[: np.count_nonzero(masses > 1e-9)]
    widths, plain = np.ones(len(masses), np.intp), len(basis.groups) - len(basis.terms)
    spare = max(H.P - len(masses), H.P // 4)
    straight = order[: spare // max(plain - 1, 1)]
    widths[straight] = plain
    spare -= len(straight) * (plain - 1)
    curved = straight[:_CURVED_ROWS]
    widths[curved] += min(len(basis.terms), spare // max(len(curved), 1))
    return widths


def _added(rows: Rows, more: Rows, share: float) -> Rows:
    total = dict(rows)
    for name, row in more.items():
        own = total.get(name, np.zeros(1))
        total[name] = np.zeros(max(len(own), len(row)))
        total[name][: len(own)] += own
        total[name][: len(row)] += share * row
    return total
