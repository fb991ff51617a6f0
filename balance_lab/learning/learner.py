"""One player in training: it plays a round, and refits all that it remembers.

The method is Q(lambda) with off-policy corrections (Harutyunyan and others, 2016).
"""

import numpy as np
from scipy import sparse

from balance_lab.learning.actor import Actor
from balance_lab.learning.critic import Critic
from balance_lab.learning.experience import Experience, History, Indexes
from balance_lab.learning.players import Player
from balance_lab.learning.scorer import UNTRAINED, Floats, Scorer
from balance_lab.learning.tuning import H

MAX_PAST_PICKS = 24


class Learner:
    """`start` is a player to go on from, or nothing."""

    def __init__(self, start: Player, seed: int) -> None:
        self._start, self._seed = start, seed
        self.experience = Experience()
        self.player: dict[str, Scorer] = dict(start)
        self.exploring: dict[str, float] = {}  # see `policy_of`
        self.has_learned = False

    def refit(self) -> None:
        rewards = self.experience.rewards()
        if len(rewards) < 2 or np.ptp(rewards) == 0:
            return
        history = self.experience.history()
        actors, runs = self._actors(history), _Runs(history)
        past = runs.sums_before(_surprises(history, actors))
        if H.age:
            age = np.log(history.run_of + 10.0)
            past = np.column_stack([past, (age - age.mean()) / max(age.std(), 1e-9) * 2])
        critics = {
            name: Critic(choices, past[choices.at], float(rewards.mean()), self._seed + 1)
            for name, choices in history.decisions.items()
        }
        values, regrets = np.zeros((2, len(history.run_of)))
        lengths = len(values) / len(rewards)

        def errors(reach: float) -> Floats:
            for name, choices in history.decisions.items():
                values[choices.at] = own = critics[name].values
                regrets[choices.at] = actors[name].regrets * _slopes(own)
            return runs.traced(runs.following(values) + regrets - values, reach)

        for turn in range(H.it):
            # A decision that is made seldom has its effect long after.
            leak = 0.0 if turn < H.mc else min(1 - H.lam, H.hor / lengths)
            of_critic = errors(1 - leak)
            for name, choices in history.decisions.items():
                critics[name].improve(of_critic[choices.at], reweigh=turn in H.rv)
            for name, choices in history.decisions.items() if turn >= H.mc else ():
                own = errors(1 - leak * len(choices) / len(values))[choices.at]
                actors[name].improve(own, _slopes(critics[name].values), reweigh=turn in H.rw)
            if H.v:
                print(
                    turn,
                    [(round(float(a.scores.std()), 3)) for a in actors.values()],
                    round(float(values.mean()), 3),
                    round(float(values.std()), 3),
                    round(float(np.std(of_critic)), 3),
                )
        for name, actor in actors.items():
            self.player[name] = actor.scorer()
            self.exploring[name] = max(H.c * min(1, (H.L0 / lengths) ** H.cl) * actor.doubt, 1e-6)
        self.has_learned = True

    def _actors(self, history: History) -> dict[str, Actor]:
        return {
            name: Actor(
                choices,
                self._start.get(name, UNTRAINED),
                self.player.get(name, UNTRAINED),
                H.tp * self.exploring.get(name, UNTRAINED.gap),
                H.g * min(1 - H.lam, H.hor * len(history.rewards) / len(history.run_of)),
                self._seed,
            )
            for name, choices in history.decisions.items()
        }


def _slopes(values: Floats) -> Floats:
    """How much chance of winning a unit of score is worth at each value."""
    slopes: Floats = values * (1 - values) + H.eps
    return slopes


def _surprises(history: History, actors: dict[str, Actor]) -> Floats:
    """For every choice, what its pick had more of than was expected, in the commonest features.

    Their sums let a critic credit what the state does not show, such as a card put into the deck.
    """
    table = sparse.block_diag([actor.surprises for actor in actors.values()], format="csc")
    chosen = np.argsort(-table.power(2).sum(0).ravel(), kind="stable")
    surprises = np.zeros((table.shape[0], min(table.shape[1], MAX_PAST_PICKS * H.past)))
    at = np.concatenate([choices.at for choices in history.decisions.values()])
    surprises[at] = table[:, np.asarray(chosen).ravel()[: surprises.shape[1]]].toarray()
    return surprises


class _Runs:
    """Sums along each run, over columns that hold every run's choices end to end."""

    def __init__(self, history: History) -> None:
        run_of = history.run_of
        self._first: Indexes = np.searchsorted(run_of, run_of)
        self._stop: Indexes = np.searchsorted(run_of, run_of, "right")
        self._left = self._stop - np.arange(len(run_of))
        self._rewards = history.rewards[run_of]

    def following(self, values: Floats) -> Floats:
        """The value of the next choice, or after the last the run's reward."""
        return np.where(self._left == 1, self._rewards, np.roll(values, -1))

    def traced(self, errors: Floats, reach: float) -> Floats:
        """Each error with the later ones of its run, which fade by `reach` at each step."""
        sums, span = errors.copy(), 1
        while span < self._left.max():
            sums[:-span] += reach**span * np.where(self._left[:-span] > span, sums[span:], 0)
            span *= 2
        return sums

    def sums_before(self, columns: Floats) -> Floats:
        sums = np.cumsum(columns, 0) - columns
        return sums - sums[self._first]
