"""The learner alone, on logs whose best answer is known."""

import numpy as np
import pytest

from balance_lab.errors import BalanceLabError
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


def test_every_card_of_a_large_pool_gets_its_credit():
    """The rarest of 40 adds 25 points to the chance of a win, which is about 1 in log-odds."""
    random, learner = np.random.default_rng(0), Learner({}, 0)
    offers = np.r_[[1.0] * 39, 0.6]
    for _ in range(3000):
        hands = [random.choice(40, 3, False, offers / offers.sum()) for _ in range(6)]
        picks = random.integers(3, size=6)
        bombs = sum(hand[pick] == 39 for hand, pick in zip(hands, picks, strict=True))
        won = random.random() < 0.35 + 0.25 * bombs
        cards = [
            ("card", {"pick": at}, [f"card {card}" for card in hands[at]], picks[at])
            for at in range(6)
        ]
        learner.experience.add(log_of(cards), "1", won=won, progress=won)
    learner.refit()
    leads = [lead(learner, "card", f"card {card}", "card 0") for card in range(40)]
    assert np.argmax(leads) == 39
    assert leads[39] - np.median(leads) > 0.4  # less than 1, as a rare name is shrunk


def trained_on_random_play(run, seed):
    """`run` plays one with these dice, and gives its choices and whether it was won."""
    random, learner = np.random.default_rng(seed), Learner({}, seed)
    for _ in range(5):
        for _ in range(250):
            choices, won = run(random)
            learner.experience.add(log_of(choices), "1", won=won, progress=won)
        learner.refit()
    return learner


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_planning_is_left_out_where_the_state_hides_what_a_pick_does(seed):
    """Study costs a coin, which the state shows, and is worth three later on, which it does not."""

    def run(random):
        choices, coins, lessons = [], 0, 0
        for turn in range(6):
            picked = random.integers(2)
            choices.append(("day", {"coins": coins, "turn": turn}, ["work", "study"], picked))
            coins, lessons = coins + 1 - picked, lessons + picked * (turn < 3)
        return choices, random.random() < (coins + 3 * lessons) / 12

    learner = trained_on_random_play(run, seed)
    choices = learner.experience.history().decisions["day"]
    work, study = choices.scores(learner.player["day"]).reshape(-1, 2).T
    is_early = choices.state[:, choices.state_names.index("turn")] < 3
    assert (study > work)[is_early].mean() > 0.9
    assert learner.planners["day"].shares[-1] < 0.5


def taught(state_of, best_of, levels="1", start=None):
    """After 1,500 runs of one choice, where the best of two options wins 80% and the other 20%."""
    random, learner = np.random.default_rng(0), Learner(start or {}, 0)
    for _ in range(1500):
        level, state, picked = random.choice(list(levels)), state_of(random), random.integers(2)
        won = random.random() < (0.8 if picked == best_of(state, level) else 0.2)
        log = log_of([("d", state, ["a", "b"], picked)])
        learner.experience.add(log, str(level), won=won, progress=won)
    learner.refit()
    return learner


def share_right(learner, best_of):
    choices = learner.experience.history().decisions["d"]
    picks = choices.scores(learner.player["d"]).reshape(-1, 2).argmax(1)
    states = (dict(zip(choices.state_names, row, strict=True)) for row in choices.state)
    levels = (choices.level_names[level] for level in choices.levels)
    return np.mean(picks == list(map(best_of, states, levels)))


def is_healthy(state, _):
    return state["hp"] > 9


@pytest.mark.parametrize(
    "state_of",
    [
        lambda random: {"hp": random.integers(20) if random.random() < 0.98 else 1e9},
        lambda random: (
            {f"cell {at}": random.integers(2) for at in range(63)} | {"hp": random.choice([0, 19])}
        ),
    ],
)
def test_a_number_is_learned_beside_a_sentinel_or_63_others(state_of):
    assert share_right(taught(state_of, is_healthy), is_healthy) > 0.9


@pytest.mark.parametrize(
    ("more", "levels", "best_of"),
    [
        ({}, "12", lambda _, level: level == "2"),
        ({"armour": 6}, "1", lambda state, _: state["armour"] > 2),
        ({"charm": 6}, "1", lambda state, _: state["charm"] > 2),
    ],
)
def test_going_on_learns_a_new_level_or_number_or_one_that_never_varied(more, levels, best_of):
    def state_of(random, **more):
        drawn = {name: random.integers(most) for name, most in more.items()}
        return {"hp": random.integers(20), "armour": 0} | drawn

    start = taught(state_of, is_healthy).player
    learner = taught(lambda random: state_of(random, **more), best_of, levels, start)
    assert share_right(learner, best_of) > 0.9


def test_each_of_twenty_levels_gets_its_own_best_option():
    def best_of(_, level):
        return level in "aeiout"

    learner = taught(lambda _: {"hp": 1}, best_of, "abcdefghijklmnopqrst")
    assert share_right(learner, best_of) == 1


def test_a_number_too_large_to_save_is_refused_by_name():
    log = log_of([("buy", {"gold": 1e160}, ["a", "b"], 0)])
    with pytest.raises(BalanceLabError, match="'gold' past"):
        Learner({}, 0).experience.add(log, "1", won=True, progress=1)


def test_memory_is_bounded_however_many_choices_are_logged(monkeypatch):
    monkeypatch.setattr(experience, "MAX_CHOICES", 1000)
    learner = Learner({}, 0)
    for run in range(200):
        log = log_of([("move", {}, [f"only in run {run}", "b"], 0)] * 50)
        learner.experience.add(log, "1", won=run % 2, progress=0.5)
    history = learner.experience.history()
    assert (len(history.run_of), len(history.decisions["move"].names)) == (1000, 21)
