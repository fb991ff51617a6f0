"""The learner alone, on logs whose best answer is known."""

import numpy as np
import pytest

from balance_lab.learning import experience
from balance_lab.learning.learner import Learner
from balance_lab.runners.choosing import ChoiceLog, Entry


def log_of(choices):
    """Each is a decision, its state, its options' names and the pick, made at random."""
    entries = []
    for decision, state, options, picked in choices:
        entries.append((Entry.DECISION, decision, picked))
        entries += [(Entry.STATE, name, value) for name, value in state.items()]
        entries += [(Entry.OPTION, name, 1 / len(options)) for name in options]
    kinds, names, values = zip(*entries, strict=True)
    texts, indexes = np.unique(names, return_inverse=True)
    return ChoiceLog(np.array(kinds, np.int8), indexes, np.array(values, float), texts.tolist())


def lead(learner, decision, one, other):
    """In log-odds, over the states that it has seen."""
    choices = learner.experience.history().decisions[decision]
    scores = choices.scores(learner.player[decision])
    first, second = (choices.features[:, [choices.names.index(name)]] for name in (one, other))
    return scores[first.nonzero()[0]].mean() - scores[second.nonzero()[0]].mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_card_that_only_winners_are_offered_gets_no_credit(seed):
    random, learner = np.random.default_rng(seed), Learner({}, seed)
    for _ in range(1500):
        is_lucky, picked = random.random() < 0.5, random.integers(2)
        offered = ["crown" if is_lucky else "sword", "pass"]
        won = random.random() < (0.9 if is_lucky else 0.5 - 0.4 * picked)
        learner.experience.add(log_of([("card", {}, offered, picked)]), "1", won=won, progress=won)
    learner.refit()
    assert lead(learner, "card", "sword", "pass") > 1
    assert abs(lead(learner, "card", "crown", "pass")) < 0.5


@pytest.mark.parametrize("seed", range(3))
def test_an_early_pick_gets_credit_across_many_moves_whose_state_hides_it(seed):
    random, learner = np.random.default_rng(seed), Learner({}, seed)
    for _ in range(300):
        picked = random.integers(2)
        moves = [("move", {"turn": at}, ["left", "right"], random.integers(2)) for at in range(40)]
        won = random.random() < (0.7, 0.3)[picked]
        log = log_of([("relic", {"turn": 0}, ["good", "bad"], picked), *moves])
        learner.experience.add(log, "1", won=won, progress=won)
    learner.refit()
    assert lead(learner, "relic", "good", "bad") > 0.7  # 1.7 in truth
    assert abs(lead(learner, "move", "left", "right")) < 0.2


def test_memory_is_bounded_however_many_choices_are_logged(monkeypatch):
    monkeypatch.setattr(experience, "MAX_CHOICES", 1000)
    learner = Learner({}, 0)
    for run in range(200):
        log = log_of([("move", {}, [f"only in run {run}", "b"], 0)] * 50)
        learner.experience.add(log, "1", won=run % 2, progress=0.5)
    history = learner.experience.history()
    assert (len(history.run_of), len(history.decisions["move"].names)) == (1000, 21)
