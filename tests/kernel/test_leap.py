import pytest

from balance_lab.runners.base import Status
from balance_lab.runners.kernel.runner import KernelRunner
from tests.kernel.support import batch, game_data, runner_for

pytestmark = pytest.mark.slow  # compiles a whole model

BELLS = """
class Game(Data):
    overshoot: int

class Night(Run):
    dice: Stream
    tick: int = metric()
    next_bell: int
    bells: int

@kernel
def start(game, run):
    run.next_bell = run.dice.randi_range(1, 100)

@kernel
def step(game, run):
    run.tick += 1
    if run.tick >= run.next_bell:
        run.next_bell = run.tick + run.dice.randi_range(1, 100)
        run.bells += 1
        if run.bells == 10:
            run.finish(True)

@kernel
def leap(game, run):
    idle = run.next_bell - run.tick - 1 + game.overshoot
    run.tick += idle
    return idle

MODEL = Model(Game, Night, start=start, step=step, leap=leap, max_steps=600)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bells")


def test_a_true_leap_changes_no_outcome_and_keeps_the_step_limit(folder):
    data, rows = game_data(overshoot=0), batch(2000)
    leaping = runner_for(folder, BELLS).play(data, rows)
    plain = KernelRunner(folder / "model.py", 1, leaps=False).play(data, rows)
    finished = plain.status == Status.FINISHED
    assert set(plain.status) == {Status.FINISHED, Status.TIMED_OUT}
    assert leaping.status.tolist() == plain.status.tolist()
    assert leaping.metrics["tick"][finished].tolist() == plain.metrics["tick"][finished].tolist()


def test_a_leap_that_skips_too_far_is_caught(folder):
    outcomes = runner_for(folder, BELLS).play(game_data(overshoot=1), batch(2000))
    assert len(outcomes.failures) > 10
    assert all("`leap` changed" in failure.message for failure in outcomes.failures.values())
    assert all(outcomes.status[row] == Status.BROKEN for row in outcomes.failures)
