import random

import pytest

from balance_lab.stats.replicator import distribution_drift, evolve, next_generation
from tests.drift.known import KNOWN, START


@pytest.mark.parametrize(("fitness", "final", "drift"), KNOWN)
def test_known_answers(fitness, final, drift):
    history = evolve(START, fitness, kappa=500, floor=20, generations=12)
    assert history[-1].shares == final
    assert distribution_drift(START, final) == drift


def test_a_negative_lead_rounds_down_and_the_remainder_goes_to_the_largest():
    # The mean is 501. The leads of 9 and -1 become 4 and -1, so the shares grow to 100 and 899.
    assert next_generation((100, 900), (510, 500), 500, 0).shares == (100, 900)
    assert next_generation((333, 333, 334), (600, 600, 0), 1000, 0).shares == (401, 399, 200)


def test_the_remainder_goes_to_the_first_of_equals():
    assert next_generation((0, 0, 1000), (0, 0, 0), 0, 1000).shares == (334, 333, 333)


def test_shares_stay_whole_and_equal_fitness_moves_nothing():
    dice = random.Random(1)
    for _ in range(500):
        cuts = sorted(dice.randint(0, 1000) for _ in range(dice.randint(1, 31)))
        shares = tuple(b - a for a, b in zip([0, *cuts], [*cuts, 1000], strict=True))
        fitness = [dice.choice([0, 1000, dice.randint(0, 1000)]) for _ in shares]
        kappa = dice.choice([1000, dice.randint(0, 1000)])
        for generation in evolve(shares, fitness, kappa, dice.randint(0, 30), 12):
            assert sum(generation.shares) == 1000
            assert min(generation.shares) >= 0
        assert evolve(shares, [700] * len(shares), kappa, 0, 5)[-1].shares == shares
