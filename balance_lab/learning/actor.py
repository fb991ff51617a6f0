"""The scorer of one decision while it is fitted: what each option adds to the chance of winning.

Each pick is compared with what the player's own dice could have picked there. So the estimate is of
cause, whatever the state leaves out.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from balance_lab.learning.basis import Basis, Floats
from balance_lab.learning.experience import CHUNK, MANY_CHOICES, Choices, Indexes
from balance_lab.learning.ridge import Ridge
from balance_lab.learning.scorer import Scorer, added, plausibility
from balance_lab.runners.choosing import HINT, SCALED_HINT, TOP_HINT

FEW_LEVELS, MAX_LEVELS = 12, 100  # past these, what tells them apart must be in the state
MAX_WEIGHTS = 600  # and half as many with many choices, as time goes by the square
FOLDS = 100
LEAST_STAKE = 0.03
_CURVED_ROWS = 12
_LATEST = 2000  # choices that show how the player now plays
_LEAST_GAP = 1e-9


class Actor:
    """It fits a correction to `start`, which is the hints' order or an earlier training."""

    def __init__(
        self, choices: Choices, start: Scorer, latest: Scorer, seed: int, *, is_single: bool
    ) -> None:
        """`start` covers these choices. Where `is_single`, one name may stand out from many."""
        self._choices = choices
        self._surprise = -choices.chances  # of each option: whether it was picked, less its chance
        self._surprise[choices.picked] += 1
        self.scale = _scales(choices)
        surprises = choices.mixed(self._surprise).multiply(self.scale)
        self.surprises = surprises.tocsr().astype(np.float32)

        start = start.without_network()
        goes_on = start.basis.terms.size
        basis = start.basis
        if not goes_on:
            basis = basis.with_terms(choices.state_of(basis), FOLDS, seed)
        most = MAX_WEIGHTS // (1 + (len(choices) > MANY_CHOICES))
        self._widths = _widths(self.surprises.power(2).sum(0), basis, most)
        self.basis = basis if goes_on else basis.cut_to(int(self._widths.max()))
        self._terms = choices.terms(self.basis)
        self._centre = np.r_[0, self._terms[:, 1:].mean(0, np.float64)]
        self._terms -= self._centre
        self._rows, self._columns = np.nonzero(np.arange(len(self._centre)) < self._widths[:, None])

        self._start = start
        self._start_scores = self._fitted = choices.scores(self._start)
        self._start_surprise = choices.totals(self._surprise * self._start_scores)
        self._scores = choices.scores(latest)
        is_hint = [name in (HINT, SCALED_HINT, TOP_HINT) for name in choices.numbers]
        kinds = np.r_[[0] * len(choices.names), np.where(is_hint, 2, 1)].astype(int)
        # A penalty for each kind of feature with each kind of term. A last weight scales the start.
        groups = 3 * self.basis.groups[self._columns] + kinds[self._rows]
        self._ridge = Ridge(np.r_[groups, -1], 0 if is_single else None)
        self._stakes = self._left_to_win = np.zeros(len(choices))

    def set_stakes(self, values: Floats) -> None:
        """How much chance of winning a unit of score is worth, at each choice's value."""
        self._stakes, self._left_to_win = values * (1 - values) + LEAST_STAKE, 1 - values

    def regrets(self, gap: float, greed: float) -> Floats:
        """What each pick gave up against the play so far, and in the share `greed`, better play."""
        choices = self._choices
        gaps = choices.gaps(self._scores)
        shares = plausibility(gaps, gap) + (gaps == 0)
        as_played = choices.totals(choices.chances * gaps)
        gain = as_played - choices.totals(shares * gaps) / choices.totals(shares)
        # No play gains more than is left to win. Without that bound a fit can feed on itself.
        gain = np.minimum(self._stakes * gain, self._left_to_win)
        regrets: Floats = self._stakes * (gaps[choices.picked] - as_played) + greed * gain
        return regrets

    def improve(self, errors: Floats) -> None:
        """`errors` are how much better each pick turned out than its score said."""
        choices, ridge, stakes = self._choices, self._ridge, self._stakes
        errors = errors + stakes * choices.totals(self._surprise * (self._scores - self._fitted))
        weighed = np.multiply(self._terms, errors[:, None], dtype=np.float32, order="C")
        table = self.surprises.T @ weighed
        moments = np.r_[table[self._rows, self._columns], self._start_surprise @ errors]
        if not ridge.noise:
            ridge.reweigh(self._gram(), moments, float(errors @ (errors / stakes)), len(errors))
        ridge.step(moments)
        corrections = choices.weighed(self._terms, self._weights())
        self._scores = self._fitted = (1 + ridge.weights[-1]) * self._start_scores + corrections

    @property
    def doubt(self) -> float:
        """The usual standard error of a gap between two scores."""
        information = float(self._stakes @ self._choices.totals(self._surprise**2))
        variance = 2 * self._ridge.noise * self._ridge.freedom / max(information, 1e-9)
        return float(np.sqrt(max(variance, _LEAST_GAP)))

    def with_optimism(self, scorer: Scorer, errors: float) -> Scorer:
        """Each name is raised by so many standard errors, which favours those seldom tried."""
        bonuses = errors * self._ridge.errors[:-1][self._columns == 0, None]
        raised = added(scorer.names, dict(zip(self._choices.names, bonuses, strict=False)), 1)
        return replace(scorer, names=raised)

    def scorer(self) -> Scorer:
        choices, start, weights = self._choices, self._start, self._weights()
        weights[:, 0] -= weights @ self._centre
        rows = (row[:width] for row, width in zip(weights, self._widths, strict=True))
        names, numbers = choices.named(rows)
        share = 1 + self._ridge.weights[-1]
        summed = added(names, start.names, share), added(numbers, start.numbers, share)
        return self.with_gaps(Scorer(self.basis, *summed, start.gap, 1.0))

    def with_gaps(self, scorer: Scorer) -> Scorer:
        """With the gaps between its scores as they were in the latest choices."""
        choices = self._choices
        gaps = choices.gaps(choices.scores(scorer))
        leads = np.minimum.reduceat(
            np.where((gaps > _LEAST_GAP) & (choices.chances > 0), gaps, np.inf), choices.first
        )
        real = np.flatnonzero(np.isfinite(leads))[-_LATEST:]
        gap = float(np.median(leads[real])) if len(real) else scorer.gap
        plausible = choices.totals(plausibility(gaps, gap))[real].mean() if len(real) else 1.0
        return replace(scorer, gap=gap, plausible=float(plausible))

    def foretold(
        self, rivals: Sequence[Scorer], errors: Floats, among: NDArray[np.bool_]
    ) -> tuple[Floats, Floats]:
        """X'X and X'y, to regress what these picks gained on whether each rival preferred them."""
        choices, stakes = self._choices, self._stakes
        gained = errors + stakes * choices.totals(self._surprise * self._scores)
        preferred = (choices.gaps(choices.scores(one)) == 0 for one in rivals)
        said = np.array([choices.totals(self._surprise * best) * among for best in preferred])
        return (said * stakes) @ said.T, said @ gained

    def _weights(self) -> Floats:
        weights = np.zeros((len(self.scale), len(self._centre)))
        weights[self._rows, self._columns] = self._ridge.weights[:-1]
        return weights * self.scale[:, None]

    def _gram(self) -> Floats:
        gram = np.zeros((len(self._rows) + 1,) * 2)
        for start in range(0, len(self._stakes), CHUNK):
            span = slice(start, start + CHUNK)
            root, terms = np.sqrt(self._stakes[span], dtype=np.float32), self._terms[span]
            surprises = self.surprises[span].toarray("F") * root[:, None]
            design = np.empty((len(root), len(gram)), np.float32, "F")
            design[:, -1] = self._start_surprise[span] * root
            blocks = np.split(design, np.cumsum(self._widths), 1)[:-1]
            for row, block in enumerate(blocks):
                np.multiply(surprises[:, row, None], terms[:, : block.shape[1]], block)
            gram += design.T @ design
        return gram


