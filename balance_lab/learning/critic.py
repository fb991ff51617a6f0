"""The chance of winning from each choice of one decision, which tells luck from good play."""

import numpy as np
from scipy.special import expit, logit

from balance_lab.learning.basis import Basis, Floats
from balance_lab.learning.experience import MANY_CHOICES, Choices
from balance_lab.learning.ridge import Ridge

MAX_LEVELS, MAX_OFFERS = 50, 24
FOLDS = 150  # and a third as many with many choices
# Newton's steps overshoot where a value is near 0 or 1, so they are held back.
_LEAST_SLOPE, _STEP, _MOST_LOG_ODDS, _MOST_OVERSHOOT = 0.02, 0.8, 7.0, 0.3


class Critic:
    """A logistic regression. It is never played, so it may see more than the player does."""

    def __init__(self, choices: Choices, past: Floats, mean_reward: float, seed: int) -> None:
        """`past` has columns that tell of each choice's run so far."""
        levels = tuple(choices.level_names[:MAX_LEVELS])
        folds = FOLDS // 3 if len(choices) > MANY_CHOICES else FOLDS
        basis = Basis.over(levels, choices.state_names, choices.state, folds, seed)
        offers = _offers(choices)
        self._terms = np.hstack([choices.terms(basis), offers, past], dtype=np.float32)
        self._terms[:, 1:] -= self._terms[:, 1:].mean(0, np.float64)
        self._ridge = Ridge(np.r_[basis.groups, [-1] * offers.shape[1], [-2] * past.shape[1]])
        self._start = float(logit(mean_reward))
        self.values: Floats = np.full(len(choices), mean_reward)

    def improve(self, errors: Floats, *, reweigh: bool) -> None:
        """`errors` are how far each value seems to be too low."""
        terms, values = self._terms, self.values
        errors = np.clip(values + errors, -_MOST_OVERSHOOT, 1 + _MOST_OVERSHOOT) - values
        moments = (errors.astype(np.float32) @ terms).astype(float)
        if reweigh:
            slopes = values * (1 - values) + _LEAST_SLOPE
            weighted = terms * np.sqrt(slopes, dtype=np.float32)[:, None]
            gram = (weighted.T @ weighted).astype(float)
            self._ridge.reweigh(gram, moments, float(errors @ (errors / slopes)), len(errors))
        self._ridge.step(moments, _STEP)
        log_odds = self._start + (terms @ self._ridge.weights.astype(np.float32)).astype(float)
        self.values = expit(np.clip(log_odds, -_MOST_LOG_ODDS, _MOST_LOG_ODDS))


def _offers(choices: Choices) -> Floats:
    """How many options each choice has, and the means of their commonest features."""
    sizes = np.diff(choices.first, append=len(choices.chances))
    means = choices.mixed(1 / sizes[choices.choice_of])
    counts = np.bincount(means.indices, minlength=means.shape[1])
    commonest = np.argsort(-counts, kind="stable")[:MAX_OFFERS]
    offers = np.column_stack([means[:, commonest].toarray(), sizes])
    spread = offers.std(0)
    varies = spread > 1e-6 * np.abs(offers).max(0)
    scaled: Floats = (offers - offers.mean(0))[:, varies] / spread[varies]
    return scaled
