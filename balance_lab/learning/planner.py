"""A second way to learn a decision: working back from the ends of runs, one step at a time.

This is fitted Q-iteration. It needs few runs where the state tells all that matters, and misleads
where it does not. So it counts for as much as it has foretold of runs that it had not yet seen.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from balance_lab.learning.actor import Actor
from balance_lab.learning.basis import Floats
from balance_lab.learning.experience import Choices, History
from balance_lab.learning.network import HIDDEN, UNITS, Network
from balance_lab.learning.scorer import Scorer
from balance_lab.learning.transitions import other_outcomes

MIN_STEPS = 500  # from one choice of the decision to its next
MAX_STEPS_A_RUN, MAX_FEATURES, MAX_STATE = 30, 64, 16
LATEST_CHOICES = 30_000  # that it is fitted to
RUNS_A_SWEEP, FEWEST_SWEEPS, MOST_SWEEPS = 10, 8, 40
FIRST_RATE, LAST_RATE = 0.02, 0.004  # of learning, within a round
FULL_PACE = 0.2  # the share of the runs that are new, from which it learns at those rates
# Its part in what the two ways foretold: below the first it is left out, and from the second it
# plays alone. The test leans against it, as the errors that judge both are the actor's own.
DOUBTED, TRUSTED = 0.15, 0.5
# The rounds of tests before it plays. A wrong one that played at once would avoid its own disproof.
PROBATION = 4
LOYALTY = 3.0  # the precision with which each weight of an earlier training is believed
FADE = 0.7  # of what the earlier rounds showed
# It is no longer fitted once it has been left out for so many rounds in a row, past so many runs.
PATIENCE, FAIR_TRIAL = 3, 700


class Planner:
    """Of one decision, from round to round."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._network: Network | None = None
        self._rivals: tuple[Scorer, ...] = ()  # the actor's scorer and its own, of the last round
        self._gram, self._moments = np.zeros((2, 2)), np.zeros(2)
        self.shares: list[float] = []  # that it has earned, round by round

    def blended(
        self, history: History, choices: Choices, start: Scorer, actor: Actor, errors: Floats
    ) -> Scorer:
        """The actor's scorer, with its own share mixed in. `errors` are what that one leaves."""
        fitted, goes_on = actor.scorer(), bool(start.basis.units.size)
        if not self._suits(history, choices, 1 if goes_on else MIN_STEPS):
            self._rivals = ()
            return fitted
        if self._rivals:
            is_new = history.run_of[choices.at] >= len(history.rewards) - history.new_runs
            self.shares.append(self._share(*actor.foretold(self._rivals, errors, is_new)))
        own = self._fit(history, choices.latest(LATEST_CHOICES), start, actor)
        self._rivals = fitted, own
        # Of an earlier training each has its own part, so that even shares play as that did.
        share = self.shares[-1] if len(self.shares) >= PROBATION else 0.5 * goes_on
        return actor.with_gaps(fitted.blended(own, share))

    def _suits(self, history: History, choices: Choices, fewest_steps: int) -> bool:
        runs = len(np.unique(history.run_of[choices.at]))
        return (
            fewest_steps <= len(choices) - runs <= MAX_STEPS_A_RUN * runs
            and choices.features.shape[1] <= MAX_FEATURES
            and 0 < len(choices.state_names) <= MAX_STATE
            and (runs < FAIR_TRIAL or self.shares[-PATIENCE:] != [0] * PATIENCE)
        )

    def _share(self, gram: Floats, moments: Floats) -> float:
        self._gram, self._moments = FADE * self._gram + gram, FADE * self._moments + moments
        root = np.linalg.cholesky(self._gram + 1e-9 * (1 + self._gram.trace()) * np.eye(2))
        weights, _ = nnls(root.T, np.linalg.solve(root, self._moments))
        return float(np.interp(weights[1] / max(weights.sum(), 1e-9), (DOUBTED, TRUSTED), (0, 1)))

    def _fit(self, history: History, choices: Choices, start: Scorer, actor: Actor) -> Scorer:
        basis, run_of = actor.basis.cut_to(0), history.run_of[choices.at]
        steps = np.flatnonzero(run_of[1:] == run_of[:-1])
        picks = choices.features[choices.picked].toarray() * actor.scale
        centre = picks.mean(0)
        features = np.column_stack([np.ones(len(picks)), picks - centre]).astype(np.float32)
        inputs = np.ascontiguousarray(choices.terms(basis))
        # A step is judged by the states that it could have led to, with the next choice's options.
        states = other_outcomes(choices.state, picks, steps, self._random)
        imagined = np.vstack([replace(choices, state=state).terms(basis) for state in states])
        imagined, places = np.unique(imagined, axis=0, return_inverse=True)
        is_new = self._network is None
        # A level or an option's name is in a tuple, as a number may have the same name.
        network = self._network = Network(
            [None, *zip(basis.levels), *basis.state],
            [None, *zip(choices.names), *choices.numbers],
            self._random,
            self._network,
        )
        earlier = start.basis
        if goes_on := 0 < earlier.hidden.shape[1] <= HIDDEN and earlier.units.shape[1] <= UNITS:
            rows = choices.weights(start)[:, earlier.unit_span] / actor.scale[:, None]
            layers = earlier.hidden, earlier.units, rows
            network.hold_to(layers, LOYALTY / len(choices), starts=is_new)

        def weights() -> tuple[Floats, Floats]:
            """Of the units: what all options share, and a row for each feature."""
            last = network.layers[-1]
            return last[0] - centre @ last[1:], last[1:] * actor.scale[:, None]

        def values() -> Floats:
            units, (shared, rows) = network.units(imagined), weights()
            base, each = units @ shared, []
            for at in places.reshape(len(states), -1):
                each.append(expit(base[at] + choices.bests(choices.weighed(units[at], rows))))
            mean: Floats = np.mean(each, 0)
            return mean

        targets = history.rewards[run_of].astype(np.float32)
        sweeps = min(max(history.new_runs // RUNS_A_SWEEP, FEWEST_SWEEPS), MOST_SWEEPS)
        # A few new runs should mend it, and not shake it up.
        pace = min(history.new_runs / len(history.rewards) / FULL_PACE, 1)
        for sweep, rate in enumerate((pace * np.geomspace(FIRST_RATE, LAST_RATE, sweeps)).tolist()):
            # It starts from how the runs ended, for longer where that alone is what it lacks.
            if not is_new or (sweep and not goes_on):
                targets[steps] = values()[steps + 1]
            network.fit(inputs, features, targets, rate)
        hidden, units, kept = network.pruned(inputs)
        rows = np.pad(weights()[1][:, kept], ((0, 0), (len(hidden), 0)))
        return Scorer(replace(basis, hidden=hidden, units=units), *choices.named(rows), 1.0, 1.0)
