"""The chance of winning from each choice of one decision, which tells luck from good play."""

import numpy as np
from scipy.special import expit

from balance_lab.learning.experience import Choices
from balance_lab.learning.ridge import Ridge
from balance_lab.learning.scorer import Basis, Floats
from balance_lab.learning.tuning import H

MAX_LEVELS, MAX_OFFERS = 50, 24
_LIMIT = 7.0  # of log-odds


class Critic:
    """A logistic regression. It is never played, so it sees more than the player does."""

    def __init__(self, choices: Choices, past: Floats, mean_reward: float, seed: int) -> None:
        """`past` has columns that tell of each choice's run so far."""
        levels = tuple(choices.level_names[:MAX_LEVELS]) if len(choices.level_names) > 1 else ()
        folds = H.mv if len(choices) < 30_000 else H.mv // 2
        basis = Basis.over(levels, choices.state_names, choices.state, folds, seed)
        sizes = np.diff(choices.first, append=len(choices.chances))
        offers = choices.mixed(1 / sizes[choices.choice_of])
        commonest = np.argsort(
            -np.bincount(offers.indices, minlength=offers.shape[1]), kind="stable"
        )
        offered = np.column_stack([offers[:, commonest[:MAX_OFFERS]].toarray(), sizes])
        spread = offered.std(0)
        offered = offered[:, spread > 1e-9] / spread[spread > 1e-9]
        self._terms = np.hstack([choices.terms(basis), offered, past], dtype=np.float32)
        self._terms[:, 1:] -= self._terms[:, 1:].mean(0, np.float64)
        self._ridge = Ridge(np.r_[basis.groups, [5] * offered.shape[1], [6] * past.shape[1]])
        self._start = np.log(mean_reward / (1 - mean_reward))
        self.values: Floats = np.full(len(choices), mean_reward)

    def improve(self, errors: Floats, *, reweigh: bool) -> None:
        """`errors` are how far each value seems to be too low."""
        errors = np.clip(self.values + errors, -0.3, 1.3) - self.values
        moments = (errors.astype(np.float32) @ self._terms).astype(float)
        if reweigh:
            slopes = self.values * (1 - self.values) + H.hv
            weighted = self._terms * np.sqrt(slopes, dtype=np.float32)[:, None]
            self._ridge.reweigh(
                (weighted.T @ weighted).astype(float),
                moments,
                errors @ (errors / slopes),
                len(errors),
            )
        self._ridge.step(moments, H.damp)
        self.values = expit(
            np.clip(
                self._start + (self._terms @ self._ridge.weights.astype(np.float32)).astype(float),
                -_LIMIT,
                _LIMIT,
            )
        )