def covering(start: Scorer, choices: Choices) -> Scorer:
    """With terms for these choices. Many levels get theirs only where the weights go round."""
    room = MAX_WEIGHTS // 2 // choices.features.shape[1] - len(choices.state_names) - 1
    most = min(max(room, FEW_LEVELS), MAX_LEVELS)
    return start.covering(choices.level_names, choices.state_names, choices.state, most)


def _scales(choices: Choices) -> Floats:
    """So that a number varies about as much as a name does, whatever its unit."""
    numbers = choices.features[:, len(choices.names) :]
    mean, square = numbers.mean(0), numbers.power(2).mean(0)
    spread = np.sqrt(np.maximum(square - mean**2, 1e-6 * square))
    return np.concatenate([np.ones(len(choices.names)), 0.5 / np.where(spread > 0, spread, 1)])


def _widths(masses: Floats, basis: Basis, most: int) -> Indexes:
    """How many terms each feature gets. Those that picks differ in most get the most."""
    order = np.argsort(-masses, kind="stable")[: np.count_nonzero(masses > 1e-9)]
    widths, plain = np.ones(len(masses), np.intp), len(basis.groups) - len(basis.terms)
    spare = max(most - len(masses), most // 4)
    straight = order[: spare // max(plain - 1, 1)]
    widths[straight] = plain
    spare -= len(straight) * (plain - 1)
    curved = straight[:_CURVED_ROWS]
    widths[curved] += min(len(basis.terms), spare // max(len(curved), 1))
    return widths
