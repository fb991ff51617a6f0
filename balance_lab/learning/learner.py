"""One player in training. After each round of runs it refits all that it remembers.

The method is Peng's Q(lambda), by least squares, with each pick's own surprise taken out. A
`Planner` is tried beside it on the same runs.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from scipy import sparse

from balance_lab.learning.actor import Actor, covering
from balance_lab.learning.basis import Floats
from balance_lab.learning.critic import Critic
from balance_lab.learning.experience import Choices, Experience, History, Indexes
from balance_lab.learning.planner import Planner
from balance_lab.learning.players import Player
from balance_lab.learning.scorer import UNTRAINED

MAX_PAST_PICKS = 64
# At each choice a return takes this share from the critic, and the rest from what came after.
# More would hide what a pick does that the state never shows.
MOST_TRUST = 0.3
TRUSTS_A_RUN = 8  # in a long run, so that the outcome still reaches its first choices
# The critic starts alone, on plain outcomes. Each of the two finds its penalties at these turns.
TURNS, FIRST_ACTOR_TURN, CRITIC_REWEIGHS = 12, 2, (0, 1, 3)
EXPLORED_ERRORS = 2.0  # an option gets tried while it is within about so many standard errors
# Where a run is one choice, runs are dear: they go to the options that could still be the best.
EXPLORED_IF_SINGLE, OPTIMISM = 0.4, 2.5
KEENNESS = 0.1  # of that gap, within which the player that is aimed at still wavers


class Learner:
    """`start` is a player to go on from, or nothing."""

    def __init__(self, start: Player, seed: int) -> None:
        self._start, self._seed = start, seed
        self.experience = Experience()
        self.player = self.earlier_player = start
        self.explorer = dict(start)  # who plays the next round
        self.exploring: dict[str, float] = {}  # see `policy_of`
        self.has_learned = False
        self.planners: defaultdict[str, Planner] = defaultdict(partial(Planner, seed))

    def refit(self) -> None:
        rewards = self.experience.rewards()
        if len(rewards) < 2 or np.ptp(rewards) == 0:
            return
        history, length = self.experience.history(), self.experience.choices_a_run
        trust = min(MOST_TRUST, TRUSTS_A_RUN / length)
        if is_single := length == 1:
            # Nothing follows the choice, so rounds can be compared with each other too.
            pooled = {name: one.pooled() for name, one in history.decisions.items()}
            history = history._replace(decisions=pooled)
        actors, starts = {}, {}
        for name, choices in history.decisions.items():
            start, latest = (one.get(name, UNTRAINED) for one in (self._start, self.player))
            starts[name] = covering(start, choices)
            actors[name] = Actor(choices, starts[name], latest, self._seed, is_single=is_single)
        runs = _Runs(history)
        past = np.column_stack([runs.sums_before(_surprises(history, actors)), _ages(history)])
        past *= not is_single
        critics = {
            name: Critic(choices, past[choices.at], float(rewards.mean()), self._seed + 1)
            for name, choices in history.decisions.items()
        }
        values, regrets = np.zeros((2, len(history.run_of)))

        def errors(reach: float) -> Floats:
            for name, choices in history.decisions.items():
                values[choices.at] = critics[name].values
            return runs.traced(runs.following(values) + regrets - values, reach)

        def errors_of(choices: Choices) -> Floats:
            # A decision that is seldom made has its effect long after.
            return errors(1 - trust * len(choices) / len(values))[choices.at]

        def note_regrets(name: str) -> None:
            gap = KEENNESS * self.exploring.get(name, UNTRAINED.gap)
            # Credit for better play than was played compounds, unless it stays within the trust.
            regrets[history.decisions[name].at] = actors[name].regrets(gap, trust * (not is_single))

        for turn in range(TURNS):
            of_critics = errors(1 if turn < FIRST_ACTOR_TURN else 1 - trust)
            for name, choices in history.decisions.items():
                critics[name].improve(of_critics[choices.at], reweigh=turn in CRITIC_REWEIGHS)
            for name in actors if turn == FIRST_ACTOR_TURN else ():
                actors[name].set_stakes(critics[name].values)
                note_regrets(name)
            for name, choices in history.decisions.items() if turn >= FIRST_ACTOR_TURN else ():
                actors[name].improve(errors_of(choices))
                note_regrets(name)
        self.earlier_player = self.player
        self.player = dict(self.player)
        for name, choices in history.decisions.items():
            self.player[name] = self.planners[name].blended(
                history, choices, starts[name], actors[name], errors_of(choices)
            )
        self.experience.new_runs = 0
        self.explorer = {**self.player}
        for name, actor in actors.items():
            self.explorer[name] = actor.with_optimism(self.player[name], OPTIMISM * is_single)
            errors_wide = EXPLORED_IF_SINGLE if is_single else EXPLORED_ERRORS
            self.exploring[name] = errors_wide * actor.doubt
        self.has_learned = True


def _surprises(history: History, actors: dict[str, Actor]) -> Floats:
    """For every choice, what its pick had more of than was expected, in the commonest features.

    Their sums let a critic credit what the state does not show, such as a card put into the deck.
    """
    table = sparse.csc_array(sparse.block_diag([actor.surprises for actor in actors.values()]))
    chosen = np.argsort(-table.power(2).sum(0), kind="stable")[:MAX_PAST_PICKS]
    surprises = np.zeros((table.shape[0], len(chosen)))
    at = np.concatenate([choices.at for choices in history.decisions.values()])
    surprises[at] = table[:, chosen].toarray()
    return surprises


def _ages(history: History) -> Floats:
    """How far training had got, since the same state is worth more to a better player."""
    ages = np.log(history.run_of + 10.0)
    scaled: Floats = 2 * (ages - ages.mean()) / ages.std()
    return scaled


class _Runs:
    """Sums along each run, over columns that hold every run's choices end to end."""

    def __init__(self, history: History) -> None:
        run_of = history.run_of
        self._first: Indexes = np.searchsorted(run_of, run_of)
        self._left = np.searchsorted(run_of, run_of, "right") - np.arange(len(run_of))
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
