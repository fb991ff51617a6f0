"""Each warning is raised by a game that has the fault, and hardly ever by one at its limit."""

import numpy as np
import pytest

from balance_lab import simulate
from tests.matrix.scripted import matrix_of, target, wins


def chance_of(share):
    return lambda luck: luck("other") < share


def skill(lead):
    return wins(lambda setup: 0.4 + lead * (setup.style == "pro"))


def top_grade(share):
    return wins(1, grade=lambda luck: 2 + (luck("grade") < share))


def cluster(share):
    return wins(0.3, loss_wave=lambda luck: np.where(luck("wave") < share, "3", "4"))


def empty(share):
    return wins(0.3, ammo_empty=lambda luck: (luck("win") >= 0.3) & (luck("ammo") < share))


def touch_gap(gap):
    # Luck of each input's own, as shared luck would make the gap steadier than the test assumes.
    return lambda setup, luck: {
        "won": luck(setup.input_model) < 0.6 - gap * (setup.input_model == "touch")
    }


def taps(share_over_7):
    return wins(0.5, taps_needed=lambda luck: 6 + share_over_7 + luck("taps"))


def interrupted(share):
    return wins(0.3, ended_interrupted=chance_of(share))


def minutes(median):
    return wins(0.5, time=lambda luck: 60 * (median - 1 + 2 * luck("time")))


TOUCH = {"inputs": ["touch"]}
CASES = {
    "SKILL_FLAT": (skill, 0.0, 0.15, {"styles": ["afk", "pro"]}),
    "ALWAYS_TOP_GRADE": (top_grade, 0.995, 0.95, {"styles": ["pro"]}),
    "LOSS_CLUSTER": (cluster, 0.85, 0.70, {}),
    "EMPTY_RESOURCE": (empty, 0.65, 0.50, {}),
    "TOUCH_GAP": (touch_gap, 0.27, 0.12, {"inputs": ["mouse", "touch"]}),
    "TAP_LIMIT": (taps, 0.2, 0.1, TOUCH),
    "INTERRUPTION_LOSSES": (interrupted, 0.22, 0.1 + 0.2 * 5 / 60, TOUCH),
    "OUTLASTS_SITTING": (minutes, 5.3, 5.0, TOUCH),
}


def codes(lab, runs=1000):
    result = simulate(lab, runs=runs)
    of_cells = [warning for cell in result["cells"] for warning in cell["warnings"]]
    return [warning["code"] for warning in result["warnings"] + of_cells]


@pytest.mark.parametrize("code", CASES)
def test_the_fault_raises_its_warning(game, code):
    rules, faulty, _, cells = CASES[code]
    assert codes(game(rules(faulty), matrix=matrix_of(10, **cells))) == [code] * 10


@pytest.mark.parametrize("code", CASES)
@pytest.mark.slow
def test_noise_at_the_limit_does_not(game, code):
    rules, _, limit, cells = CASES[code]
    # A point estimate would flag half of these levels.
    assert len(codes(game(rules(limit), matrix=matrix_of(300, **cells)), 300)) <= 2


@pytest.mark.parametrize(
    ("rules", "cells", "plan"),
    [
        (wins(0), {"styles": ["afk", "pro"]}, ""),
        (
            wins(1, time=9),
            {"styles": ["afk", "pro"]},
            "default_bands = false\n" + target("time", [0, 9]),
        ),
        (wins(1), {"styles": ["afk", "pro"]}, target("win_rate", [0.95, 1])),
        (wins(0, grade=0), {"styles": ["pro"]}, ""),
        (wins(0.5, loss_cause="killed"), {}, ""),
        (wins(0.5, ammo_empty=True), {}, ""),
        (taps(2), {}, ""),
        (minutes(20), {}, ""),
        (interrupted(0.15), TOUCH, "[platform]\npauses = false"),
    ],
    ids=[
        "nobody wins",
        "winning is not the point",
        "everyone is meant to win",
        "no grade is earned",
        "one way to lose",
        "winners run out too",
        "a mouse is fast enough",
        "a desktop has no sittings",
        "interruptions are long",
    ],
)
def test_no_warning_where_it_would_mislead(game, rules, cells, plan):
    assert codes(game(rules, plan, matrix_of(**cells)), 8000) == []
